package lane

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

func (s *step) readAtExit() {
	if latest := s.Latest(s.Car.Plate); latest != nil && s.Car.Match != fact.MatchNear && s.mayLeaveAgain(*latest) {
		s.resume(latest, latest.Exit.Passage)
		return
	}
	s.judge(s.place())
}

// mayLeaveAgain reports whether a car whose exit is recorded may never have got out.
func (s *step) mayLeaveAgain(ended stay.Stay) bool {
	exit := ended.Exit
	if exit == nil || exit.Reason == fact.ReasonMissed {
		return false
	}
	// An arm that opened by itself, or for a near match, may have let another car through.
	anotherCar := exit.Unseen || exit.Match == fact.MatchNear
	sameLane := exit.Gate == s.Gate && exit.Lane == s.ID && exit.Proof != stay.Passed
	return s.justPassed(exit.Passage) || (sameLane || anotherCar) && !s.Now.After(ended.LeaveBy)
}

func (s *step) lookAtExit() {
	if s.Car.Plate != "" && s.Car.Match != fact.MatchNear && s.passedElsewhere(s.Latest(s.Car.Plate)) {
		s.depart()
		return
	}
	s.judge(s.place())
}

// passedElsewhere reports whether the waiting car has been through another lane since it came, and so is not here.
func (s *step) passedElsewhere(latest *stay.Stay) bool {
	if s.Car.Stay != uuid.Nil {
		// A stay that staff gave another plate has gone nowhere.
		mine := s.StayByID(s.Car.Stay)
		return mine != nil && (mine.Exit != nil || latest != nil && stay.NewestFirst(*latest, *mine) < 0)
	}
	if latest == nil {
		return false
	}
	// An entry that was moved forward in the driver's favour does not say when the car came in.
	cameAgain := latest.Retimed.Last.By <= 0 && s.whileWaiting(latest.Began())
	return cameAgain || latest.Exit != nil && s.whileWaiting(latest.Exit.At)
}

// whileWaiting reports whether a moment lies between the car's arrival and now.
func (s *step) whileWaiting(at time.Time) bool {
	return at.After(s.Now.Add(s.Car.arrived-s.Uptime)) && !at.After(s.Now)
}

// place sets the waiting car's verdict, and returns its open stay, if it has one.
func (s *step) place() *stay.Stay {
	car, before := &s.Car, s.Car.Stay
	if car.Plate == "" {
		car.Stay, car.Verdict, car.Due = uuid.Nil, verdict.Unread, 0
		return nil
	}
	found, ambiguous := s.findStay()
	if found != nil {
		found = s.withPassOfRead(found)
		car.Stay, car.Currency, car.provisional = found.ID, found.Currency, found.Flat != nil || found.Backdated
		car.paid = found.Paid > 0 || found.Waived() > 0
		s.notePass(found.Cover)
		car.Booking = verdict.BookingOf(found.Bays, found.Entry.At, s.Now)
	} else {
		car.Stay, car.provisional = uuid.Nil, false
		s.notePass(s.coverFromNow(car.Plate))
		s.noteBooking()
	}
	switch car.Verdict, car.Due = verdict.AtExit(found, s.Now); {
	case found == nil && (car.Pass == verdict.PassGood || car.booked()):
		car.Verdict = verdict.Pass
	case ambiguous:
		car.Verdict = verdict.Ambiguous
	}
	if before != uuid.Nil && car.Stay != before {
		s.Turn++
	}
	return found
}

// findStay goes by the exact plate first, and then by a unique near one, which holds for as long as that car is inside.
func (s *step) findStay() (found *stay.Stay, ambiguous bool) {
	car := &s.Car
	if car.Match == fact.MatchNear {
		if found = s.Latest(car.Plate); inside(found) && !inside(s.Latest(car.Read.Plate)) {
			return found, false
		}
		car.Plate, car.Match = car.Read.Plate, ""
	}
	if found = s.Latest(car.Plate); inside(found) {
		return found, false
	}
	return s.findNear()
}

func (s *step) findNear() (found *stay.Stay, ambiguous bool) {
	car := &s.Car
	near := s.Nearest(cmp.Or(car.Read.Plate, car.Plate))
	car.Candidates = [len(car.Candidates)]plate.Plate{}
	copy(car.Candidates[:], near.Candidates)
	if car.named || s.Policy.IsEmergency(car.Plate) {
		return nil, false
	}
	if near.Near {
		// A car that came in while this one stood here is another.
		if found = s.Latest(near.Match); inside(found) && !s.whileWaiting(found.Began()) {
			car.Plate, car.Match = near.Match, fact.MatchNear
			return found, false
		}
	}
	return nil, near.Ambiguous
}

