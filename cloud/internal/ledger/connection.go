package ledger

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/pressly/goose/v3"
)

// connection is the writer's own, and holds all that its work does differently in the two databases.
// SQLite drops a connection's cache of pages whenever another has written, so it matters that one does all the writing.
type connection interface {
	source
	BeginTx(ctx context.Context, options *sql.TxOptions) (*sql.Tx, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	// send runs statements in order, until one fails.
	send(ctx context.Context, statements []statement) error
	// lookUp runs a query that reads from the table "wanted", which has the lot and the id of each key.
	// "FROM wanted CROSS JOIN" keeps SQLite to that order. It must give the same rows when it is asked of each key alone.
	lookUp(ctx context.Context, query string, keys []key) (*sql.Rows, error)
	// discard closes the connection, which rolls back whatever it was doing.
	discard()
}

type statement struct {
	query string
	args  []any
}

// writerPragmas keep the pages that a large batch touches in memory, 8 MiB of them, and let the log reach 16 MiB before
// it is copied into the file. Each batch changes pages all over the index of plates, and a page is copied once for each log.
const writerPragmas = `PRAGMA cache_size = -8192; PRAGMA wal_autocheckpoint = 4096`

func (l *Ledger) newConnection(ctx context.Context) (connection, error) {
	conn, err := l.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	own, settings := connection(sqliteConnection{conn, map[string]*sql.Stmt{}}), writerPragmas
	if l.dialect == goose.DialectPostgres {
		own, settings = &postgresConnection{Conn: conn}, writerPlanning
	}
	if _, err := conn.ExecContext(ctx, settings); err != nil {
		own.discard()
		return nil, err
	}
	return own, nil
}

// discard keeps a connection from going back to the pool, which is what that error asks for.
func discard(conn *sql.Conn) { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }

// sqliteConnection prepares each statement once.
type sqliteConnection struct {
	*sql.Conn
	prepared map[string]*sql.Stmt
}

func (c sqliteConnection) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if known := c.prepared[query]; known != nil {
		return known, nil
	}
	statement, err := c.PrepareContext(ctx, positional(query))
	if err == nil {
		c.prepared[query] = statement
	}
	return statement, err
}

var numberedParameter = regexp.MustCompile(`\$\d+`)

// positional leaves the numbers out of a statement that uses each parameter once, in order. The driver looks each one up, every time.
func positional(query string) string {
	if found := numberedParameter.FindAllString(query, -1); strings.Join(found, ", ") != placeholders(0, len(found)) {
		return query
	}
	return numberedParameter.ReplaceAllLiteralString(query, "?")
}

func (c sqliteConnection) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := c.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (c sqliteConnection) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	statement, err := c.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args...)
}

func (c sqliteConnection) send(ctx context.Context, statements []statement) error {
	for _, s := range statements {
		if _, err := c.ExecContext(ctx, s.query, s.args...); err != nil {
			return err
		}
	}
	return nil
}

const wantedInSQLite = `WITH wanted (lot, id) AS (SELECT lots.key, ids.value FROM json_each($1) lots, json_each(lots.value) ids) `

func (c sqliteConnection) lookUp(ctx context.Context, query string, keys []key) (*sql.Rows, error) {
	byLot := map[string][]string{}
	for _, k := range keys {
		byLot[k.lot] = append(byLot[k.lot], k.id)
	}
	encoded, err := json.Marshal(byLot)
	if err != nil {
		return nil, err
	}
	return c.QueryContext(ctx, wantedInSQLite+query, string(encoded))
}

func (c sqliteConnection) discard() {
	// SQLite keeps the file open for as long as any statement is.
	for _, statement := range c.prepared {
		statement.Close()
	}
	discard(c.Conn)
}
