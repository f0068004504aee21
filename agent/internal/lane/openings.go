package lane

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// maxOpenings is far more cars than can still be in a camera's view.
const maxOpenings = 64

// opening is a car that the arm was lifted for.
type opening struct {
	grant
	lastRead time.Duration
	// gone says that the car has moved on from the arming loop, and passed that the safety loop saw it through.
	gone, passed bool
	// failed says that the arm is known not to have risen, and retried that this was already a second opening.
	failed, retried bool
	// named says that staff gave the plate, so the camera may not correct it.
	named bool
}

func (s *State) forgetOpening(serial uint64) {
	s.openings = slices.DeleteFunc(slices.Clone(s.openings), func(o opening) bool { return o.serial == serial })
}

func (s *State) noteOpening(o opening) {
	kept := slices.DeleteFunc(slices.Clone(s.openings), func(other opening) bool { return other.serial == o.serial || other.plate == o.plate })
	kept = append(kept, o)
	s.openings = kept[max(0, len(kept)-maxOpenings):]
}

// changeOpenings edits a copy, since the state that Step was given shares the list.
func (s *State) changeOpenings(change func(*opening)) {
	s.openings = slices.Clone(s.openings)
	for i := range s.openings {
		change(&s.openings[i])
	}
}

func (s *State) changeOpening(serial uint64, change func(*opening)) {
	s.changeOpenings(func(o *opening) {
		if o.serial == serial {
			change(o)
		}
	})
}

// claimOf returns what was recorded for a car that has been let through.
func (s *State) claimOf(serial uint64) claim {
	if i := slices.IndexFunc(s.openings, func(o opening) bool { return o.serial == serial }); i >= 0 {
		return s.openings[i].claim
	}
	return claim{}
}

// openingOf finds, among a lane's recent openings, the one that a read surely is of.
func (s *step) openingOf(of *State, read Read) (opening, bool) {
	own := of == &s.State
	for _, o := range slices.Backward(of.openings) {
		same := read.Plate != "" && (read.Plate == o.plate || read.Plate == o.read.Plate) || own && read.sameTrack(o.read)
		if unread := s.Uptime - o.lastRead; same && (unread < of.wiring.RepeatWindow || own && unread < secondChance && s.stranded(o)) {
			return o, true
		}
	}
	return opening{}, false
}

// repeats deals with a read of a car that the arm has just been lifted for, and reports
// whether it was one. The window slides, so a car that lingers in view has one passage.
func (s *step) repeats(read Read) bool {
	o, found := s.openingOf(&s.State, read)
	if !found {
		o, found = s.variantOfLast(read)
	}
	if !found {
		return false
	}
	if s.Direction == config.Exit {
		// A stay whose match was undone is inside again, and its own plate is then another car's read.
		if latest := s.Latest(read.Plate); inside(latest) && (latest.ID != o.stay || read.Plate != o.read.Plate) && !read.sameTrack(o.read) {
			return false
		}
	} else if entered := s.StayByID(o.stay); entered != nil && !inside(entered) {
		return false
	} else if entered != nil && entered.Plate == o.plate && o.betteredBy(read) {
		o = s.correct(o, read)
	}
	o.lastRead = s.Uptime
	s.noteOpening(o)
	if g, _ := s.grantOf(o.serial); g.away && s.Arming == Occupied {
		// It only shuffled.
		s.changeGrants(func(_ int, g *grant) { g.away = false })
	}
	if s.stranded(o) {
		s.arrive(read)
		s.Car.Stay, s.Car.Plate, s.Car.named = o.stay, o.plate, o.named
		s.liftAgain(o.claim)
	}
	return true
}

// stranded reports whether a car that was let through, and is read again, stands before an arm that is down.
func (s *step) stranded(o opening) bool {
	anotherAtArm := s.Arming == Occupied && s.Car.Waiting() && s.Car.Plate != "" && !s.Car.queued
	return !o.passed && !anotherAtArm && s.Position != ArmIsUp && (o.failed || s.armFellOn(o)) && s.stands(o)
}

