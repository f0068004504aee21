// Package ledger is the cloud's record, in SQLite or PostgreSQL through the same queries.
package ledger

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // The default database.

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// FileName is the SQLite ledger's name within the data directory.
const FileName = "ledger.db"

const connections = 8

//go:embed migrations/*.sql
var migrations embed.FS

// Options says where the ledger is.
type Options struct {
	// URL names a PostgreSQL database. Where it is empty, the ledger is SQLite in Dir.
	URL, Dir string
	// Now defaults to time.Now.
	Now func() time.Time
	// Replica is for a cloud, which joins the others on PostgreSQL, and has SQLite to itself. Its Database is filled in.
	Replica *cluster.Options
}

// Ledger is safe for concurrent use.
type Ledger struct {
	// Cluster is the replicas that share this ledger.
	Cluster *cluster.Cluster

	hot     *statements
	db      *sql.DB
	dialect goose.Dialect
	now     func() time.Time
	key     fact.Key

	txTimeout, writerSilence time.Duration
	// vacate lets a restore in, or leaves the cluster.
	vacate func()

	// unscrubbed says that SQLite's log may hold what has since been blanked.
	unscrubbed atomic.Bool
	// finding is full while a search for a plate reads, so that any number of them take only one connection.
	finding chan struct{}

	// conn is the writer's alone, and nil until it needs one.
	conn             connection
	writes           chan *write
	closing, stopped chan struct{}

	mu       sync.Mutex
	watchers []func(Changes)
	// policies saves parsing a lot's file while its text stays the same.
	policies map[string]*policy.Policy
}

// Open opens the ledger, and creates or migrates its tables.
func Open(ctx context.Context, options Options) (*Ledger, error) {
	db, dialect, err := connect(options)
	if err != nil {
		return nil, fmt.Errorf("cannot open the ledger: %w", err)
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	l := &Ledger{
		db: db, hot: &statements{db: db}, dialect: dialect, now: options.Now, policies: map[string]*policy.Policy{},
		txTimeout: txTimeout, writerSilence: writerSilence,
		writes: make(chan *write), closing: make(chan struct{}), stopped: make(chan struct{}), finding: make(chan struct{}, 1),
	}
	if l.now == nil {
		l.now = time.Now
	}
	if err = l.occupy(ctx, options); err != nil {
		db.Close()
		return nil, fmt.Errorf("cannot open the ledger: %w", err)
	}
	if err = l.migrateInTurn(ctx); err == nil {
		err = l.checkNotLeftBehind(ctx, options)
	}
	if err == nil {
		err = l.loadKey(ctx)
	}
	if err != nil {
		db.Close()
		l.vacate()
		return nil, fmt.Errorf("cannot open the ledger: %w", err)
	}
	l.unscrubbed.Store(true)
	go l.runWriter()
	return l, nil
}

// occupy makes this cloud's presence known: to other replicas, or to a restore of SQLite.
func (l *Ledger) occupy(ctx context.Context, options Options) (err error) {
	if options.URL == "" || options.Replica == nil {
		l.Cluster = cluster.Alone()
		l.vacate, err = options.occupy()
		return err
	}
	replica := *options.Replica
	if replica.Database, err = postgresSettings(options.URL); err != nil {
		return err
	}
	l.Cluster, err = cluster.Join(ctx, replica)
	l.vacate = func() { l.Cluster.Close() }
	return err
}

func connect(options Options) (*sql.DB, goose.Dialect, error) {
	if options.URL != "" {
		settings, err := postgresSettings(options.URL)
		if err != nil {
			return nil, "", err
		}
		return stdlib.OpenDB(*settings), goose.DialectPostgres, nil
	}
	path, err := filepath.Abs(filepath.Join(options.Dir, FileName))
	if err == nil {
		err = os.MkdirAll(options.Dir, 0o700)
	}
	if err != nil {
		return nil, "", err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", busyTimeout), "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(1)", "secure_delete(1)"},
		"_txlock": {"immediate"},
	}.Encode()}
	db, err := sql.Open("sqlite", address.String())
	return db, goose.DialectSQLite3, err
}

func (l *Ledger) migrateInTurn(ctx context.Context) error {
	for {
		turn, err := l.Cluster.Take(ctx, "migrations")
		if err != nil {
			return err
		}
		err = migrate(turn.Ctx, l.db, l.dialect)
		lost := turn.Ctx.Err() != nil
		if turn.Release(); err == nil || !lost || ctx.Err() != nil {
			return err
		}
	}
}

func migrate(ctx context.Context, db *sql.DB, dialect goose.Dialect) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	migrator, err := goose.NewProvider(dialect, db, files)
	if err != nil {
		return err
	}
	stored, known, err := migrator.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return laterSchema(stored, known)
	}
	_, err = migrator.Up(ctx)
	return err
}

// loadKey keeps the sealing key in the ledger, so that every backup holds the key for its facts.
func (l *Ledger) loadKey(ctx context.Context) (err error) {
	l.key, err = l.setting(ctx, "seal", []byte(rand.Text()+rand.Text()))
	return err
}

// KeyFor returns a secret for one purpose, which is the same in every replica and after a restart.
func (l *Ledger) KeyFor(purpose string) []byte {
	mac := hmac.New(sha256.New, l.key)
	mac.Write([]byte("key for " + purpose))
	return mac.Sum(nil)
}

// setting returns a stored value, which is fresh if there was none.
func (l *Ledger) setting(ctx context.Context, name string, fresh []byte) (value []byte, err error) {
	if _, err := l.db.ExecContext(ctx, `INSERT INTO settings VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, fresh); err != nil {
		return nil, err
	}
	err = l.db.QueryRowContext(ctx, `SELECT value FROM settings WHERE name = $1`, name).Scan(&value)
	return value, err
}

// Close lets the running transaction finish. Later writes fail.
func (l *Ledger) Close() error {
	close(l.closing)
	<-l.stopped
	defer l.vacate()
	return l.db.Close()
}

// Ping reports whether the database answers.
func (l *Ledger) Ping(ctx context.Context) error { return l.db.PingContext(ctx) }

// A refusal is an error that the caller is to blame for. Nothing has been written.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
)

type refusal struct {
	kind error
	text string
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.kind }

func notFound(what, id string) error {
	return refusal{ErrNotFound, fmt.Sprintf("there is no %s %.70q", what, id)}
}

func conflict(cause error) error { return refusal{ErrConflict, cause.Error()} }
