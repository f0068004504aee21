package lane

import (
	"time"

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
	case s.Pulse, !s.yields() && (len(s.grants) > 0 || s.Arming == Occupied && !s.approach.foreign || s.Safety == Occupied && s.crossing.ours):
		s.engagedUntil = max(s.engagedUntil, s.Uptime+clearAway)
	}
}

// readOfOpposite takes a read that this lane may not act on now: the back of a car
// that is driving away from the opposite lane, or a car that must wait for its turn.
func (s *step) readOfOpposite(read Read) bool {
	if s.Opposite == nil {
		return false
	}
	_, justThrough := s.openingOf(s.Opposite, read)
	if !s.yields() {
		return justThrough && (s.Arming != Occupied || s.approach.foreign)
	}
	theirs := s.Opposite.Car
	if read.Plate != "" && !justThrough && !match.SameCar(read.Plate, theirs.Plate) && !match.SameCar(read.Plate, theirs.Read.Plate) {
		s.Behind = read
	}
	return true
}
