package secret_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/boomgate/boomgate/internal/secret"
)

func TestAFileIsReadAsSavedAndNeverReplaced(t *testing.T) {
	for saved, want := range map[string]string{"a b": "a b", "\ufeffab\r\n": "ab", "\xff\xfea\x00b\x00\n\x00": "ab", " \n": ""} {
		path := filepath.Join(t.TempDir(), "token")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := secret.Ensure(path, "fresh"); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q, %v", saved, got, err)
		}
	}
}

func TestAMissingFileIsMadeOnceForItsOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	for _, fresh := range []string{"first", "second"} {
		if got, err := secret.Ensure(path, fresh); got != "first" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestProcessesThatStartTogetherAgreeOnOneSecret(t *testing.T) {
	path := filepath.Join(t.TempDir(), "admin.token")
	values := make([]string, 8)
	var starting sync.WaitGroup
	for i := range values {
		starting.Go(func() { values[i], _ = secret.Ensure(path, strconv.Itoa(i)) })
	}
	starting.Wait()
	files, _ := os.ReadDir(filepath.Dir(path))
	if len(slices.Compact(values)) != 1 || values[0] == "" || len(files) != 1 {
		t.Errorf("the secrets are %q, in %v", values, files)
	}
}
