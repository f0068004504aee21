package lane

import (
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/match"
)

// clearAway is how long a car takes to leave the opposite camera's view once the loops have cleared.
const clearAway = 5 * time.Second

// yields reports whether the opposite lane has the arm that the two share. The first to see a car takes it.
func (s *step) yields() bool { return s.Uptime < s.oppositeUntil() }

func (s *step) oppositeUntil() time.Duration {
	if s.Opposite == nil {
		return longAgo
	}
	return s.Opposite.engagedUntil
}

func (s *step) noteEngagement() {
	if s.Opposite == nil {
		return
	}
	switch {
	case s.Pulse && !s.watched():
		s.engagedUntil = s.Uptime + moveUp
	case s.Pulse, !s.yields() && (len(s.grants) > 0 || s.claimsByLoop() || s.Safety == Occupied && s.crossing.ours):
		s.engagedUntil = max(s.engagedUntil, s.Uptime+clearAway)
	}
}

// claimsByLoop lets an entry's claim lapse, since a car that cannot enter, or a stuck loop, must not shut others in.
func (s *step) claimsByLoop() bool {
	since := max(s.approach.occupied, s.oppositeUntil(), s.barrier.pulsed)
	return s.Arming == Occupied && (s.Direction == config.Exit || s.Uptime-since < s.wiring.PassWithin)
}

// readOfOpposite takes a read that this lane may not act on now: the back of a car
// that is driving away from the opposite lane, or a car that must wait for its turn.
func (s *step) readOfOpposite(read Read) bool {
	if s.Opposite == nil {
		return false
	}
	_, justThrough := s.openingOf(s.Opposite, read)
	theirs := s.Opposite.Car
	alike := match.SameCar(read.Plate, theirs.Plate) || match.SameCar(read.Plate, theirs.Read.Plate)
	if !s.yields() {
		stillLeaving := s.Arming == Occupied && s.approach.foreign
		return justThrough && (s.Arming != Occupied || stillLeaving) || stillLeaving && alike && theirs.Arm == Lifted && !s.isInside(read)
	}
	if read.Plate != "" && !justThrough && (!alike || read.Plate != theirs.Plate && s.isInside(read)) {
		s.Behind = read
	}
	return true
}

// isInside reports whether a read at an exit is exactly that of a car in the lot.
func (s *step) isInside(read Read) bool {
	return s.Direction == config.Exit && inside(s.Latest(read.Plate))
}
