package checkout

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/orders"
)

const (
	roundEvery = 500 * time.Millisecond
	// maxCalls bounds the errands in hand, and callSpacing the rate at which they start, to stay within a payment system's limits.
	maxCalls    = 8
	callSpacing = 25 * time.Millisecond
)

// crew runs errands side by side.
type crew struct {
	sync.WaitGroup
	slots chan struct{}
}

func newCrew() *crew { return &crew{slots: make(chan struct{}, maxCalls)} }

// Run asks about open orders and pending refunds until ctx ends, so that a lost notice traps nobody.
func (s *Service) Run(ctx context.Context) {
	hands := newCrew()
	defer hands.Wait()
	eachRound(ctx, s.Log, func() error { return s.round(ctx, hands, roundEvery) })
}

func eachRound(ctx context.Context, log *slog.Logger, round func() error) {
	tick := time.NewTicker(roundEvery)
	defer tick.Stop()
	for {
		if err := round(); err != nil && ctx.Err() == nil {
			log.Error("cannot list the open checkouts and refunds", "error", err)
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
	}
}

// round starts the errands that are due. What it has no time for is left to the next, which may have something more urgent.
func (s *Service) round(ctx context.Context, hands *crew, within time.Duration) error {
	errands, err := s.errands(ctx)
	if err != nil {
		return err
	}
	over := time.After(within)
	for _, e := range s.agenda.due(errands, s.Now()) {
		select {
		case hands.slots <- struct{}{}:
		case <-over:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
		turn, err := s.Ledger.Cluster.Try(ctx, turnOf(e.id))
		if turn == nil {
			if <-hands.slots; err != nil {
				return err
			}
			continue
		}
		s.agenda.begin(e.id, s.Now())
		hands.Go(func() {
			defer func() { <-hands.slots }()
			defer turn.Release()
			// The alarm tells of a payment system that is away, without a line for every call.
			if err := e.run(turn.Ctx, e.id); errors.Is(err, ErrUnavailable) {
				s.Log.Debug("a call to the payment system failed", "about", e.id, "error", err)
			} else if err != nil && ctx.Err() == nil {
				s.Log.Error("cannot follow an order or a refund", "id", e.id, "error", err)
			}
		})
		select {
		case <-time.After(callSpacing):
		case <-over:
			return nil
		}
	}
	return nil
}

// errands lists what is being followed, and brings the alarms up to date.
func (s *Service) errands(ctx context.Context) (all []errand, err error) {
	checkouts, err := s.Ledger.FollowedCheckouts(ctx, s.driver)
	if err != nil {
		return nil, err
	}
	refunds, err := s.Ledger.UnsettledRefunds(ctx)
	if err != nil {
		return nil, err
	}
	now := s.Now()
	// Refunds come first, or a new one would wait behind all the checkouts of a rush that have yet to be asked about.
	for _, r := range refunds {
		if r.State == orders.Pending && r.Driver == s.driver {
			// A refund can stay pending for days.
			every := min(max(now.Sub(r.RequestedAt)/10, time.Second), 15*time.Minute)
			all = append(all, errand{id: r.ID, every: every, run: s.followRefund})
		}
	}
	for _, c := range checkouts {
		all = append(all, errand{id: c.Order.ID, stay: c.Order.Stay, every: c.AskEvery(now), urgent: c.Awaited(now), run: s.follow})
	}
	s.reviewAlarms(refunds, len(all) > 0, now)
	return all, nil
}
