package ledger

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

const (
	// maxGroup and groupTime bound a transaction, so that a notice never waits long behind backlogs.
	maxGroup  = 512
	groupTime = 25 * time.Millisecond
	// txTimeout keeps a database that has gone silent from hanging the writer for good.
	txTimeout = 30 * time.Second
)

var errClosed = errors.New("the ledger is closed")

// Changes is what one transaction added.
type Changes struct {
	// Facts are the new ones, in feed order.
	Facts []Landed
	// Owed are the new deliveries, in order.
	Owed []Delivery
	// Members says that the gates, the MQTT users or their keys may have changed.
	Members bool
	// Bookings are those that have been confirmed, given up, paid too late or cancelled. None has a hold any more.
	Bookings []bays.Booking
}

// Landed is a fact that has just been committed.
type Landed struct {
	fact.Fact
	// Feed is the lot, and From the gate that delivered it, which is empty for the cloud's own.
	Feed, From string
	// History is its stay's facts so far, itself among them.
	History []fact.Fact
}

// Watch has a function called after each commit. It runs on the writer, so it must not block or write.
func (l *Ledger) Watch(watcher func(Changes)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watchers = append(l.watchers, watcher)
}

type write struct {
	// work may be run more than once, and only its last run counts.
	work func(*tx) error
	err  error
	done chan struct{}
}

// write returns once work is committed or has failed. Concurrent writes share a commit.
func (l *Ledger) write(ctx context.Context, work func(*tx) error) error {
	w := &write{work: work, done: make(chan struct{})}
	select {
	case l.writes <- w:
		<-w.done
		return w.err
	case <-l.closing:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// writeFor is write for work that has a result.
func writeFor[T any](ctx context.Context, l *Ledger, work func(*tx) (T, error)) (result T, err error) {
	err = l.write(ctx, func(t *tx) (err error) {
		result, err = work(t)
		return err
	})
	return result, err
}

func (l *Ledger) runWriter() {
	defer close(l.stopped)
	for {
		select {
		case first := <-l.writes:
			l.commit(first, l.writes)
		case <-l.closing:
			return
		}
	}
}

// commit ends the first write, and those that share its transaction.
func (l *Ledger) commit(first *write, more <-chan *write) {
	group, err := l.transact(first, more)
	for _, w := range group {
		failure := err
		if err != nil && len(group) > 1 {
			// One write's failure must not be its neighbours'.
			_, failure = l.transact(w, nil)
		}
		if failure != nil {
			w.err = failure
		}
		close(w.done)
	}
}

// transact commits the first write, and those that are waiting on more by the time it is done.
func (l *Ledger) transact(first *write, more <-chan *write) (group []*write, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), l.txTimeout)
	defer cancel()
	group = []*write{first}
	sqlTx, err := l.db.BeginTx(ctx, nil)
	if err != nil {
		return group, err
	}
	defer sqlTx.Rollback() //nolint:errcheck // It does nothing after a commit, and otherwise there is already an error.
	t := &tx{Ledger: l, ctx: ctx, sql: sqlTx, prepared: map[string]*sql.Stmt{}, lots: map[string]*heldLot{}, days: map[dayKey]*books.Sums{}}
	if l.dialect == goose.DialectSQLite3 {
		// SQLite has a timeout of its own, and a statement that can be cancelled costs its driver a goroutine.
		t.ctx = context.WithoutCancel(ctx)
	}

	for i, began := 0, time.Now(); i < len(group); i++ {
		w := group[i]
		t.dirty = false
		w.err = w.work(t)
		// A refusal spares the rest of the group, unless there is something of its own to roll back.
		if _, refused := errors.AsType[refusal](w.err); w.err != nil && (!refused || t.dirty) {
			return group, w.err
		}
		if len(group) < maxGroup && time.Since(began) < groupTime {
			select {
			case next := <-more:
				group = append(group, next)
			default:
			}
		}
	}
	if err := errors.Join(t.saveHeads(), t.saveCounter(), t.saveDays()); err != nil {
		return group, err
	}
	if err := sqlTx.Commit(); err != nil {
		return group, err
	}
	l.announce(t.changes)
	return group, nil
}

func (l *Ledger) announce(changes Changes) {
	l.mu.Lock()
	watchers := l.watchers
	l.mu.Unlock()
	for _, watcher := range watchers {
		watcher(changes)
	}
}

// tx is one transaction of the writer.
type tx struct {
	*Ledger
	ctx      context.Context
	sql      *sql.Tx
	prepared map[string]*sql.Stmt
	lots     map[string]*heldLot
	days     map[dayKey]*books.Sums
	changes  Changes
	// dirty says that the write in hand has changed a row.
	dirty bool
	// destinations and lastDelivery are read when first needed.
	destinations []Destination
	lastDelivery *int64
	// ahead and unwritten are empty but for the time of inBatch.
	ahead     lookahead
	unwritten *unwritten
}

func (t *tx) statement(query string) (*sql.Stmt, error) {
	if t.unwritten.concern(query) {
		if err := t.writeOut(); err != nil {
			return nil, err
		}
	}
	return t.prepare(query)
}

func (t *tx) prepare(query string) (*sql.Stmt, error) {
	if t.prepared[query] == nil {
		shared, err := t.hot.prepare(t.ctx, query)
		if err != nil {
			return nil, err
		}
		t.prepared[query] = t.sql.StmtContext(t.ctx, shared)
	}
	return t.prepared[query], nil
}

func (t *tx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := t.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

// change runs a statement and reports whether it changed any row.
func (t *tx) change(query string, args ...any) (bool, error) {
	statement, err := t.statement(query)
	if err != nil {
		return false, err
	}
	result, err := statement.ExecContext(t.ctx, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	t.dirty = t.dirty || rows > 0
	return rows > 0, err
}

func (t *tx) exec(query string, args ...any) error {
	_, err := t.change(query, args...)
	return err
}
