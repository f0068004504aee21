package sales

import (
	"context"
	"errors"
	"time"
)

const tendEvery = time.Second

// Run tends the service until ctx ends.
func (s *Service) Run(ctx context.Context) {
	tick := time.NewTicker(tendEvery)
	defer tick.Stop()
	for {
		if err := s.Tend(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("cannot finish cancelling or refunding bookings", "error", err)
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
	}
}

// Tend checks on Redis, and does what the ledger shows to be owed: the rest of a cancellation that was cut short, and refunds.
func (s *Service) Tend(ctx context.Context) error {
	s.maps.forgetIdle(s.Now())
	if s.front != nil {
		s.front.check(ctx)
	}
	return errors.Join(s.Ledger.FinishCancelling(ctx), s.refund(ctx))
}
