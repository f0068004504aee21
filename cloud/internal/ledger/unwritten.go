package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/pressly/goose/v3"

	"github.com/boomgate/boomgate/internal/parking/stay"
)

// rowsAtOnce is how many rows one statement inserts.
const rowsAtOnce = 16

// insertion is a table's INSERT, for one row and for rowsAtOnce.
type insertion struct {
	width     int
	one, many string
}

// insertionOf takes a statement whose %s is its rows.
func insertionOf(width int, statement string) insertion {
	rows := make([]string, rowsAtOnce)
	for i := range rows {
		rows[i] = "(" + placeholders(i*width, width) + ")"
	}
	return insertion{width, fmt.Sprintf(statement, rows[0]), fmt.Sprintf(statement, strings.Join(rows, ", "))}
}

func placeholders(after, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = "$" + strconv.Itoa(after+i+1)
	}
	return strings.Join(names, ", ")
}

var (
	intoFacts    = insertionOf(7, `INSERT INTO facts VALUES %s`)
	intoPayments = insertionOf(5, `INSERT INTO payments VALUES %s`)
	intoStays    = insertionOf(10, `INSERT INTO stays VALUES %s ON CONFLICT (id) DO UPDATE SET plate = excluded.plate, paid = excluded.paid,
		state = excluded.state, began = excluded.began, tariff = excluded.tariff, folded = excluded.folded, waiting = excluded.waiting, owed = excluded.owed`)
)

// insert takes the values of any number of rows, end to end.
func (t *tx) insert(into insertion, values ...any) (err error) {
	if size := rowsAtOnce * into.width; len(values) >= size {
		for many := t.positional(into.many); err == nil && len(values) >= size; values = values[size:] {
			err = t.exec(many, values[:size]...)
		}
	}
	for ; err == nil && len(values) > 0; values = values[into.width:] {
		err = t.exec(into.one, values[:into.width]...)
	}
	return err
}

var numberedParameter = regexp.MustCompile(`\$\d+`)

// positional takes a statement that uses each parameter once, in order. SQLite finds numbered ones by a linear search.
func (t *tx) positional(statement string) string {
	if t.dialect != goose.DialectSQLite3 {
		return statement
	}
	return numberedParameter.ReplaceAllLiteralString(statement, "?")
}

// unwritten are the rows of a batch that wait for its end, or for a statement that names one of their tables.
// So a stay is written once, however many of its facts the batch has.
type unwritten struct {
	facts, payments []any
	lot             string
	stays           []stay.Stay
	// places says where each stay is in stays.
	places map[uuid.UUID]int
	// rebooked has each stay as the books have it, and as they should.
	rebooked map[uuid.UUID][2]stay.Stay
}

func (u *unwritten) concern(query string) bool {
	return u != nil && len(u.facts)+len(u.payments)+len(u.stays) > 0 &&
		slices.ContainsFunc([]string{"facts", "stays", "payments"}, func(table string) bool { return strings.Contains(query, table) })
}

func (t *tx) insertFact(row ...any) error {
	if t.unwritten == nil {
		return t.insert(intoFacts, row...)
	}
	t.unwritten.facts, t.dirty = append(t.unwritten.facts, row...), true
	return nil
}

func (t *tx) insertPayment(row ...any) error {
	if t.unwritten == nil {
		return t.insert(intoPayments, row...)
	}
	t.unwritten.payments = append(t.unwritten.payments, row...)
	return nil
}

func (u *unwritten) keep(lot string, s stay.Stay) {
	if place, kept := u.places[s.ID]; kept {
		u.stays[place] = s
		return
	}
	if u.places == nil {
		u.places = map[uuid.UUID]int{}
	}
	u.lot, u.places[s.ID], u.stays = lot, len(u.stays), append(u.stays, s)
}

func (u *unwritten) rebook(before, after stay.Stay) {
	if earlier, changed := u.rebooked[after.ID]; changed {
		before = earlier[0]
	}
	u.rebooked[after.ID] = [2]stay.Stay{before, after}
}

func (t *tx) writeOut() error {
	waiting := *t.unwritten
	*t.unwritten = unwritten{rebooked: waiting.rebooked}
	var stays []any
	for _, s := range waiting.stays {
		row, err := stayRow(waiting.lot, s)
		if err != nil {
			return err
		}
		stays = append(stays, row...)
	}
	err := t.insert(intoFacts, waiting.facts...)
	if err == nil {
		err = t.insert(intoStays, stays...)
	}
	if err == nil {
		err = t.insert(intoPayments, waiting.payments...)
	}
	return err
}

// asWritten returns the transaction to read from. Where no unwritten row can be in the answer, they go on waiting.
func (t *tx) asWritten(suffices bool) source {
	if suffices {
		return written{t}
	}
	return t
}

type written struct{ t *tx }

func (w written) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := w.t.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}
