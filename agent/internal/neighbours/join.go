package neighbours

import (
	"context"
	"errors"
	"time"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// cloudFirst is how long a gate that has a cloud leaves the joining to it, since the cloud knows of more payments.
const cloudFirst = 5 * time.Second

// join mends the visits that began at this gate and ended at another while the two were apart, for as long as no cloud can.
func (n *Neighbours) join(ctx context.Context) {
	tick := time.NewTicker(tickEvery)
	defer tick.Stop()
	for done := uint64(0); ; {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
		head := n.Journal.Store.Tally().Head.N
		if head == done || n.leftToCloud() {
			continue
		}
		if err := n.joinSince(done); err != nil {
			n.Log.Debug("cannot join exits to their entries", "error", err) // The journal raises the alarm.
			continue
		}
		done = head
	}
}

func (n *Neighbours) leftToCloud() bool {
	hasCloud := n.Gate.Cloud != nil && n.Gate.Cloud.Sync
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.relay.route != nil || hasCloud && time.Since(n.relay.lostAt) < cloudFirst
}

func (n *Neighbours) joinSince(done uint64) error {
	found, err := n.Journal.Store.Halves(done)
	if err != nil {
		return err
	}
	var batch store.Batch
	for _, h := range found {
		exited, ok := stay.Join(h.Earlier, h.Orphan)
		if !ok || h.Earlier.Entry.Gate != n.Gate.ID {
			continue
		}
		here := journal.Author{Gate: n.Gate.ID, Lot: n.LotFile.Policy().ID, Clock: n.LotFile.Clock.Now()}
		there := journal.Author{Gate: h.Orphan.Exit.Gate, Lot: here.Lot}
		there.Clock.Wall = h.Orphan.Exit.At
		car := fact.Personal{Plate: h.Orphan.Plate}
		joined, joinedErr := here.Fact(h.Orphan.ID, fact.Joined{To: h.Earlier.ID}, car)
		exit, exitErr := there.Fact(h.Earlier.ID, exited, car)
		if err := errors.Join(joinedErr, exitErr); err != nil {
			n.Log.Error("cannot join an exit to its entry", "stay", h.Earlier.ID, "error", err)
			continue
		}
		batch.Facts = append(batch.Facts, joined, exit)
	}
	if len(batch.Facts) == 0 {
		return nil
	}
	return n.Journal.Write(batch)
}
