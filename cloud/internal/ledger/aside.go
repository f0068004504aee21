package ledger

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/ids"
)

// AsideKind says what a record that was set aside was meant to be.
type AsideKind string

const (
	AsideFact   AsideKind = "fact"
	AsideNotice AsideKind = "notice"
)

// Aside is a record that could not be used. It is kept whole, and holds nothing up.
type Aside struct {
	Key    string    `json:"key"`
	Kind   AsideKind `json:"kind"`
	Source string    `json:"source"`
	Reason string    `json:"reason"`
	Record []byte    `json:"record" doc:"As it came, in base64"`
	At     time.Time `json:"at"`
}

const selectAside = `SELECT key, kind, source, reason, record, at FROM set_aside`

func scanAside(rows *sql.Rows) (a Aside, err error) {
	err = rows.Scan(&a.Key, &a.Kind, &a.Source, &a.Reason, &a.Record, instant{&a.At})
	return a, err
}

// SetAside keeps a record. Its Key and At are filled in here.
func (l *Ledger) SetAside(ctx context.Context, a Aside) error {
	return l.write(ctx, func(t *tx) error { return t.setAside(a) })
}

func (t *tx) setAside(a Aside) error {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q%s", a.Source, a.Record))
	return t.exec(`INSERT INTO set_aside VALUES ($1, $2, $3, $4, $5, $6, $7, 0) ON CONFLICT DO NOTHING`,
		ids.New().String(), digest[:], string(a.Kind), a.Source, prose(a.Reason), append([]byte{}, a.Record...), nanos(t.now()))
}

// prose makes words that may quote a stranger's bytes fit a text column.
func prose(text string) string { return fit(text, 1000) }

// label is prose for an indexed column, which PostgreSQL keeps short.
func label(text string) string { return fit(text, 200) }

func fit(text string, letters int) string {
	if len(text) > letters {
		text = fmt.Sprintf("%.*s", letters, text)
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
}

// Asides lists the records that have been neither replayed nor dismissed.
func (l *Ledger) Asides(ctx context.Context, page Page) ([]Aside, error) {
	return queryAll(ctx, l.db, scanAside, selectAside+` WHERE closed = 0 AND key < $1 ORDER BY key DESC LIMIT $2`, page.before(), page.Limit)
}

// LastAside returns the first that Asides would list, or nil.
func (l *Ledger) LastAside(ctx context.Context) (*Aside, error) {
	return queryOne(ctx, l.hot, scanAside, selectAside+` WHERE closed = 0 ORDER BY key DESC LIMIT 1`)
}

func (l *Ledger) Aside(ctx context.Context, key string) (Aside, error) {
	a, err := queryOne(ctx, l.db, scanAside, selectAside+` WHERE key = $1 AND closed = 0`, key)
	if a == nil {
		return Aside{}, orNotFound(err, "set-aside record", key)
	}
	return *a, nil
}

// Dismiss takes a record off the list. The ledger still keeps it.
func (l *Ledger) Dismiss(ctx context.Context, key string) error {
	return l.write(ctx, func(t *tx) error { return t.closeAside(key) })
}

func (t *tx) closeAside(key string) error {
	closed, err := t.change(`UPDATE set_aside SET closed = $2 WHERE key = $1 AND closed = 0`, key, nanos(t.now()))
	if !closed {
		return orNotFound(err, "set-aside record", key)
	}
	return nil
}
