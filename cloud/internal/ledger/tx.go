package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/books"
)

// maxQueued bounds the memory of the statements that wait.
const maxQueued = 4096

// tx is one transaction of the writer. No other runs beside it, in any replica, so what it has read stays true.
// Its work reads as if each statement ran at once, and two things make that cheap:
//
//   - Writes wait, and go to the database together before anything is next asked of it. So a query always sees them.
//   - What every fact asks is asked for many facts at once, and kept in [memos]. So a batch seldom needs a query.
type tx struct {
	*Ledger
	ctx context.Context
	// failure is that of a write. It ends the transaction, whichever call it came out of.
	failure error

	// queued and changedStays wait for flush, and the books' days for the commit.
	queued       []statement
	changedStays []*heldStay
	days         map[dayKey]*books.Sums

	lots  map[string]*heldLot
	memos memos
	// destinations and lastDelivery are read when first needed.
	destinations []Destination
	lastDelivery *int64

	changes Changes
	// dirty says that the write in hand may have changed a row.
	dirty bool
}

// exec queues a statement. Its failure may come out of any later call.
func (t *tx) exec(query string, args ...any) error {
	if t.queue(query, args...); len(t.queued) < maxQueued {
		return nil
	}
	return t.flush()
}

func (t *tx) queue(query string, args ...any) {
	// The caller may go on to change what it has passed, such as a feed's running hash.
	args = slices.Clone(args)
	for i, arg := range args {
		if blob, is := arg.([]byte); is {
			args[i] = bytes.Clone(blob)
		}
	}
	t.queued, t.dirty = append(t.queued, statement{query, args}), true
}

// flush makes the writes that wait.
func (t *tx) flush() error {
	// They may be those of earlier writes, and so say nothing of the one in hand.
	defer func(dirty bool) { t.dirty = dirty }(t.dirty)
	if t.failure == nil {
		t.failure = t.queueChangedStays()
	}
	if t.failure == nil && len(t.queued) > 0 {
		t.failure = t.conn.send(t.ctx, t.queued)
	}
	t.queued = t.queued[:0]
	return t.failure
}

// change runs a statement now, and reports whether it changed any row.
func (t *tx) change(query string, args ...any) (bool, error) {
	if err := t.flush(); err != nil {
		return false, err
	}
	var result sql.Result
	if result, t.failure = t.conn.ExecContext(t.ctx, query, args...); t.failure != nil {
		return false, t.failure
	}
	rows, err := result.RowsAffected()
	t.dirty = t.dirty || rows > 0
	return rows > 0, err
}

func (t *tx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := t.flush(); err != nil {
		return nil, err
	}
	return t.conn.QueryContext(ctx, query, args...)
}

// key names a row. Its lot is empty where the id is enough.
type key struct{ lot, id string }

// lookUp gives each row of a query about any number of keys to a function. See [connection] for its form.
func (t *tx) lookUp(query string, keys []key, each func(*sql.Rows) error) error {
	if len(keys) == 0 {
		return nil
	}
	if err := t.flush(); err != nil {
		return err
	}
	rows, err := t.conn.lookUp(t.ctx, query, keys)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// finish writes what is kept until the end, so that each of those rows is written once.
func (t *tx) finish() error {
	// The stays come first, since they move the books.
	for _, save := range []func() error{t.queueChangedStays, t.saveDays, t.saveHeads, t.saveCounter} {
		if err := save(); err != nil {
			return err
		}
	}
	return t.flush()
}
