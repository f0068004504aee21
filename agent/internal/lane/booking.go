package lane

import (
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// BookedTwin is a booked car that has yet to come, and whose plate is one look-alike away from a read. It is only ever a hint.
type BookedTwin struct {
	Plate   plate.Plate
	Booking verdict.Booking
}

// baysNow returns a plate's bookings, but for those that are long over.
func (s *step) baysNow(p plate.Plate) pass.Bays {
	if p == "" {
		return nil
	}
	return s.Bays(p, s.Now.Add(-verdict.MentionWithin))
}

// noteBooking is for a car that has no open stay, or is about to begin one.
func (s *step) noteBooking() {
	s.Car.Booking, s.Car.Twin = verdict.BookingOf(s.baysNow(s.Car.Plate), s.Now, s.Now), BookedTwin{}
	if s.Direction != config.Entry || s.Car.booked() || s.Car.named {
		return
	}
	for _, twin := range match.Twins(s.Car.Plate) {
		if b := verdict.BookingOf(s.baysNow(twin), s.Now, s.Now); b.Standing == verdict.PassGood && !inside(s.Latest(twin)) {
			s.Car.Twin = BookedTwin{twin, b}
			return
		}
	}
}

func (c Car) booked() bool { return c.Booking.Standing == verdict.PassGood }

// OnBooking reports whether it is a booking, and not a pass, that the car has to thank at an exit.
func (c Car) OnBooking() bool { return (c.booked() || c.Booking.Used) && c.Pass != verdict.PassGood }

// hasRoom reports whether a full lot still has a place for the car. One with a Twin is let in under the plate that was read:
// a stranger then pays the tariff, and the booked car is known by its exit.
func (c Car) hasRoom() bool { return c.Pass == verdict.PassGood || c.booked() || c.Twin.Plate != "" }