// judge lets the car at the arm go, or keeps it waiting.
func (s *step) judge(found *stay.Stay) {
	car := s.Car
	// With no loop, the last car read is the one at the arm.
	atArm := s.seen() || s.Arming == NoLoop && car.Plate != ""
	switch {
	case !atArm && car.Plate != "":
		s.freeze(found)
	case s.Policy.IsEmergency(car.Plate):
		s.leave(found, fact.ReasonEmergency, verdict.Emergency, "")
	case car.Verdict == verdict.Free:
		s.leave(found, fact.ReasonFree, verdict.Free, "")
	case car.Verdict == verdict.Paid:
		s.leave(found, fact.ReasonPaid, verdict.Paid, "")
	case car.Verdict == verdict.Pass:
		s.leave(found, fact.ReasonPass, verdict.Pass, "")
	case s.Fire && atArm && !car.doubtful:
		s.leave(found, fact.ReasonFire, verdict.Evacuated, "")
	case s.Holding && atArm && !car.doubtful && (car.Plate != "" || s.unreadableRemedy() != config.RemedyStaff):
		s.by = s.Hold.By
		s.leave(found, fact.ReasonHeld, verdict.HeldOpen, "")
	case s.mayRelease() && min(s.OfflineFor, s.Uptime-car.arrived) >= s.Policy.Release.After:
		s.leave(found, fact.ReasonOffline, verdict.Released, "")
	case car.Verdict == verdict.Unpaid:
		s.freeze(found)
	default:
		s.remedy(found)
	}
}

func (s *step) mayRelease() bool {
	return s.Offline && s.Policy.Release.Covers(s.Car.Verdict, s.Car.Due)
}

func (s *step) freeze(found *stay.Stay) {
	if s.Car.Verdict == verdict.Unpaid && !found.Frozen(s.Now) && (s.seen() || found.WaitingSince.IsZero()) {
		s.record(fact.Waiting{Lane: s.ID, Due: s.Car.Due}, "")
	}
}

// remedy does what the lot file says for a car that cannot be priced.
func (s *step) remedy(found *stay.Stay) {
	remedy, reason := s.remedies().WhenNoEntry, fact.ReasonNoEntry
	switch s.Car.Verdict {
	case verdict.Unread:
		remedy, reason = s.unreadableRemedy(), fact.ReasonUnreadable
	case verdict.Ambiguous:
		remedy, reason = s.remedies().WhenAmbiguous, fact.ReasonAmbiguous
	default:
	}
	switch {
	case remedy == config.RemedyRelease, remedy == config.RemedyFlatFee && found != nil:
		s.leave(found, reason, verdict.LetGo, "")
	case remedy == config.RemedyCheapest:
		s.takeCheapest()
	// Offline, it may have entered by another gate and paid, so it is released instead.
	case remedy == config.RemedyFlatFee && !s.mayRelease():
		s.chargeFlatFee()
	}
}

// takeCheapest chooses between the two likeliest, so that doubt favours the driver.
func (s *step) takeCheapest() {
	var cheapest *stay.Stay
	for _, candidate := range s.Car.Candidates[:2] {
		if c := s.Latest(candidate); candidate != "" && inside(c) && (cheapest == nil || c.Due(s.Now) < cheapest.Due(s.Now)) {
			cheapest = c
		}
	}
	if cheapest != nil {
		s.Turn++
		s.Car.Plate, s.Car.Match = cheapest.Plate, fact.MatchNear
		s.judge(s.place())
	}
}

// chargeFlatFee begins a stay here and now, which is then paid like any other.
func (s *step) chargeFlatFee() {
	car := &s.Car
	if car.Plate == "" {
		car.Plate = s.newCode()
	}
	s.Turn++
	car.Stay, car.Verdict, car.Due, car.Currency = s.NewID(), verdict.Unpaid, s.Policy.Flat, s.Policy.Money()
	car.provisional = true
	s.record(fact.Entered{Lane: s.ID, Currency: car.Currency, Flat: new(car.Due), StaleAfter: s.Policy.StaleAfter}, "")
	s.record(fact.Waiting{Lane: s.ID, Due: car.Due}, "")
}

// leave ends the car's stay, or records that it had none, and lifts the arm.
func (s *step) leave(found *stay.Stay, reason fact.Reason, why verdict.Verdict, note string) {
	if s.Car.Plate == "" {
		s.record(fact.Opened{Lane: s.ID, Reason: reason, Command: s.command}, note)
		s.lift(why, claim{})
		return
	}
	exited := fact.Exited{Lane: s.ID, Reason: reason, NoEntry: true}
	if found != nil {
		s.endMissed(found.Replaces, found.Plate)
		exited, s.Car.Stay = found.Close(s.ID, reason, s.Now), found.ID
		exited.Match = s.Car.Match
	} else {
		s.Car.Stay = s.NewID()
		if cover := s.coverFromNow(s.Car.Plate); cover != nil && reason == fact.ReasonPass {
			exited.Pass, exited.Revision = cover.ID, cover.Revision
		}
		if s.Car.booked() {
			exited.Bookings = 1
		}
	}
	exited.Unseen, exited.Watched, exited.Command = !s.seen(), s.watched(), s.command
	s.lift(why, claim{passage: s.record(exited, note)})
}
