package checkout

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

const (
	failingAfter = 10 * time.Second
	// stuckAfter is how long a refund may go without the payment system's word that it has it.
	stuckAfter = 10 * time.Minute
)

func (s *Service) noteCall(failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case failure == nil:
		s.failingSince = time.Time{}
	case s.failingSince.IsZero():
		s.failingSince, s.failure = s.Now(), failure
	}
}

func (s *Service) reviewAlarms(unsettled []orders.Refund, following bool, now time.Time) {
	if !following {
		// No call will come to show that the trouble is over.
		s.noteCall(nil)
	}
	s.mu.Lock()
	since, failure := s.failingSince, s.failure
	s.mu.Unlock()
	s.Alarms.Set(!since.IsZero() && now.Sub(since) > failingAfter, alarm.Alarm{
		Code: alarm.Checkout, Severity: alarm.Critical,
		Text: fmt.Sprintf("Calls to the payment system are failing, so drivers may be unable to pay by phone (%.200s).", failure),
	})
	setRefundAlarms(s.Alarms, unsettled, s.driver, now)
}

// WatchRefunds keeps the refund alarms current until ctx ends, for a cloud that has no Service to do so: refunds
// outlast the checkout that they were sent to.
func WatchRefunds(ctx context.Context, l *ledger.Ledger, alarms *alarm.Set, log *slog.Logger) {
	eachRound(ctx, log, func() error {
		unsettled, err := l.UnsettledRefunds(ctx)
		if err == nil {
			setRefundAlarms(alarms, unsettled, "", time.Now())
		}
		return err
	})
}

func setRefundAlarms(alarms *alarm.Set, unsettled []orders.Refund, driver string, now time.Time) {
	var failed, stuck int
	for _, r := range unsettled {
		if r.State != orders.Pending {
			failed++
		} else if (r.TheirID == "" || r.Driver != driver) && now.Sub(r.RequestedAt) > stuckAfter {
			stuck++
		}
	}
	alarms.Set(failed > 0, alarm.Alarm{
		Code: alarm.Refund, Subject: "failed", Severity: alarm.Warning,
		Text: fmt.Sprintf("Refunds have failed (%d), and those drivers do not have their money. Give it back another way or try again, or dismiss the failures.", failed),
	})
	alarms.Set(stuck > 0, alarm.Alarm{
		Code: alarm.Refund, Subject: "unsent", Severity: alarm.Warning,
		Text: fmt.Sprintf("Refunds have had no answer from their payment system for over 10 minutes (%d).", stuck),
	})
}
