package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/running"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/backup"
	"github.com/boomgate/boomgate/internal/lotauthority"
	"github.com/boomgate/boomgate/internal/secret"
)

const program = "boomgate"

// papers say who a gate is, and which of its neighbours are revoked.
func papers(gate *config.Gate) (parts []backup.Part) {
	for _, name := range []string{identity.FileName, lotauthority.RevokedFile} {
		parts = append(parts, backup.Part{Name: name, Path: filepath.Join(gate.DataDir, name), Optional: true})
	}
	return parts
}

// Backup writes a gate's store and identity to a new file, whether or not its agent is running.
// The file has been read back and checked, and only its owner can read it.
func Backup(ctx context.Context, gate *config.Gate, path string) error {
	if err := backup.CheckNew(path); err != nil {
		return err
	}
	scratch, remove, err := backup.Scratch(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer remove()
	snapshot := filepath.Join(scratch, store.FileName)
	if err := backup.Save(snapshot, func(file io.Writer) error { return takeSnapshot(ctx, gate, file) }); err != nil {
		return fmt.Errorf("cannot copy the store: %w", err)
	}
	if err := store.Verify(snapshot); err != nil {
		return fmt.Errorf("no backup was made, since the copy is not sound; restarting the gate rebuilds its store: %w", err)
	}
	parts := append(papers(gate), backup.Part{Name: store.FileName, Path: snapshot})
	return backup.Write(path, backup.Manifest{Program: program, Gate: gate.ID}, parts...)
}

func takeSnapshot(ctx context.Context, gate *config.Gate, to io.Writer) error {
	switch agent, err := running.Find(ctx, gate); {
	case err != nil:
		return err
	case agent != nil:
		return agent.Snapshot(ctx, to)
	}
	if err := backup.CheckOwner(gate.DataDir); err != nil {
		return err
	}
	// What a rebuild saves could be next to nothing, and must not pass for a good backup.
	stored, err := store.OpenAsItIs(gate.DataDir, gate.ID)
	if err != nil {
		return err
	}
	defer stored.Close()
	snapshot, err := stored.Snapshot()
	if err != nil {
		return err
	}
	defer snapshot.Close()
	_, err = io.Copy(to, snapshot)
	return err
}

// RestoreOptions says what to restore a gate from.
type RestoreOptions struct {
	// Path is a file that [Backup] has made of the same gate.
	Path string
	// Replace lets it take the place of a store, which is kept under another name.
	Replace bool
}

// Restored is what [Restore] has done.
type Restored struct {
	// Taken is when the backup was made.
	Taken time.Time
	// Kept are the files that now hold what was replaced.
	Kept []string
}

// Restore gives a gate whose agent is stopped the store in a backup, and the identity too if it has none.
func Restore(gate *config.Gate, options RestoreOptions) (Restored, error) {
	archive, err := backup.Open(options.Path, program)
	if err != nil {
		return Restored{}, err
	}
	defer archive.Close()
	if archive.Gate != gate.ID {
		return Restored{}, fmt.Errorf("%s is a backup of gate %.70q, and this is gate %s", options.Path, archive.Gate, gate.ID)
	}
	if err := errors.Join(backup.CheckOwner(gate.DataDir), os.MkdirAll(gate.DataDir, 0o700)); err != nil {
		return Restored{}, err
	}
	scratch, remove, err := backup.Scratch(gate.DataDir)
	if err != nil {
		return Restored{}, err
	}
	defer remove()
	snapshot := filepath.Join(scratch, store.FileName)
	if err = archive.Extract(store.FileName, snapshot); err == nil {
		err = store.Verify(snapshot)
	}
	if err != nil {
		return Restored{}, fmt.Errorf("cannot use the store in %s: %w", options.Path, err)
	}
	restored := Restored{Taken: archive.Taken}
	kept, err := store.Restore(gate.DataDir, snapshot, options.Replace)
	if kept != "" {
		restored.Kept = []string{kept}
	}
	for _, paper := range papers(gate) {
		if err == nil {
			err = restoreIfMissing(archive, paper)
		}
	}
	return restored, err
}

// restoreIfMissing leaves a file that is there, which may have been renewed since.
func restoreIfMissing(archive *backup.Archive, part backup.Part) error {
	if _, err := os.Stat(part.Path); !errors.Is(err, fs.ErrNotExist) || !archive.Has(part.Name) {
		return nil
	}
	text, err := archive.Read(part.Name)
	if err != nil {
		return err
	}
	return secret.Write(part.Path, text)
}
