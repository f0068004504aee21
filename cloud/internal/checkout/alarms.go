package checkout

import (
	"fmt"
	"time"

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
	var failed, stuck int
	for _, r := range unsettled {
		if r.State != orders.Pending {
			failed++
		} else if (r.TheirID == "" || r.Driver != s.driver) && now.Sub(r.RequestedAt) > stuckAfter {
			stuck++
		}
	}
	s.Alarms.Set(failed > 0, alarm.Alarm{
		Code: alarm.Refund, Subject: "failed", Severity: alarm.Warning,
		Text: fmt.Sprintf("Refunds have failed (%d), and those drivers do not have their money. Give it back another way or try again, or dismiss the failures.", failed),
	})
	s.Alarms.Set(stuck > 0, alarm.Alarm{
		Code: alarm.Refund, Subject: "unsent", Severity: alarm.Warning,
		Text: fmt.Sprintf("Refunds have had no answer from their payment system for over 10 minutes (%d).", stuck),
	})
}
