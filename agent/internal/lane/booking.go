package lane

import (
	"slices"

	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// baysNow returns a plate's bookings, but for those that are long over.
func (s *step) baysNow(p plate.Plate) pass.Bays {
	if p == "" {
		return nil
	}
	return s.Bays(p, s.Now.Add(-verdict.MentionWithin))
}

// noteBooking is for a car that has no open stay, or is about to begin one.
func (s *step) noteBooking() { s.Car.Booking = verdict.BookingOf(s.baysNow(s.Car.Plate), s.Now, s.Now) }

func (c Car) booked() bool { return c.Booking.Standing == verdict.PassGood }

// OnBooking reports whether it is a booking, and not a pass, that the car has to thank at an exit.
func (c Car) OnBooking() bool { return (c.booked() || c.Booking.Used) && c.Pass != verdict.PassGood }

// hasRoom reports whether a full lot still has a place for the car. One look-alike away from a booked car that has yet to come,
// it is let in under the plate that was read: a stranger then pays the tariff, and the booked car is known by its exit.
func (s *step) hasRoom() bool {
	return s.Car.Pass == verdict.PassGood || s.Car.booked() || !s.Car.named && slices.ContainsFunc(match.Twins(s.Car.Plate), func(twin plate.Plate) bool {
		return s.baysNow(twin).Holds(s.Now) && !inside(s.Latest(twin))
	})
}
