package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/internal/backup"
)

// Copy is a ledger as it was at one moment, in a file.
type Copy struct {
	Path string
	// Schema is the version of its tables.
	Schema int64
}

// CopyName is what a copy is called, which tells the two databases' apart.
func (o Options) CopyName() string {
	if o.URL != "" {
		return "ledger.pgdump"
	}
	return FileName
}

var (
	errNoLedger = errors.New("there is no ledger yet")
	errRunning  = errors.New("a boomgate-cloud is using the ledger; stop it first")
	errOccupied = errors.New("there is a ledger already; to put the backup in its place, add --replace")
)

// CopyTo copies a ledger, which may be in use, into a directory, and checks the copy. It changes nothing, not even the schema.
func CopyTo(ctx context.Context, options Options, dir string) (Copy, error) {
	path := filepath.Join(dir, options.CopyName())
	if options.URL != "" {
		return dump(ctx, options, path)
	}
	source := filepath.Join(options.Dir, FileName)
	if _, err := os.Stat(source); err != nil {
		return Copy{}, fmt.Errorf("%w: %w", errNoLedger, err)
	}
	// This is one read transaction, and leaves out free pages.
	err := withSQLite(source, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `VACUUM INTO $1`, path)
		return err
	})
	if err != nil {
		return Copy{}, err
	}
	return checkSQLite(ctx, path)
}

// Restore makes a copy the ledger, in one step, and returns the file that holds the one that was there, if any.
func Restore(ctx context.Context, options Options, from Copy, overwrite bool) (kept string, err error) {
	if err := checkSchema(from.Schema); err != nil {
		return "", err
	}
	if options.URL != "" {
		return undump(ctx, options, from, overwrite)
	}
	if _, err := checkSQLite(ctx, from.Path); err != nil {
		return "", err
	}
	dir, err := lockDir(options.Dir, unix.LOCK_EX)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return "", errRunning
	} else if err != nil {
		return "", err
	}
	defer dir.Close()
	path := filepath.Join(options.Dir, FileName)
	if _, err := os.Stat(path); err == nil && !overwrite {
		return "", errOccupied
	} else if err == nil {
		if kept, err = keepSQLite(ctx, path); err != nil {
			return kept, err
		}
	}
	// A log that outlived its database would be applied to this one.
	if err := errors.Join(os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm"), dir.Sync()); err != nil {
		return kept, err
	}
	return kept, errors.Join(os.Rename(from.Path, path), dir.Sync())
}

// keepSQLite keeps a database with its log, which after a crash holds the latest commits.
func keepSQLite(ctx context.Context, path string) (kept string, err error) {
	// This empties the log, so that the ledger is whole at every step. It fails for one that is damaged.
	_ = withSQLite(path, func(db *sql.DB) error {
		_, err := db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
		return err
	})
	if kept, err = backup.Replaced(path).Keep(path); err != nil {
		return "", err
	}
	if err := os.Rename(path+"-wal", kept+"-wal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return kept, err
	}
	return kept, nil
}

// lockDir is how a cloud, which shares the lock, and a restore keep out of each other's way.
func lockDir(path string, how int) (*os.File, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(dir.Fd()), how|unix.LOCK_NB); err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

// occupy keeps a restore, and any second cloud, away until release is called. PostgreSQL knows by itself who is connected.
func (o Options) occupy() (release func(), err error) {
	if o.URL != "" {
		return func() {}, nil
	}
	dir, err := lockDir(o.Dir, unix.LOCK_SH)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, errors.New("it is being restored or moved")
	} else if err != nil || o.Replica == nil {
		return func() { dir.Close() }, err
	}
	sole, err := os.OpenFile(filepath.Join(o.Dir, "cloud.lock"), os.O_CREATE|os.O_RDONLY, 0o600)
	if err == nil && unix.Flock(int(sole.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		err = errors.New("another boomgate-cloud is using it; replicas need PostgreSQL")
	}
	release = func() { sole.Close(); dir.Close() }
	if err != nil {
		release()
	}
	return release, err
}

func withSQLite(path string, work func(*sql.DB) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{"mode": {"rw"}, "_pragma": {fmt.Sprintf("busy_timeout(%d)", busyTimeout)}}.Encode()}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	return errors.Join(work(db), db.Close())
}

func checkSQLite(ctx context.Context, path string) (Copy, error) {
	checked := Copy{Path: path}
	err := withSQLite(path, func(db *sql.DB) (err error) {
		var verdict string
		if err := db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil || verdict != "ok" {
			return errors.Join(fmt.Errorf("the ledger is damaged: %.200s", verdict), err)
		}
		checked.Schema, err = schemaOf(ctx, db)
		return err
	})
	return checked, err
}

func schemaOf(ctx context.Context, db *sql.DB) (schema int64, err error) {
	err = db.QueryRowContext(ctx, `SELECT max(version_id) FROM `+goose.DefaultTablename).Scan(&schema)
	return schema, err
}

func checkSchema(schema int64) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	known, err := goose.NumericComponent(files[len(files)-1])
	if err == nil && schema > known {
		err = laterSchema(schema, known)
	}
	return err
}

func laterSchema(stored, known int64) error {
	return fmt.Errorf("it has schema %d and this version knows %d; install a later boomgate-cloud", stored, known)
}
