package lotauthority_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/lotauthority"
)

func TestNoCommandReplacesAKeyOrLosesARevocation(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "keys")
	want := func(err error, text string) {
		t.Helper()
		if (err == nil) != (text == "") || err != nil && !strings.Contains(err.Error(), text) {
			t.Fatalf("got %v, want %q", err, text)
		}
	}
	_, err := lotauthority.Open(dir)
	want(err, "has no authority.key")
	_, err = lotauthority.Create(dir, "Central Lot")
	want(err, "the lot:")
	folder, err := lotauthority.Create(dir, "central")
	want(err, "")
	_, err = lotauthority.Create(dir, "central")
	want(err, "has an authority already")

	want(folder.Add("north", "south"), "")
	want(folder.Add("../east"), "a gate:")
	want(folder.Add("east", "east"), "named twice")
	want(folder.Add("east", "north"), "north has a certificate already")
	_, err = folder.Revoke("east")
	want(err, "no certificate in force")
	if info, err := os.Stat(folder.IdentityFile("north")); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the identity file is %v: %v", info, err)
	}

	var list string
	for _, gate := range []string{"north", "south"} {
		list, err = folder.Revoke(gate)
		want(err, "")
	}
	if text, _ := os.ReadFile(list); len(strings.Fields(string(text))) != 2 {
		t.Fatalf("the list is %q", text)
	}
	want(folder.Add("north"), "")
}
