package lane

import (
	"slices"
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
	ended      time.Duration
	// missed counts the cars in a row that were let through and never came.
	missed int
}

func (s *step) safetyChanged(was Loop) {
	switch {
	case s.Safety == Occupied:
		s.crossing = crossing{
			ours: was == Clear && s.ownsCrossing(), armingHeld: s.Arming == Occupied, ended: longAgo,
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
	// A car that follows closely goes through on the first one's pulse, and needs none of its own.
	if len(s.grants) > 0 {
		if s.crossing.armingHeld && len(s.grants) == 1 && !s.Car.Waiting() {
			s.grants = slices.Clone(s.grants)
			s.grants[0].retreated, s.grants[0].at = true, s.Uptime
			return
		}
		if !s.grants[0].pulsed {
			s.setArm(s.grants[0].serial, Lifted)
		}
		s.confirm(s.grants[0])
		return
	}
	// A car that only nosed forward, and is back on the arming loop, has not passed.
	if !s.crossing.ours || s.crossing.armingHeld && s.Car.Waiting() {
		return
	}
	s.Troubles.SparePulse, s.Troubles.Tailgate = false, !s.Fire
	crossed := fact.Crossed{Lane: s.ID, WrongWay: s.crossing.wrongWay}
	if s.Car.Waiting() && !crossed.WrongWay {
		s.record(crossed, "")
		s.depart()
		return
	}
	s.recordFor(uuid.Nil, crossed, fact.Personal{})
}
