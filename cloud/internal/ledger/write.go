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
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// maxGroup and groupTime bound a transaction, so that a notice never waits long behind backlogs.
	maxGroup  = 512
	groupTime = 25 * time.Millisecond
	// Once busyGates share a transaction, the next begins no sooner than busyPace after it began. Much of the cost is
	// the same for one gate as for many, so a writer that never rested would keep a core busy for any large fleet.
	busyGates = 4
	busyPace  = 10 * time.Millisecond
	// roundSize is how many facts, notices, holds and checkouts are worth reading ahead for at once.
	roundSize = 512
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
	// follows and place are the feed's positions before it and after it.
	follows, place wire.Position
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
	// batch is what work will add, where that is known beforehand.
	batch *batch
	err   error
	done  chan struct{}
}

func (w *write) bringsFacts() bool { return w.batch != nil && len(w.batch.facts) > 0 }

// write returns once work is committed or has failed. Concurrent writes share a commit.
func (l *Ledger) write(ctx context.Context, work func(*tx) error) error {
	return l.submit(ctx, &write{work: work})
}

func (l *Ledger) submit(ctx context.Context, w *write) error {
	w.done = make(chan struct{})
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
	defer l.disconnect()
	for {
		select {
		case first := <-l.writes:
			began := time.Now()
			if fromGates(l.commit(first, l.writes)) >= busyGates {
				time.Sleep(busyPace - time.Since(began))
			}
		case <-l.closing:
			return
		}
	}
}

// commit ends the first write and those that share its transaction, and returns them.
func (l *Ledger) commit(first *write, more <-chan *write) []*write {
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
	return group
}

func fromGates(writes []*write) (count int) {
	for _, w := range writes {
		if w.bringsFacts() {
			count++
		}
	}
	return count
}

// transact commits the first write, and those that come from more until none is waiting.
func (l *Ledger) transact(first *write, more <-chan *write) ([]*write, error) {
	ctx, cancel := context.WithTimeout(context.Background(), l.txTimeout)
	defer cancel()
	if l.dialect == goose.DialectSQLite3 {
		// SQLite has a timeout of its own, and a statement that can be cancelled costs its driver a goroutine.
		ctx = context.WithoutCancel(ctx)
	}
	g := group{writes: []*write{first}, more: more}
	sqlTx, err := l.begin(ctx)
	if err != nil {
		return g.writes, err
	}
	t := &tx{Ledger: l, ctx: ctx, lots: map[string]*heldLot{}, days: map[dayKey]*books.Sums{}}
	err = t.awaitOtherWriters()
	for g.began = time.Now(); err == nil && g.next() != nil; {
		err = t.run(g.round())
	}
	if err == nil {
		err = t.finish()
	}
	if err == nil {
		err = sqlTx.Commit()
	}
	if err != nil {
		// A commit that fails may leave its transaction open.
		if sqlTx.Rollback() != nil {
			l.disconnect()
		}
		return g.writes, err
	}
	l.announce(t.changes)
	return g.writes, nil
}

// begin starts a transaction on the writer's connection, or on a new one if that has broken since it was last used.
func (l *Ledger) begin(ctx context.Context) (sqlTx *sql.Tx, err error) {
	if l.conn != nil {
		if sqlTx, err = l.conn.BeginTx(ctx, nil); err == nil {
			return sqlTx, nil
		}
		l.disconnect()
	}
	if l.conn, err = l.newConnection(ctx); err != nil {
		return nil, err
	}
	return l.conn.BeginTx(ctx, nil)
}

func (l *Ledger) disconnect() {
	if l.conn != nil {
		l.conn.discard()
		l.conn = nil
	}
}

// group is the writes that share a transaction.
type group struct {
	writes []*write
	// started counts those that have been in a round.
	started int
	more    <-chan *write
	began   time.Time
}

// next returns the first write that has not started, and takes one that waits if there is room. It is nil if there is none.
func (g *group) next() *write {
	if g.started == len(g.writes) && len(g.writes) < maxGroup && time.Since(g.began) < groupTime {
		select {
		case w := <-g.more:
			g.writes = append(g.writes, w)
		default:
			// Each straggler would cost a round of its own, and keep the rest from their commit.
			g.more = nil
		}
	}
	if g.started == len(g.writes) {
		return nil
	}
	return g.writes[g.started]
}

// round returns the next write or, if that is a batch, all the batches that follow it too.
func (g *group) round() []*write {
	from, size := g.started, 0
	for w := g.next(); w != nil && w.batch != nil && size < roundSize; w = g.next() {
		g.started, size = g.started+1, size+w.batch.size()
	}
	g.started = max(g.started, from+1)
	return g.writes[from:g.started]
}

// run does the work of a round of writes.
func (t *tx) run(round []*write) error {
	t.forget()
	if round[0].batch != nil {
		batches := make([]*batch, len(round))
		for i, w := range round {
			batches[i] = w.batch
		}
		if err := t.readAhead(batches); err != nil {
			return err
		}
	}
	for _, w := range round {
		t.dirty = false
		w.err = w.work(t)
		if w.bringsFacts() {
			// A gate's facts can restore a sale, or erase a booking's plate.
			t.memos.bays = newBayMemos()
		}
		// A refusal spares the rest of the group, unless there is something of its own to roll back.
		if _, refused := errors.AsType[refusal](w.err); w.err != nil && (!refused || t.dirty) {
			return w.err
		}
	}
	return nil
}

func (l *Ledger) announce(changes Changes) {
	l.mu.Lock()
	watchers := l.watchers
	l.mu.Unlock()
	for _, watcher := range watchers {
		watcher(changes)
	}
}
