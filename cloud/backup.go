package cloud

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/backup"
	"github.com/boomgate/boomgate/internal/secret"
)

const program = "boomgate-cloud"

// ownSecrets are those that the cloud makes for itself outside its ledger, which has the sealing key and the gates' authority.
func ownSecrets(settings *config.Cloud) []backup.Part {
	return []backup.Part{
		{Name: "admin.token", Path: settings.AdminTokenFile, Optional: true},
		{Name: "notices.secret", Path: settings.Notices.SecretFile, Optional: true},
	}
}

// Backup writes a cloud's ledger and its own secrets to a new file, whether or not the cloud is running.
// The file has been read back and checked, and only its owner can read it. PostgreSQL needs pg_dump and pg_restore.
func Backup(ctx context.Context, settings *config.Cloud, path string) error {
	if err := backup.CheckNew(path); err != nil {
		return err
	}
	scratch, remove, err := backup.Scratch(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer remove()
	where := ledger.Options{URL: settings.Database.URL, Dir: settings.DataDir}
	copied, err := ledger.CopyTo(ctx, where, scratch)
	if err != nil {
		return fmt.Errorf("cannot copy the ledger: %w", err)
	}
	parts := append(ownSecrets(settings), backup.Part{Name: where.CopyName(), Path: copied.Path})
	return backup.Write(path, backup.Manifest{Program: program, Schema: copied.Schema}, parts...)
}

// RestoreOptions says what to restore a cloud from.
type RestoreOptions struct {
	// Path is a file that [Backup] has made, of the same kind of database.
	Path string
	// Replace lets it take the place of a ledger and of secrets, which are kept under other names.
	Replace bool
}

// Restored is what [Restore] has done.
type Restored struct {
	// Taken is when the backup was made.
	Taken time.Time
	// Kept are the files that now hold what was replaced.
	Kept []string
}

// Restore gives a cloud that is stopped the ledger and the secrets in a backup.
func Restore(ctx context.Context, settings *config.Cloud, options RestoreOptions) (Restored, error) {
	archive, err := backup.Open(options.Path, program)
	if err != nil {
		return Restored{}, err
	}
	defer archive.Close()
	where := ledger.Options{URL: settings.Database.URL, Dir: settings.DataDir}
	if !archive.Has(where.CopyName()) {
		return Restored{}, fmt.Errorf("%s is of another kind of database than the cloud file names: SQLite and PostgreSQL cannot take each other's backups", options.Path)
	}
	changes, err := secretChanges(archive, settings, options.Replace)
	if err != nil {
		return Restored{}, err
	}
	restored := Restored{Taken: archive.Taken}
	err = restored.keeping(restoreLedger(ctx, archive, where, options.Replace))
	for i := 0; err == nil && i < len(changes); i++ {
		err = restored.keeping(changes[i].apply())
	}
	return restored, err
}

func (r *Restored) keeping(kept string, err error) error {
	if kept != "" {
		r.Kept = append(r.Kept, kept)
	}
	return err
}

func restoreLedger(ctx context.Context, archive *backup.Archive, where ledger.Options, replace bool) (kept string, err error) {
	if err := errors.Join(backup.CheckOwner(where.Dir), os.MkdirAll(where.Dir, 0o700)); err != nil {
		return "", err
	}
	scratch, remove, err := backup.Scratch(where.Dir)
	if err != nil {
		return "", err
	}
	defer remove()
	copied := ledger.Copy{Path: filepath.Join(scratch, where.CopyName()), Schema: archive.Schema}
	if err = archive.Extract(where.CopyName(), copied.Path); err == nil {
		kept, err = ledger.Restore(ctx, where, copied, replace)
	}
	if err != nil {
		err = fmt.Errorf("cannot restore the backup: %w", err)
	}
	return kept, err
}

// secretChange is a file that is missing, or is not as the backup has it.
type secretChange struct {
	path   string
	text   []byte
	exists bool
}

func secretChanges(archive *backup.Archive, settings *config.Cloud, replace bool) (changes []secretChange, err error) {
	for _, part := range ownSecrets(settings) {
		if !archive.Has(part.Name) {
			continue
		}
		text, err := archive.Read(part.Name)
		present, unread := os.ReadFile(part.Path)
		switch {
		case err != nil, unread != nil && !errors.Is(unread, fs.ErrNotExist):
			return nil, errors.Join(err, unread)
		case bytes.Equal(present, text):
		case unread == nil && !replace:
			return nil, fmt.Errorf("%s is not the backup's; to put that in its place, add --replace", part.Path)
		default:
			changes = append(changes, secretChange{part.Path, text, unread == nil})
		}
	}
	return changes, nil
}

func (c secretChange) apply() (kept string, err error) {
	if c.exists {
		kept, err = backup.Replaced(c.path).Keep(c.path)
	}
	if err == nil {
		err = secret.Write(c.path, c.text)
	}
	if err != nil {
		err = fmt.Errorf("the ledger is restored, but %s is not: %w", c.path, err)
	}
	return kept, err
}
