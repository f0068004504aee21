package lane

import (
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

func (s *step) enter(latest *stay.Stay) {
	// Nobody is trapped outside, so a car that cannot be recorded stays there.
	s.IfRecorded = true
	if s.justEntered(latest) {
		s.liftAgain(latest)
		return
	}
	s.beginStay(latest)
	s.lift(verdict.Admitted)
}

func (s *step) justEntered(latest *stay.Stay) bool {
	return latest != nil && latest.State() == stay.Inside && s.justPassed(*latest.Entry)
}

func (s *step) beginStay(latest *stay.Stay) {
	if latest != nil && latest.State() == stay.Inside {
		// Its exit went unseen. Two visits must not be billed as one.
		s.record(latest.ID, latest.Close("", fact.ReasonMissed, s.Now), "")
	}
	// A commit that timed out may still land, so another attempt names the same stay.
	if s.Car.Stay == uuid.Nil || latest != nil && latest.ID == s.Car.Stay {
		s.Car.Stay = s.NewID()
	}
	s.record(s.Car.Stay, fact.Entered{Lane: s.ID, Tariff: s.Policy.Hash, Currency: s.Policy.Money()}, "")
}
