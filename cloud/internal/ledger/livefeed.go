package ledger

import (
	"context"
	"database/sql"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

// mostInHand bounds the records that a LiveFeed keeps. A longer run is read from the ledger, in batches.
const mostInHand = 8

// LiveFeed is a Feed that asks the database nothing about a gate that keeps up. It remembers both ends' positions, and is
// handed the lot's new facts. It misses what another process writes, and a database that goes back in time, until Forget.
//
// Note may be called from any goroutine, and the rest from one.
type LiveFeed struct {
	Feed
	// known says that position and head have been read since Forget.
	known bool
	// position is the gate's feed as far as it is stored, and head the end of the lot's.
	position wire.Position

	mu   sync.Mutex
	head wire.Position
	// inHand are facts that have landed and have not been sent, with no gap between them.
	inHand []step
}

type step struct {
	from, to wire.Position
	record   wire.Record
}

func (l *Ledger) LiveFeed(gate Gate) *LiveFeed { return &LiveFeed{Feed: l.Feed(gate)} }

// Note takes a fact of the lot that has just been committed.
func (f *LiveFeed) Note(landed Landed) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if landed.place.N > f.head.N {
		f.head = landed.place
	}
	// An erasure may have blanked what is in hand, and a gap is what another process wrote.
	_, erases := landed.Body.(fact.Erased)
	if n := len(f.inHand); erases || n == mostInHand || n > 0 && f.inHand[n-1].to != landed.follows {
		f.inHand = nil
	}
	f.inHand = append(f.inHand, step{landed.follows, landed.place, landed.Record()})
}

// Forget has the next call ask the database.
func (f *LiveFeed) Forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.known, f.head, f.inHand = false, wire.Position{}, nil
}

func (f *LiveFeed) recall(ctx context.Context) error {
	if f.known {
		return nil
	}
	head, err := queryOne(ctx, f.ledger.hot, func(rows *sql.Rows) (head wire.Position, err error) {
		err = rows.Scan(&f.position.N, hashInto(&f.position), &head.N, hashInto(&head))
		return head, err
	}, `SELECT g.position_n, g.position_hash, l.feed_n, l.feed_hash FROM gates g JOIN lots l ON l.id = g.lot WHERE g.id = $1 AND g.lot = $2`, f.gate.ID, f.gate.Lot)
	if head == nil {
		return orNotFound(err, "gate", f.gate.ID)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	// A later fact may have been noted during the query.
	if f.known = true; head.N > f.head.N {
		f.head = *head
	}
	return nil
}

// inHandAfter gives what is in hand after a position, which is nothing at the head. It reports whether it can tell.
func (f *LiveFeed) inHandAfter(position wire.Position) (steps []step, sure bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if first := slices.IndexFunc(f.inHand, func(s step) bool { return s.from == position }); first >= 0 {
		return f.inHand[first:], true
	}
	if position != f.head {
		return nil, false
	}
	f.inHand = nil
	return nil, true
}

func (f *LiveFeed) Holds(ctx context.Context, position wire.Position) (bool, error) {
	if err := f.recall(ctx); err != nil {
		return false, err
	}
	if _, sure := f.inHandAfter(position); sure {
		return true, nil
	}
	return f.Feed.Holds(ctx, position)
}

func (f *LiveFeed) After(ctx context.Context, position wire.Position, maxBytes int) (records []wire.Record, to wire.Position, err error) {
	if err := f.recall(ctx); err != nil {
		return nil, position, err
	}
	steps, sure := f.inHandAfter(position)
	if !sure {
		return f.Feed.After(ctx, position, maxBytes)
	}
	to = position
	for size := 0; size < maxBytes && len(steps) > 0; steps = steps[1:] {
		records, to, size = append(records, steps[0].record), steps[0].to, size+len(steps[0].record)
	}
	return records, to, nil
}

func (f *LiveFeed) Position(ctx context.Context) (wire.Position, error) {
	err := f.recall(ctx)
	return f.position, err
}

// Accept moves the stored position only from where it is remembered. If it is elsewhere, the gate learns so after Forget.
func (f *LiveFeed) Accept(ctx context.Context, records []wire.Record, to *wire.Position) error {
	if err := f.recall(ctx); err != nil {
		return err
	}
	if err := f.accept(ctx, records, f.position, to); err != nil {
		// A commit that failed may have been made.
		f.Forget()
		return err
	}
	if to != nil {
		f.position = *to
	}
	return nil
}
