package fleet

import (
	"context"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
)

// reloadEvery makes up for news of a gate that was lost.
const reloadEvery = 10 * time.Second

// owned reports whether this replica syncs with the gate, and stores what it says. Every replica hears
// every gate, and so can show it, ask it something, or send it a paid flag.
func (s *session) owned() bool { return s.cluster.Owns(s.gate.Lot) }

// awaitsAnswer spares a replica the decoding of what is meant for another.
func (s *session) awaitsAnswer() bool {
	s.callsMu.Lock()
	defer s.callsMu.Unlock()
	return len(s.calls) > 0 || s.questions.any() || s.watch.active()
}

func (f *Fleet) hearOthers() {
	f.cluster.Hear(cluster.GatesChanged, func(string) { f.reloadGates.Ring() })
	f.cluster.Hear(cluster.LotFileSet, f.publishLotFile)
	f.cluster.Hear(cluster.LotChanged, f.ring)
	f.cluster.Hear(cluster.FeedGrown, func(lot string) {
		for _, s := range f.sessionsOf(lot) {
			s.grownElsewhere.Ring()
		}
	})
}

// keepUp follows the other replicas' comings and goings, and the gates that they register.
func (f *Fleet) keepUp(ctx context.Context) {
	moved, stop := f.cluster.Changed.Listen()
	defer stop()
	tick := time.NewTicker(reloadEvery)
	defer tick.Stop()
	for {
		select {
		case <-moved:
			f.takeUpLots()
		case <-f.reloadGates:
		case <-tick.C:
		case <-ctx.Done():
			return
		}
		opened, err := f.reload(ctx)
		for _, s := range opened {
			s.welcome()
		}
		if err != nil && ctx.Err() == nil {
			f.Log.Error("cannot read the list of gates", "error", err)
		}
	}
}

// takeUpLots starts afresh with each gate that this replica owns, since it may have missed anything.
func (f *Fleet) takeUpLots() {
	for _, s := range f.all() {
		s.configSent.Store(false)
		s.greet.Ring()
		if last := s.status.Load(); last != nil && last.Online && s.online() {
			s.reviewStatus.Ring()
		}
	}
}
