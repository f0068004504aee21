package lane

import (
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// silentAfter is how many cars in a row may miss the safety loop before it counts as broken.
const silentAfter = 3

// crossing is a car's time on the safety loop: the present one, or else the last.
type crossing struct {
	// ours is false where the car belongs to the opposite lane, or was there before the loop was first heard from.
	ours     bool
	wrongWay bool
	// armingHeld says that the arming loop has been occupied throughout.
	armingHeld bool
	// granted says that a car had been let through when it began.
	granted bool
	ended   time.Duration
	// missed counts the cars in a row that were let through and never came.
	missed int
}

func (s *step) safetyChanged(was Loop) {
	switch {
	case s.Safety == Occupied:
		s.crossing = crossing{
			ours: was == Clear && s.ownsCrossing(), armingHeld: s.Arming == Occupied, granted: len(s.grants) > 0, ended: longAgo,
			wrongWay: s.Arming == Clear && s.Uptime-s.approach.cleared >= backOutAfter && len(s.grants) == 0,
		}
	case s.Safety == Clear && was == Occupied:
		s.crossing.ended = s.Uptime
		s.crossed()
	}
}

// ownsCrossing gives a car under a shared arm to the lane that is in use or, if neither is, to the entry.
func (s *step) ownsCrossing() bool {
	return s.Opposite == nil || !s.yields() && (s.Uptime < s.engagedUntil || s.Direction == config.Entry)
}

func (s *step) crossed() {
	switch {
	case len(s.grants) == 0:
		s.crossedUnasked()
	case !s.crossing.granted && (s.Arming != Clear || !s.grants[0].armed):
		// The car that was let through meanwhile is still to come.
		s.crossedUnasked()
		s.lowered()
	case s.crossing.armingHeld && len(s.grants) == 1 && !s.Car.Waiting():
		s.changeGrants(func(_ int, g *grant) { g.retreated, g.armed, g.away, g.at = true, true, false, s.Uptime })
		s.approach.leaving = false
	default:
		// A car that follows closely goes through on the first one's pulse, and needs none of its own.
		if !s.grants[0].pulsed {
			s.setArm(s.grants[0].serial, Lifted)
		}
		s.confirm(s.grants[0])
		s.lowered()
	}
}

// lowered is what a car's passing means for those behind it.
func (s *step) lowered() {
	s.approach.leaving = s.approach.leaving && len(s.grants) > 0
	s.Car.queued = s.Car.queued && len(s.grants) > 0
	s.changeGrants(func(_ int, g *grant) {
		if g.shadowed = true; g.pulsed && !s.staysUp() {
			g.pulsed, g.spent, g.at = false, true, s.Uptime
		}
	})
}

func (s *step) crossedUnasked() {
	waiting := s.Car.Waiting() && !s.crossing.wrongWay
	switch {
	case !s.crossing.ours:
	case waiting && s.crossing.armingHeld:
		// It only nosed forward, unless the next read shows that another car has taken its place.
		s.Car.nosed = true
	case waiting && (s.Arming != Occupied || s.Car.forced):
		s.tailgated()
	default:
		s.noteTailgate()
		s.recordFor(uuid.Nil, fact.Crossed{Lane: s.ID, WrongWay: s.crossing.wrongWay, Held: s.HeldUp}, fact.Personal{})
	}
}

// tailgated records that the waiting car has gone through.
func (s *step) tailgated() {
	s.noteTailgate()
	s.record(fact.Crossed{Lane: s.ID, Held: s.HeldUp}, "")
	s.depart()
}

func (s *step) noteTailgate() {
	s.Troubles.SparePulse, s.Troubles.Tailgate = false, !s.Fire && !s.HeldUp
}
