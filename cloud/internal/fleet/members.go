package fleet

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

// Register lets a gate into a lot, and sends it the lot file.
func (f *Fleet) Register(ctx context.Context, gate ledger.Gate) error {
	f.membership.Lock()
	defer f.membership.Unlock()
	if err := f.Ledger.Register(ctx, gate); err != nil {
		return err
	}
	if s := f.open(gate); s != nil {
		s.welcome()
	}
	f.cluster.Tell(cluster.GatesChanged, "")
	return nil
}

// Unregister shuts a gate out, and withdraws its lot file from the broker.
func (f *Fleet) Unregister(ctx context.Context, gate ledger.Gate) error {
	f.membership.Lock()
	defer f.membership.Unlock()
	if err := f.Ledger.Unregister(ctx, gate); err != nil {
		return err
	}
	f.shut(gate.ID)
	f.Link.Send(link.Message{Topic: wire.Config.Topic(gate.ID), Retain: true})
	f.cluster.Tell(cluster.GatesChanged, "")
	return nil
}

// reload brings the sessions into step with the ledger's gates, and returns those that are new.
func (f *Fleet) reload(ctx context.Context) (opened []*session, err error) {
	f.membership.Lock()
	defer f.membership.Unlock()
	gates, err := f.Ledger.Gates(ctx)
	if err != nil {
		return nil, err
	}
	listed := make(map[string]bool, len(gates))
	for _, gate := range gates {
		listed[gate.ID] = true
		if s := f.open(gate); s != nil {
			opened = append(opened, s)
		}
	}
	for _, s := range f.all() {
		if !listed[s.gate.ID] {
			f.shut(s.gate.ID)
		}
	}
	return opened, f.recall(ctx)
}

// open gives nil for a gate that has its session already.
func (f *Fleet) open(gate ledger.Gate) *session {
	if s := f.session(gate.ID); s != nil && s.gate == gate {
		return nil
	}
	f.shut(gate.ID) // Another replica may have moved it from another lot.
	ctx, stop := context.WithCancel(f.alive)
	s := newSession(f, gate, stop)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.byGate[gate.ID], f.byLot[gate.Lot] = s, append(slices.Clip(f.byLot[gate.Lot]), s)
	f.sessions.Go(func() { s.run(ctx) })
	return s
}

func (f *Fleet) shut(gate string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.byGate[gate]; s != nil {
		s.stop()
		delete(f.byGate, gate)
		f.byLot[s.gate.Lot] = slices.DeleteFunc(slices.Clone(f.byLot[s.gate.Lot]), func(other *session) bool { return other == s })
		s.changed()
	}
}

func (s *session) welcome() {
	if s.owned() {
		s.sendConfig.Ring()
		s.greet.Ring()
	}
	s.changed()
}
