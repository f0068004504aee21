package lane

import (
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// coverFromNow returns what a plate's pass would do for a stay that began after all those on record.
func (s *step) coverFromNow(p plate.Plate) *pass.Cover {
	if p == "" {
		return nil
	}
	return s.Cover(stay.Stay{ID: uuid.Max, Plate: p, Entry: &stay.Passage{At: s.Now}, StaleAfter: s.Policy.StaleAfter})
}

func (s *step) notePass(cover *pass.Cover) {
	s.Car.Pass, s.Car.DaysLeft = verdict.StandingOf(cover, s.Now)
}

// refuses keeps out a car that is on the blocklist or breaks hard anti-passback, and reports whether it did.
func (s *step) refuses(latest *stay.Stay) bool {
	if s.Car.Plate == "" {
		return false
	}
	why, reason := verdict.Blocked, fact.ReasonBlocked
	note, blocked := s.Blocked(s.Car.Plate)
	if !blocked {
		if !s.passesBack(latest) {
			return false
		}
		why, reason = verdict.Passback, fact.ReasonPassback
	}
	if s.Car.Verdict != why {
		s.Car.Verdict = why
		s.recordFor(uuid.Nil, fact.Refused{Lane: s.ID, Reason: reason}, fact.Personal{Plate: s.Car.Plate, Note: note})
	}
	return true
}

// passesBack spares a stale stay, which is taken everywhere else for a missed exit, and a car that has paid for a bay.
func (s *step) passesBack(latest *stay.Stay) bool {
	holds := s.Car.Pass == verdict.PassGood || s.Car.Pass == verdict.PassInUse
	return s.Policy.Passback == config.PassbackHard && holds && !s.Car.booked() && inside(latest) && !latest.Began().Before(s.Policy.FreshSince(s.Now))
}

func (c Car) refused() bool { return c.Verdict == verdict.Blocked || c.Verdict == verdict.Passback }

// forgetRefused keeps a car that was refused, and has probably driven off, from standing in for the next, which has no plate.
func (s *step) forgetRefused() {
	if s.Car.refused() && s.Arming == NoLoop && s.Uptime-s.Car.lastSeen >= forgetPassed {
		s.depart()
	}
}

// withPassOfRead gives a near match the pass and the bookings of the plate that was read, since
// a pass's plate is likelier to have been misread at the entry than to be a misread.
func (s *step) withPassOfRead(found *stay.Stay) *stay.Stay {
	car := &s.Car
	if car.Match != fact.MatchNear || found.Cover != nil {
		return found
	}
	mended := *found
	mended.Plate = car.Read.Plate
	mended.Cover, mended.Bays = s.Cover(mended), s.Bays(mended.Plate, mended.BaysAfter())
	switch due := mended.Due(s.Now); {
	case due >= found.Due(s.Now):
		return found
	case due == 0:
		// It leaves as a near match, which staff can undo.
		mended.Plate = found.Plate
	default:
		// Whoever takes the rest of the fee must price it alike.
		s.recordFor(found.ID, fact.Corrected{}, fact.Personal{Plate: mended.Plate})
		car.Plate, car.Match = mended.Plate, ""
	}
	return &mended
}

// renamesForPass corrects the stay of a car that both cameras misread alike, and that staff
// have given a pass's or a booking's plate. It would otherwise leave with no entry, and its stay remain open.
func (s *step) renamesForPass(named plate.Plate) bool {
	car := &s.Car
	if s.Direction != config.Exit || car.Stay == uuid.Nil || car.Match != "" || car.provisional || !match.SameCar(car.Plate, named) {
		return false
	}
	own := s.StayByID(car.Stay)
	if !inside(own) || inside(s.Latest(named)) || s.coverFromNow(named) == nil && len(s.Bays(named, own.BaysAfter())) == 0 {
		return false
	}
	s.Turn++
	s.recordFor(car.Stay, fact.Corrected{ByStaff: true}, fact.Personal{Plate: named})
	car.Plate, car.named, car.lastSeen = named, true, s.Uptime
	return true
}
