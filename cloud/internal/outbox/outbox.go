// Package outbox feeds the notify pool from the ledger, and writes back how each
// delivery ended. Only what the pool has room for is ever in memory.
package outbox

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/outbound"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/internal/wake"
)

const (
	pageSize = 512
	// lookEvery covers what no bell announces: room freed by others, a ledger that is back, and a commit whose answer was lost.
	lookEvery = time.Second
	// gatherFor lets endings share a commit once they come faster than commits do.
	gatherFor = 20 * time.Millisecond
)

// Options wires an outbox.
type Options struct {
	Ledger  *ledger.Ledger
	Pool    *notify.Pool
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Outbox is safe for concurrent use.
type Outbox struct {
	Options
	transport   http.RoundTripper
	feed, ended wake.Bell
	toProvider  prometheus.Histogram

	// membership keeps the ledger's destinations and the queues in step.
	membership sync.Mutex
	mu         sync.Mutex
	queues     map[ledger.Name]*queue
	// waiting holds when each car at an exit was last seen there, and toHurry those with deliveries to look for.
	waiting map[string]time.Time
	toHurry map[string]struct{}
	// unhurried are those that found no room or no ledger. Only Feed uses it.
	unhurried []string
	endings   []ledger.Ending
	recording sync.Mutex
	// failing is what the leader has said of its calls.
	failing map[ledger.Name]failure
}

// New prepares to deliver.
func New(ctx context.Context, options Options) (*Outbox, error) {
	o := &Outbox{
		Options: options, transport: notify.Transport(outbound.NewTransport()), feed: wake.NewBell(), ended: wake.NewBell(),
		queues: map[ledger.Name]*queue{}, waiting: map[string]time.Time{}, toHurry: map[string]struct{}{}, failing: map[ledger.Name]failure{},
		toProvider: promauto.With(options.Metrics).NewHistogram(prometheus.HistogramOpts{
			Name: "boomgate_notice_to_provider_seconds", Help: "From a payment's being taken in to its provider's acknowledgement.",
			Buckets: []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300},
		}),
	}
	o.Ledger.Watch(o.watch)
	o.hearOthers()
	return o, o.reload(ctx)
}

// Put stores a destination. Deliveries that are waiting go to its new address.
func (o *Outbox) Put(ctx context.Context, d ledger.Destination) (ledger.Destination, error) {
	o.membership.Lock()
	defer o.membership.Unlock()
	d, err := o.Ledger.PutDestination(ctx, d)
	if err == nil {
		o.open(d)
	}
	return d, err
}

// Delete removes a destination, and cancels its calls.
func (o *Outbox) Delete(ctx context.Context, name ledger.Name) error {
	o.membership.Lock()
	defer o.membership.Unlock()
	err := o.Ledger.DeleteDestination(ctx, name)
	if err == nil {
		o.shut(name)
	}
	return err
}

// reload takes in what other replicas have done to the destinations.
func (o *Outbox) reload(ctx context.Context) error {
	o.membership.Lock()
	defer o.membership.Unlock()
	destinations, err := o.Ledger.Destinations(ctx)
	if err != nil {
		return err
	}
	gone := o.allQueues()
	for _, d := range destinations {
		o.open(d)
		delete(gone, d.Name)
	}
	for name := range gone {
		o.shut(name)
	}
	return nil
}

func (o *Outbox) shut(name ledger.Name) {
	o.mu.Lock()
	if q := o.queues[name]; q != nil {
		q.target.Store(nil)
		delete(o.queues, name)
	}
	o.mu.Unlock()
	o.Pool.Drop(string(name))
}

func (o *Outbox) open(d ledger.Destination) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.queues[d.Name] == nil {
		o.queues[d.Name] = &queue{Outbox: o, name: d.Name, ahead: map[int64]struct{}{}}
	}
	o.queues[d.Name].target.Store(&d)
	o.queues[d.Name].more.Store(true)
	o.feed.Ring()
}

func (o *Outbox) allQueues() map[ledger.Name]*queue {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.queues)
}

func (o *Outbox) watch(changes ledger.Changes) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.noteWaiting(changes.Facts)
	for _, d := range changes.Owed {
		o.tellLeader(d)
		if q := o.queues[d.Destination]; q != nil {
			q.more.Store(true)
		}
		if _, waits := o.waiting[d.Subject]; waits {
			o.toHurry[d.Subject] = struct{}{}
		}
	}
	if len(changes.Owed)+len(o.toHurry) > 0 {
		o.feed.Ring()
	}
}

// Feed keeps the pool supplied until ctx ends, starting with whatever an earlier run or another replica left owed.
// It is one goroutine, which the baseline policies count on, and is for the leader alone.
func (o *Outbox) Feed(ctx context.Context) {
	if !o.takeOver(ctx) {
		return
	}
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for {
		var err error
		select {
		case <-o.feed:
		case <-tick.C:
			o.lookAgain()
			err = o.keepUp(ctx)
		case <-ctx.Done():
			return
		}
		queues := o.allQueues()
		err = errors.Join(err, o.hurry(ctx, queues))
		for _, q := range queues {
			err = errors.Join(err, q.fill(ctx))
		}
		if err != nil && ctx.Err() == nil {
			o.Log.Error("cannot read the deliveries that are owed", "error", err)
		}
	}
}

// Record writes endings back until ctx ends, and then once more. One that is
// never written makes its delivery go again after the next start.
func (o *Outbox) Record(ctx context.Context) {
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for last := false; !last; {
		select {
		case <-o.ended:
		case <-tick.C:
			o.forgetLongWaits()
		case <-ctx.Done():
			last = true
		}
		written, err := o.record(context.WithoutCancel(ctx))
		if err != nil {
			o.Log.Error("cannot record deliveries", "error", err)
		}
		if written > 1 {
			select {
			case <-time.After(gatherFor):
			case <-ctx.Done():
			}
		}
	}
}

// record writes the endings that wait, and counts them. It leaves later ones to the next call, so that a steady stream cannot keep it for good.
func (o *Outbox) record(ctx context.Context) (written int, err error) {
	o.recording.Lock()
	defer o.recording.Unlock()
	o.mu.Lock()
	waiting := o.endings
	o.mu.Unlock()
	for batch := range slices.Chunk(waiting, pageSize) {
		if err := o.Ledger.End(ctx, batch); err != nil {
			return written, err
		}
		written += len(batch)
		o.mu.Lock()
		o.endings = o.endings[len(batch):]
		o.mu.Unlock()
		// Refilling only now keeps unwritten endings bounded, and makes the pages large.
		o.feed.Ring()
	}
	return written, nil
}
