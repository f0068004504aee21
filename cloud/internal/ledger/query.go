package ledger

import (
	"context"
	"database/sql"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
)

// source is the database, for reading, or the writer's transaction.
type source interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// statements is the database, with each query prepared once. That is for the few that run for every car.
type statements struct {
	db *sql.DB
	// byText maps a query to its *sql.Stmt, which closes with the database.
	byText sync.Map
}

func (s *statements) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if known, ok := s.byText.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	statement, err := s.db.PrepareContext(ctx, query)
	if err == nil {
		s.byText.Store(query, statement)
	}
	return statement, err
}

func (s *statements) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := s.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

// placeholders lists the parameters that follow the first few.
func placeholders(after, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = "$" + strconv.Itoa(after+i+1)
	}
	return strings.Join(names, ", ")
}

// scanner reads one row into a value.
type scanner[T any] func(*sql.Rows) (T, error)

func column[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

func queryAll[T any](ctx context.Context, from source, scan scanner[T], query string, args ...any) ([]T, error) {
	rows, err := from.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

// queryOne returns nil where there is no row.
func queryOne[T any](ctx context.Context, from source, scan scanner[T], query string, args ...any) (*T, error) {
	all, err := queryAll(ctx, from, scan, query, args...)
	if len(all) == 0 {
		return nil, err
	}
	return &all[0], nil
}

// instant scans nanoseconds since 1970, where 0 stands for no time.
type instant struct{ into *time.Time }

func (i instant) Scan(stored any) error {
	var n sql.NullInt64
	err := n.Scan(stored)
	if n.Int64 != 0 {
		*i.into = time.Unix(0, n.Int64).UTC()
	}
	return err
}

func nanos(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixNano()
}

// Page asks for part of a list that runs from the newest to the oldest.
type Page struct {
	// Before is the key of the last item already seen, or empty.
	Before string
	Limit  int
	// Scope holds a list that spans lots to some of them. It is nil where the cloud itself asks.
	Scope *access.Scope
}

// before is later than every key where the page is the first.
func (p Page) before() string {
	if p.Before == "" {
		return "g"
	}
	return p.Before
}
