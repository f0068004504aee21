package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
	"golang.org/x/sys/unix"
)

// Move copies the SQLite ledger in Dir to the empty PostgreSQL database at URL, and returns how many rows it has.
// It is one transaction, in which every table is read back and compared. The SQLite file stays.
func Move(ctx context.Context, options Options) (rows int, err error) {
	if _, err := os.Stat(filepath.Join(options.Dir, FileName)); err != nil {
		return 0, fmt.Errorf("%w: %w", errNoLedger, err)
	}
	dir, err := lockDir(options.Dir, unix.LOCK_EX)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return 0, errRunning
	} else if err != nil {
		return 0, err
	}
	defer dir.Close()
	if _, err := checkSQLite(ctx, filepath.Join(options.Dir, FileName)); err != nil {
		return 0, err
	}
	from, _, err := connect(Options{Dir: options.Dir})
	if err != nil {
		return 0, err
	}
	defer from.Close()
	if err := migrate(ctx, from, goose.DialectSQLite3); err != nil {
		return 0, err
	}
	to, err := prepareMove(ctx, options)
	if err != nil {
		return 0, err
	}
	defer to.Close(ctx)
	err = pgx.BeginFunc(ctx, to, func(tx pgx.Tx) (err error) {
		rows, err = moveTables(ctx, from, tx)
		return err
	})
	return rows, err
}

// prepareMove gives the database its tables, once nobody else is connected to it.
func prepareMove(ctx context.Context, options Options) (*pgx.Conn, error) {
	db, dialect, err := connect(options)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := awaitAlone(ctx, db); err != nil {
		return nil, err
	}
	if err := migrate(ctx, db, dialect); err != nil {
		return nil, err
	}
	settings, err := postgresSettings(options.URL)
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, settings)
}

func moveTables(ctx context.Context, from *sql.DB, to pgx.Tx) (total int, err error) {
	// In the order of their making, a table comes after those that it refers to.
	tables, err := queryAll(ctx, from, column[string], `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> $1 ORDER BY rowid`, goose.DefaultTablename)
	if err != nil {
		return 0, err
	}
	// These two are all that a ledger holds before it has been used.
	if _, err := to.Exec(ctx, `DELETE FROM counters; DELETE FROM settings`); err != nil {
		return 0, err
	}
	for _, table := range tables {
		rows, err := moveTable(ctx, from, to, pgx.Identifier{table})
		if err != nil {
			return 0, fmt.Errorf("table %s: %w", table, err)
		}
		total += rows
	}
	_, err = to.Exec(ctx, `ANALYZE`)
	return total, err
}

// tally stands for a table's rows, in any order.
type tally struct {
	rows int
	sum  uint64
}

func (t *tally) add(row []any) {
	digest := xxhash.New()
	for _, cell := range row {
		fmt.Fprintf(digest, "%[1]T %[1]x,", cell)
	}
	t.rows, t.sum = t.rows+1, t.sum+digest.Sum64()
}

func moveTable(ctx context.Context, from *sql.DB, to pgx.Tx, table pgx.Identifier) (int, error) {
	if there, err := tallyOf(ctx, to, table); err != nil || there.rows > 0 {
		return 0, cmp.Or(err, errors.New("the database already holds a ledger; move into a new, empty one"))
	}
	source, err := from.QueryContext(ctx, `SELECT * FROM `+table.Sanitize()) // The name is the schema's own, and quoted.
	if err != nil {
		return 0, err
	}
	defer source.Close()
	columns, err := source.Columns()
	if err != nil {
		return 0, err
	}
	kinds, err := source.ColumnTypes()
	if err != nil {
		return 0, err
	}
	var sent tally
	row, cells := make([]any, len(columns)), make([]any, len(columns))
	for i := range row {
		cells[i] = &row[i]
	}
	_, err = to.CopyFrom(ctx, table, columns, pgx.CopyFromFunc(func() ([]any, error) {
		if !source.Next() {
			return nil, source.Err()
		}
		err := source.Scan(cells...)
		for i, cell := range row {
			row[i] = asDeclared(cell, kinds[i].DatabaseTypeName())
		}
		sent.add(row)
		return row, err
	}))
	if err != nil {
		return 0, err
	}
	if arrived, err := tallyOf(ctx, to, table); err != nil || arrived != sent {
		return 0, cmp.Or(err, fmt.Errorf("its %d rows read back differently", sent.rows))
	}
	return sent.rows, nil
}

// asDeclared gives a value the type of its column, since SQLite keeps text and bytes as they came.
func asDeclared(cell any, kind string) any {
	switch value := cell.(type) {
	case string:
		if kind == "BYTEA" {
			return []byte(value)
		}
	case []byte:
		if kind == "TEXT" {
			return string(value)
		} else if value == nil {
			// This is an empty blob, which PostgreSQL's driver would send as NULL.
			return []byte{}
		}
	}
	return cell
}

func tallyOf(ctx context.Context, in pgx.Tx, table pgx.Identifier) (t tally, err error) {
	rows, _ := in.Query(ctx, `SELECT * FROM `+table.Sanitize()) // Its error comes with the rows.
	defer rows.Close()
	for rows.Next() {
		row, err := rows.Values()
		if err != nil {
			return t, err
		}
		t.add(row)
	}
	return t, rows.Err()
}

// checkNotLeftBehind keeps a cloud from starting afresh on PostgreSQL, beside the SQLite ledger that it had.
func (l *Ledger) checkNotLeftBehind(ctx context.Context, options Options) error {
	path := filepath.Join(options.Dir, FileName)
	if _, err := os.Stat(path); options.URL == "" || err != nil {
		return nil //nolint:nilerr // There is no such file.
	}
	if used, err := queryOne(ctx, l.db, column[string], `SELECT name FROM settings LIMIT 1`); used != nil || err != nil {
		return err
	}
	return fmt.Errorf("the database is empty, and there is a ledger in %s; bring it over with boomgate-cloud move, or rename it to start afresh", path)
}
