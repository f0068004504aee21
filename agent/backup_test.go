package agent_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/store"
)

func TestARestoreGivesANewCardItsIdentityAndLeavesARenewedOne(t *testing.T) {
	t.Parallel()
	old, fresh := parseGate(t.TempDir(), gatetest.GateFile), parseGate(t.TempDir(), gatetest.GateFile)
	options := agent.RestoreOptions{Path: filepath.Join(t.TempDir(), "gate.zip"), Replace: true}
	if agent.Backup(t.Context(), old, options.Path) == nil {
		t.Fatal("a gate with no store has been backed up")
	}
	gatetest.Check(t, gatetest.Must(store.Open(old.DataDir, old.ID)).Close())
	gatetest.Check(t, os.WriteFile(filepath.Join(old.DataDir, identity.FileName), []byte("first"), 0o600))
	gatetest.Check(t, agent.Backup(t.Context(), old, options.Path))
	gatetest.Check(t, os.WriteFile(filepath.Join(old.DataDir, identity.FileName), []byte("renewed"), 0o600))

	if kept := len(gatetest.Must(agent.Restore(old, options)).Kept) - len(gatetest.Must(agent.Restore(fresh, options)).Kept); kept != 1 {
		t.Errorf("%d more stores were kept at the old gate than at the new", kept)
	}
	for dir, want := range map[string]string{old.DataDir: "renewed", fresh.DataDir: "first"} {
		if got := gatetest.Must(os.ReadFile(filepath.Join(dir, identity.FileName))); string(got) != want {
			t.Errorf("the identity is %q, want %q", got, want)
		}
	}
}

func TestADamagedStoreIsNeitherBackedUpNorTouched(t *testing.T) {
	t.Parallel()
	gate, shelf := parseGate(t.TempDir(), gatetest.GateFile), t.TempDir()
	gatetest.Check(t, gatetest.Must(store.Open(gate.DataDir, gate.ID)).Close())
	path := filepath.Join(gate.DataDir, store.FileName)
	gatetest.Check(t, os.Truncate(path, 0))
	if err := agent.Backup(t.Context(), gate, filepath.Join(shelf, "gate.zip")); err == nil || !strings.Contains(err.Error(), "it is damaged") {
		t.Errorf("got %v", err)
	}
	if size, made := gatetest.Must(os.Stat(path)).Size(), gatetest.Must(os.ReadDir(shelf)); size > 0 || len(made) > 0 {
		t.Errorf("the store has %d bytes, and %v was made", size, made)
	}
}
