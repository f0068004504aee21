package credentials

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/config"
)

func TestAFileThatCannotBeUsedIsNamedByItsKey(t *testing.T) {
	words, missing := filepath.Join(t.TempDir(), "words"), filepath.Join(t.TempDir(), "missing")
	if err := os.WriteFile(words, []byte("correct horse\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for given, key := range map[config.Credentials]string{
		{CAFile: missing}:                 "ca_file: ",
		{CAFile: words}:                   "ca_file: ",
		{CertFile: words, KeyFile: words}: "cert_file and key_file: ",
		{PasswordFile: missing}:           "password_file: ",
	} {
		if _, _, err := Load(given); err == nil || !strings.HasPrefix(err.Error(), key) {
			t.Errorf("%+v: got %v", given, err)
		}
	}
	if settings, password, err := Load(config.Credentials{PasswordFile: words}); err != nil || password != "correct horse" || settings.RootCAs != nil {
		t.Errorf("got %q, %v", password, err)
	}
}
