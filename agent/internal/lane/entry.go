package lane

import (
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// enter decides on the car at an entry. One with no plate gets a stay code.
func (s *step) enter() {
	var latest *stay.Stay
	if s.Car.Plate != "" {
		latest = s.Latest(s.Car.Plate)
	}
	emergency := s.Policy.IsEmergency(s.Car.Plate)
	s.notePass(s.coverFromNow(s.Car.Plate))
	s.noteBooking()
	switch {
	case s.Fire && !emergency:
		s.Car.Verdict = verdict.Closed
		return
	case s.justEntered(latest):
		s.resume(latest, *latest.Entry)
	case emergency:
		s.lift(verdict.Emergency, s.beginStay(latest))
	case s.Holding:
		// The arm is up, so the car goes in whatever is thought of it.
		s.lift(verdict.HeldOpen, s.beginStay(latest))
	case s.refuses(latest):
		return
	case s.Full && !inside(latest) && s.remedies().WhenFull != config.RemedyAdmit && !s.Car.hasRoom():
		s.Car.Verdict = verdict.Full
		return
	default:
		s.lift(verdict.Admitted, s.beginStay(latest))
	}
	// Nobody is trapped outside, so a car that cannot be recorded stays there.
	s.IfRecorded = !emergency && !s.Holding
}

func (s *step) lookAtEntry() {
	switch s.Car.Verdict {
	case verdict.Unread:
		if s.unreadableRemedy() != config.RemedyStaff {
			s.enter()
		}
	case verdict.Full, verdict.Closed, verdict.Blocked, verdict.Passback:
		// A car that was turned away has mostly driven off, so only a loop can say that it waited.
		if s.Arming == Occupied && !s.Car.queued {
			s.enter()
		}
	default:
	}
}

func (s *step) justEntered(latest *stay.Stay) bool {
	return inside(latest) && s.justPassed(*latest.Entry)
}

func (s *step) beginStay(latest *stay.Stay) (c claim) {
	entered := fact.Entered{
		Lane: s.ID, Tariff: s.Policy.ClassOf(s.Car.Plate, s.ID).Hash, Currency: s.Policy.Money(),
		Watched: s.watched(), StaleAfter: s.Policy.StaleAfter,
	}
	if s.Policy.IsEmergency(s.Car.Plate) {
		entered.Tariff = ""
	}
	if inside(latest) {
		// Its exit went unseen, and two visits must not be billed as one. But a car that backs out has not come again.
		if entered.Replaces, c.replaces = latest.ID, latest.ID; !entered.Watched {
			c.missed = s.endMissed(latest.ID, latest.Plate)
		}
	}
	if s.Car.Plate == "" {
		s.Car.Plate = s.newCode()
	}
	// A commit that timed out may still land, so another attempt names the same stay.
	if s.Car.Stay == uuid.Nil || latest != nil && latest.ID == s.Car.Stay {
		s.Car.Stay = s.NewID()
	}
	c.passage = s.record(entered, "")
	return c
}

// endMissed ends, unbilled, a stay whose car has come in again. It returns the fact's id, if there was one to write.
func (s *step) endMissed(id uuid.UUID, again plate.Plate) uuid.UUID {
	if id == uuid.Nil {
		return uuid.Nil
	}
	old := s.StayByID(id)
	// A misread that has since been corrected may have named another car's stay.
	if !inside(old) || old.Plate != again {
		return uuid.Nil
	}
	exited := old.Close("", fact.ReasonMissed, s.Now)
	if fee := old.Due(s.Now); s.Policy.NeedsReview(fee) {
		exited.Review = fee
	}
	return s.recordFor(id, exited, fact.Personal{Plate: old.Plate})
}

// CodeButton is a driver asking to enter under a stay code.
type CodeButton struct{}

func (CodeButton) apply(s *step) {
	if s.Arming == Clear || s.yields() {
		return
	}
	s.forgetRefused()
	if !s.Car.Waiting() {
		// A second press must not admit a second car.
		if s.Arming == Occupied && s.approach.leaving || s.Arming == NoLoop && s.Uptime-s.barrier.pulsed < inView {
			return
		}
		s.arrive(Read{})
	}
	s.decide()
}
