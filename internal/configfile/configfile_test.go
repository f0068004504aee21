package configfile_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/configfile"
)

func TestWhatIsNoFileIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		filepath.Join(dir, "missing.toml"): "no such file", dir: "is a directory", "/dev/zero": "over the limit of 256 KiB",
	} {
		if _, err := configfile.Load(path, config.ParseLot); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