func (s *step) armFellOn(o opening) bool {
	g, pending := s.grantOf(o.serial)
	switch waited := s.Uptime - g.at; {
	case s.Arming != Occupied, s.Safety == Occupied:
		return false
	case g.retreated:
		return true
	case s.staysUp(), o.retried:
		// A counting barrier may still hold the pulse.
		return false
	case pending:
		return g.pulsed && (waited >= s.wiring.PassWithin || s.Position == ArmIsDown && waited >= s.wiring.ArmTravel)
	}
	return o.watched || !o.gone && s.Uptime-o.at >= s.wiring.PassWithin
}

// stands reports whether an opening's passage is still the last thing on record for its stay.
func (s *step) stands(o opening) bool {
	recorded := s.StayByID(o.stay)
	if s.Direction == config.Entry {
		return inside(recorded)
	}
	return recorded != nil && recorded.State() != stay.Inside
}

// liftAgain opens for a car whose passage is already recorded: the arm came
// down before it moved, or the agent died between the commit and the pulse.
func (s *step) liftAgain(c claim) {
	if s.Direction == config.Entry {
		s.noteBooking()
	}
	s.record(fact.Opened{Lane: s.ID, Reason: fact.ReasonReadAgain}, "")
	s.lift(verdict.ReadAgain, c)
}

// variantOfLast tells a varying read of the last car from a read of the next. A mistake at an
// entry would lose a stay, so there it takes a loop's word that the car has not moved on.
func (s *step) variantOfLast(read Read) (opening, bool) {
	if len(s.openings) == 0 {
		return opening{}, false
	}
	last := s.openings[len(s.openings)-1]
	g, _ := s.grantOf(last.serial)
	stillThere := s.Arming == Occupied && !last.gone && !g.retreated && s.Uptime-last.lastRead < s.wiring.RepeatWindow
	if s.Direction == config.Entry {
		return last, stillThere && match.LookAlike(read.Plate, last.read.Plate)
	}
	// A plate that is waiting here is its own car's.
	if s.Car.Waiting() && (read.Plate == s.Car.Read.Plate || read.Plate == s.Car.Plate) {
		return last, false
	}
	mayBeThere := stillThere || s.Arming != Occupied && s.Uptime-last.lastRead < inView
	return last, mayBeThere && (match.SameCar(read.Plate, last.plate) || match.SameCar(read.Plate, last.read.Plate))
}

// betteredBy takes a camera's later word on a track unless it is less sure, or only wavers back to its first.
func (o opening) betteredBy(read Read) bool {
	revised := read.sameTrack(o.read) && read.Confidence == o.read.Confidence && read.Plate != o.read.Plate
	return read.Plate != o.plate && !o.named && (read.Confidence > o.read.Confidence || revised)
}

// correct gives a stay that has just begun the camera's better read. The
// earlier stay that it replaces is then that plate's, and not the misread one's.
func (s *step) correct(o opening, read Read) opening {
	s.undoMissed(o.grant)
	o.replaces, o.missed = uuid.Nil, uuid.Nil
	if earlier := s.Latest(read.Plate); inside(earlier) {
		if o.replaces = earlier.ID; o.passed || !o.watched {
			o.missed = s.endMissed(earlier.ID, read.Plate)
		}
	}
	s.recordFor(o.stay, fact.Corrected{}, fact.Personal{Plate: read.Plate})
	o.plate, o.read.Confidence = read.Plate, read.Confidence
	s.changeGrants(func(_ int, g *grant) {
		if g.serial == o.serial {
			g.claim, g.plate = o.claim, o.plate
		}
	})
	if s.Car.Serial == o.serial {
		s.Car.Plate, s.Car.Read = read.Plate, read
		s.noteBooking()
	}
	return o
}
