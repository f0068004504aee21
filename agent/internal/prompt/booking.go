package prompt

import (
	"fmt"
	"time"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// withBooking adds what a driver needs to know of their booking. The bay takes the place of the welcome, which a sign of two lines shows.
func withBooking(p Prompt, s lane.State, zone *time.Location, w words) Prompt {
	car, b := s.Car, s.Car.Booking
	clock := func(t time.Time) string { return t.In(zone).Format("15:04") }
	entry := s.Direction == config.Entry
	switch {
	case b.Standing == "", entry && !car.Verdict.Opens() && car.Verdict != verdict.Full:
	case entry && b.Standing == verdict.PassGood:
		if p.Note = b.Zone; p.Signal == Go {
			p.Status = fmt.Sprintf(w.bay, b.Bay)
		}
	case entry && b.Standing == verdict.PassUpcoming:
		p.Note = fmt.Sprintf(w.bayFrom, b.Bay, clock(b.From))
	case car.Pass == verdict.PassGood:
	case !entry && car.Due == 0:
		if car.OnBooking() {
			p.Note = w.booked
		}
	case b.Standing == verdict.PassCancelled:
		p.Note = w.bookingCancelled
	case b.Standing == verdict.PassEnded:
		p.Note = fmt.Sprintf(w.bookingEnded, clock(b.Until))
	case b.Standing == verdict.PassGood:
		p.Note = fmt.Sprintf(w.bookingFrom, clock(b.From))
	}
	return p
}
