// Package cluster lets several replicas of the cloud share one PostgreSQL ledger. It says whose lot is whose, which
// replica leads, and whose turn it is, and it carries their news.
//
// The ledger's transactions are what keep the books right. This only keeps work from being done twice, or late.
package cluster

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/boomgate/boomgate/internal/wake"
)

// MostReplicas is how many there may be. Each has a number from 1 up, and with it a name on the broker.
const MostReplicas = 16

// Cluster is one replica's view of them all. It is safe for concurrent use.
type Cluster struct {
	// Changed rings when a lot or the lead may have moved, and when news may have been missed.
	Changed wake.Bells

	options Options
	roll    atomic.Pointer[roll]
	// seat is nil for a cloud that is alone, and between two connections.
	seat   atomic.Pointer[seat]
	linked atomic.Bool
	recall wake.Bell
	close  func()

	news  newsDesk
	turns sync.Map
}

// Alone is the cluster of a cloud that can have no other.
func Alone() *Cluster {
	c := &Cluster{recall: wake.NewBell(), close: func() {}}
	c.roll.Store(&roll{number: 1, size: 1, leads: true})
	return c
}

// Close gives up this replica's lots at once.
func (c *Cluster) Close() { c.close() }

func (c *Cluster) alone() bool { return c.options.Database == nil }

// Shared reports whether other replicas may join.
func (c *Cluster) Shared() bool { return !c.alone() && !c.options.Sole }

// current is nil once the roll is too old to act on. It reads the clock, since a process that was paused has had no timer yet.
func (c *Cluster) current() *roll {
	if r := c.roll.Load(); !c.Shared() || c.options.now().Before(r.until) {
		return r
	}
	return nil
}

// Owns reports whether it is for this replica to sync with a lot's gates.
func (c *Cluster) Owns(lot string) bool {
	r := c.current()
	return r != nil && r.owns(lot, c.linked.Load())
}

// Leads reports whether it is for this replica to do what only one may.
func (c *Cluster) Leads() bool {
	r := c.current()
	return r != nil && r.leads
}

// Follows reports whether another replica is known to lead. With the database away, none leads and none follows.
func (c *Cluster) Follows() bool {
	r := c.current()
	return r != nil && r.follows
}

// Number is this replica's, or the last that it had.
func (c *Cluster) Number() int { return c.roll.Load().number }

// Size counts the replicas, as last seen.
func (c *Cluster) Size() int { return c.roll.Load().size }

// SetLinked says whether this replica has its broker. One that has not leaves its lots and the lead to those that have.
func (c *Cluster) SetLinked(linked bool) {
	if c.linked.Swap(linked) != linked {
		c.recall.Ring()
	}
}

// Stranded reports whether this replica lacks its broker while another has it.
func (c *Cluster) Stranded() bool { return !c.linked.Load() && len(c.roll.Load().others) > 0 }

// WhileLeading runs a job whenever this replica leads, until ctx ends. The job's own context ends with the lead.
func (c *Cluster) WhileLeading(ctx context.Context, job func(context.Context)) {
	changed, stop := c.Changed.Listen()
	defer stop()
	for c.awaitLead(ctx, changed) {
		// A lead that was lost and won again between two looks is a new one, since another may have had it meanwhile.
		won := c.roll.Load().won
		term, end := fence(ctx, func() bool { return c.Leads() && c.roll.Load().won == won })
		var running sync.WaitGroup
		running.Go(func() { job(term) })
		for term.Err() == nil {
			select {
			case <-changed:
			case <-term.Done():
			}
		}
		end()
		running.Wait()
	}
}

func (c *Cluster) awaitLead(ctx context.Context, changed wake.Bell) bool {
	for !c.Leads() && ctx.Err() == nil {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
