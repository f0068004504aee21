package outbox

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/outbound"
	"github.com/boomgate/boomgate/cloud/notify"
)

const (
	// tryFor is how long a delivery is tried before it counts as failed.
	tryFor = 72 * time.Hour
	// lastChance is the least that one is tried for, however long the cloud was down.
	lastChance = 10 * time.Minute
)

var (
	errShut       = errors.New("the queue was shut")
	errNotLeading = errors.New("this replica no longer leads")
)

// queue is one destination's place in the ledger's deliveries.
type queue struct {
	*Outbox
	name ledger.Name
	// target is nil once the destination is removed, or this replica has stepped down.
	target atomic.Pointer[ledger.Destination]
	// more says that the ledger may hold deliveries past the cursor.
	more    atomic.Bool
	trouble atomic.Pointer[trouble]

	// Every delivery up to cursor has been given to the pool, as have those in ahead. Only Feed uses these.
	cursor int64
	ahead  map[int64]struct{}
}

// trouble is a run of failed calls.
type trouble struct {
	since time.Time
	last  error
}

// fill gives the pool one page, and asks for another turn if there may be more.
func (q *queue) fill(ctx context.Context) error {
	room := min(q.Pool.Room(string(q.name)), pageSize)
	if room == 0 || !q.more.Swap(false) {
		return nil
	}
	page, err := q.Ledger.Owed(ctx, q.name, q.cursor, room)
	if err != nil {
		q.more.Store(true)
		return err
	}
	for _, d := range page {
		if !q.given(d) && (ctx.Err() != nil || !q.submit(d)) {
			q.more.Store(true)
			return ctx.Err()
		}
		q.cursor = d.N
	}
	maps.DeleteFunc(q.ahead, func(n int64, _ struct{}) bool { return n <= q.cursor })
	if len(page) == room {
		q.more.Store(true)
		q.feed.Ring()
	}
	return nil
}

func (q *queue) given(d ledger.Delivery) bool {
	_, ahead := q.ahead[d.N]
	return ahead || d.N <= q.cursor
}

// submit reports whether the pool took the delivery.
func (q *queue) submit(d ledger.Delivery) bool {
	return q.Pool.Submit(notify.Delivery{
		Destination: string(q.name), Key: d.Subject, Hurry: q.isWaiting(d.Subject),
		Deadline: time.Now().Add(max(tryFor-time.Since(d.OwedSince), lastChance)),
		Call:     func(ctx context.Context) error { return q.call(ctx, d) },
		Done:     func(result notify.Result) { q.done(d, result) },
	}) == nil
}

func (q *queue) call(ctx context.Context, d ledger.Delivery) error {
	target := q.target.Load()
	if target == nil {
		return notify.Permanent(errShut)
	}
	if !q.Ledger.Cluster.Leads() {
		// It has just woken from a pause, and its queues are about to be dropped.
		return errNotLeading
	}
	address := target.URL
	if q.name.IsProvider() {
		address, _ = url.JoinPath(address, "notices") // It was checked when it was stored.
	}
	answer, err := outbound.Post(ctx, q.transport, address, target.Secret, d.MessageID, d.Payload)
	if answer.Status != 0 {
		// The status decides, even if the rest of the answer was cut off.
		err = answer.Err()
	}
	switch wait, overloaded := answer.Overloaded(time.Now()); {
	case err == nil, answer.Refuses():
		q.trouble.Store(nil)
		return notify.Permanent(err)
	case overloaded:
		err = notify.RetryAfter(err, wait)
	}
	next := trouble{since: time.Now(), last: err}
	if before := q.trouble.Load(); before != nil {
		next.since = before.since
	}
	q.trouble.Store(&next)
	return err
}

func (q *queue) done(d ledger.Delivery, result notify.Result) {
	ending := ledger.Ending{N: d.N, Refused: result.Outcome == notify.Refused}
	switch result.Outcome {
	case notify.Closed, notify.Dropped:
		return
	case notify.Refused, notify.GaveUp:
		if errors.Is(result.Err, errShut) {
			// Nobody has refused it. It has gone with its destination, or is the next leader's.
			return
		}
		ending.Error = result.Err.Error()
		q.Log.Warn("a delivery has failed", "destination", q.name, "delivery", d.N, "attempts", result.Attempts, "error", result.Err)
	case notify.Delivered:
		if q.name.IsProvider() {
			q.toProvider.Observe(time.Since(d.OwedSince).Seconds())
		}
	}
	q.mu.Lock()
	q.endings = append(q.endings, ending)
	q.mu.Unlock()
	q.ended.Ring()
}

// Failing says for how long every call to a destination has failed, and how the last did. The error is nil if it is well.
func (o *Outbox) Failing(name ledger.Name) (time.Duration, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if told := o.failing[name]; time.Since(told.heardAt) < 3*lookEvery {
		return told.For, errors.New(told.Error)
	}
	if q := o.queues[name]; q != nil {
		if t := q.trouble.Load(); t != nil {
			return time.Since(t.since), t.last
		}
	}
	return 0, nil
}
