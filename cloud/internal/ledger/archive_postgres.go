package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/pressly/goose/v3"

	"github.com/boomgate/boomgate/internal/backup"
)

// sessionsEndWithin is how long PostgreSQL may go on listing those of a cloud that has just stopped.
const sessionsEndWithin = 2 * time.Second

func dump(ctx context.Context, options Options, path string) (Copy, error) {
	db, _, err := connect(options)
	if err != nil {
		return Copy{}, err
	}
	defer db.Close()
	schema, err := postgresSchema(ctx, db)
	if err != nil {
		return Copy{}, err
	} else if schema == 0 {
		return Copy{}, errNoLedger
	}
	return Copy{Path: path, Schema: schema}, dumpTo(ctx, options.URL, path)
}

func dumpTo(ctx context.Context, database, path string) error {
	err := backup.Save(path, func(file io.Writer) error { return runTool(ctx, database, file, "pg_dump", "--format=custom") })
	if err != nil {
		return errors.Join(err, os.RemoveAll(path))
	}
	return runTool(ctx, "", io.Discard, "pg_restore", "--file=-", path)
}

func undump(ctx context.Context, options Options, from Copy, overwrite bool) (kept string, err error) {
	db, _, err := connect(options)
	if err != nil {
		return "", err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	if err := awaitAlone(ctx, db); err != nil {
		return "", err
	}
	switch present, err := postgresSchema(ctx, db); {
	case err != nil:
		return "", err
	case present == 0:
	case !overwrite:
		return "", errOccupied
	case present != from.Schema:
		// pg_restore drops only the tables that its file has.
		return "", fmt.Errorf("the database has schema %d and the backup %d; restore into a new, empty database", present, from.Schema)
	default:
		kept = backup.Replaced(filepath.Join(options.Dir, options.CopyName())).Next()
		if err := errors.Join(dumpTo(ctx, options.URL, kept), backup.SyncDir(options.Dir)); err != nil {
			return "", fmt.Errorf("nothing was restored, since the ledger that is there cannot be kept; restore into a new, empty database: %w", err)
		}
	}
	return kept, runTool(ctx, options.URL, io.Discard, "pg_restore", "--single-transaction", "--clean", "--if-exists", "--no-owner", "--no-privileges", from.Path)
}

func awaitAlone(ctx context.Context, db *sql.DB) error {
	_, err := backoff.Retry(ctx, func() (others int, err error) {
		// Another role's sessions show no type, but every client has a user, which autovacuum has not.
		err = db.QueryRowContext(ctx, `SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename IS NOT NULL`).Scan(&others)
		if err != nil {
			return 0, backoff.Permanent(err)
		} else if others > 0 {
			return 0, fmt.Errorf("%w, and whatever else is connected to its database", errRunning)
		}
		return 0, nil
	}, backoff.WithBackOff(backoff.NewConstantBackOff(sessionsEndWithin/20)), backoff.WithMaxElapsedTime(sessionsEndWithin))
	return err
}

// postgresSchema is 0 for a database with no ledger.
func postgresSchema(ctx context.Context, db *sql.DB) (int64, error) {
	var exists bool
	if err := db.QueryRowContext(ctx, `SELECT to_regclass($1) IS NOT NULL`, goose.DefaultTablename).Scan(&exists); err != nil || !exists {
		return 0, err
	}
	return schemaOf(ctx, db)
}

// runTool runs one of PostgreSQL's programs, on a database unless that is empty.
func runTool(ctx context.Context, database string, out io.Writer, name string, args ...string) error {
	command := exec.CommandContext(ctx, name)
	if database != "" {
		address, password, err := withoutPassword(database)
		if err != nil {
			return err
		}
		command.Args = append(command.Args, "--no-password", "--dbname="+address)
		if password != "" {
			command.Env = append(os.Environ(), "PGPASSWORD="+password)
		}
	}
	var said bytes.Buffer
	command.Args, command.Stdout, command.Stderr = append(command.Args, args...), out, &said
	if err := command.Run(); errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%s is not installed; it comes with PostgreSQL's client, which must be no older than the server", name)
	} else if err != nil {
		return fmt.Errorf("%s: %w: %.600s", name, err, bytes.TrimSpace(said.Bytes()))
	}
	return nil
}

// withoutPassword is for a command line, which every user of the computer can read.
func withoutPassword(database string) (address, password string, err error) {
	parsed, err := url.Parse(database)
	if err != nil {
		return "", "", errors.New("database.url is malformed") // The cause would quote it.
	}
	if password, _ = parsed.User.Password(); parsed.User != nil {
		parsed.User = url.User(parsed.User.Username())
	}
	options := parsed.Query()
	if options.Has("password") {
		password = options.Get("password")
		options.Del("password")
		// PostgreSQL does not read + as a space.
		parsed.RawQuery = strings.ReplaceAll(options.Encode(), "+", "%20")
	}
	return parsed.String(), password, nil
}
