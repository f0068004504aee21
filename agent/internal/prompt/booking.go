package prompt

import (
	"fmt"
	"time"
	"unicode"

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
	case b.Standing == "" && car.Pass == "" && car.Twin.Plate != "" && car.Verdict.Opens():
		p.Note = fmt.Sprintf(w.bayIfBooked, car.Twin.Booking.Bay)
	case b.Standing == "", entry && !car.Verdict.Opens() && car.Verdict != verdict.Full:
	case entry && b.Standing == verdict.PassGood:
		if p.Note = shortened(b.Zone); p.Signal == Go {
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

// noteWidth is how many letters fit on a display's fourth line. A Chinese character takes the room of two.
const noteWidth = 24

func shortened(name string) string {
	width, cut := 0, 0
	for i, r := range name {
		if width <= noteWidth-len("...") {
			cut = i
		}
		if width++; unicode.Is(unicode.Han, r) {
			width++
		}
		if width > noteWidth {
			return name[:cut] + "..."
		}
	}
	return name
}
