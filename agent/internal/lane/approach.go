package lane

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// approach is what the arming loop has shown.
type approach struct {
	occupied, cleared time.Duration
	// held lasts until the loop is seen clear, even if it is not heard from meanwhile.
	held bool
	// leaving says that the arm has been lifted for a car that has not yet moved on.
	leaving bool
	// expected counts the cars let through, with no safety loop to follow them, that are still to drive off the loop.
	expected int
	// explained says that the car on it is one of those, or has come the wrong way.
	explained bool
	// inherited says that the loop was already occupied when it was first heard from.
	inherited bool
	// foreign says that it was occupied while the opposite lane had the arm.
	foreign bool
}

func (s *step) armingChanged(was Loop) {
	switch {
	case s.Arming == Occupied && !s.approach.held:
		s.armingOccupied(was == NoLoop)
	case s.Arming == Clear && s.approach.held:
		s.armingCleared(was == Occupied)
	}
}

func (s *step) armingOccupied(inherited bool) {
	a := &s.approach
	if s.Uptime-max(a.cleared, s.barrier.pulsed) >= moveUp {
		a.expected, a.leaving = 0, false
	}
	// A car that was read and did not come must not keep this one behind it.
	if !inherited && s.Car.Waiting() && s.Uptime-s.Car.lastSeen >= moveUp {
		s.depart()
	}
	wrongWay := s.crossing.wrongWay && (s.Safety == Occupied || s.Uptime-s.crossing.ended < backOutAfter)
	a.occupied, a.held, a.inherited, a.foreign = s.Uptime, true, inherited, s.yields()
	a.explained = a.expected > 0 || wrongWay && !a.foreign
}

// armingCleared is told whether the change was seen, and did not happen while the board was away.
func (s *step) armingCleared(seen bool) {
	switch {
	case !s.Car.Waiting():
	case s.Car.queued:
		s.Car.queued, s.Car.lastSeen = false, s.Uptime
	case s.Safety == Occupied && len(s.grants) == 0:
		s.Car.forced = true
	default:
		s.backOut()
	}
	s.approach = approach{cleared: s.Uptime, expected: max(s.approach.expected-1, 0)}
	s.crossing.armingHeld = false
	s.changeOpenings(func(o *opening) { o.gone = true })
	if seen && s.Safety == Clear {
		s.changeGrants(func(place int, g *grant) {
			if place == 0 && g.armed {
				g.away, g.left = true, s.Uptime
			}
		})
	}
}

func (s *step) backOut() {
	if s.Car.Verdict == verdict.Unpaid {
		s.record(fact.BackedOut{Lane: s.ID}, "")
	}
	s.depart()
}

// watchApproach gives its turn to a car that was read behind another, and notices one that was not read at all.
func (s *step) watchApproach() {
	if s.yields() || s.Pulse || s.Car.Waiting() {
		return
	}
	a := s.approach
	unknown := s.Arming == Occupied && s.Uptime-s.accountedUntil() >= readWithin
	if s.Behind.Plate != "" && !a.leaving && s.Uptime-max(a.cleared, s.crossing.ended, s.oppositeUntil()) >= moveUp {
		s.Behind = Read{}
	}
	movedUp := !a.leaving && (s.Arming == Occupied || s.Arming == NoLoop && s.Opposite != nil)
	if next := s.Behind; next.Plate != "" && (movedUp || unknown) {
		s.Behind = Read{}
		next.apply(s)
	} else if unknown {
		s.arrive(Read{})
		// After an opening that nothing was seen to use, it may be that same car, or a loop that has stuck.
		s.Car.Verdict, s.Car.arrived, s.Car.doubtful, s.Car.queued = verdict.Unread, s.Uptime-readWithin, a.inherited || a.leaving, false
	}
}

// accountedUntil is how long what is on the loop can be taken for a car that the lane has already dealt with.
func (s *step) accountedUntil() time.Duration {
	a := s.approach
	if len(s.grants) > 0 {
		switch first := s.grants[0]; {
		case first.retreated, first.away:
			return max(a.occupied, first.at) + dawdle
		case first.armed:
			return s.Uptime
		default:
			return max(a.occupied, first.at+s.wiring.PassWithin)
		}
	}
	switch {
	case a.leaving && (s.Car.Arm == Failed || s.Car.Arm == Unsure):
		return s.Uptime
	case a.explained, s.Safety == Occupied:
		return max(a.occupied, s.barrier.pulsed, s.oppositeUntil()) + s.wiring.PassWithin
	}
	return max(a.occupied, s.crossing.ended, s.oppositeUntil())
}
