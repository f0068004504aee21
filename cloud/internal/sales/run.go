package sales

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/internal/parking/alarm"
)

const tendEvery = time.Second

// Run tends the service until ctx ends.
func (s *Service) Run(ctx context.Context) {
	tick := time.NewTicker(tendEvery)
	defer tick.Stop()
	for work := s.Tend; ; {
		if err := work(ctx); err != nil && ctx.Err() == nil {
			s.Log.Error("cannot finish cancelling or refunding bookings; trying again", "error", err)
		}
		select {
		case <-tick.C:
			work = s.Tend
		case <-s.owing:
			work = s.refund
		case <-ctx.Done():
			return
		}
	}
}

// Tend does what the ledger shows to be owed: the rest of a cancellation that was cut short, and refunds. It keeps the alarms current.
func (s *Service) Tend(ctx context.Context) error {
	s.maps.forgetIdle(s.Now())
	if s.front != nil {
		s.front.check(ctx)
	}
	return errors.Join(s.Ledger.FinishCancelling(ctx), s.refund(ctx), s.reviewClashes(ctx))
}

func (s *Service) reviewClashes(ctx context.Context) error {
	clashes, err := s.Ledger.SoldTwice(ctx)
	if err != nil {
		return err
	}
	if len(clashes) == 0 {
		s.Alarms.Clear(alarm.SoldTwice, "")
		return nil
	}
	c := clashes[0]
	s.Alarms.Raise(alarm.Alarm{Code: alarm.SoldTwice, Severity: alarm.Critical, Text: fmt.Sprintf(
		"After the ledger was restored, bays were sold again (%d) before a gate told of their first sale. Bay %s of zone %s at %s has booking %s and, later, %s. Cancel one.",
		len(clashes), c.Bay, c.Zone, c.Lot, c.Earlier, c.Later)})
	return nil
}
