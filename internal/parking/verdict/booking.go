package verdict

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/pass"
)

// MentionWithin is how near a booking must be, ahead or behind, for a driver to be told of it.
const MentionWithin = 12 * time.Hour

// PassCancelled is a booking that was withdrawn.
const PassCancelled Standing = "cancelled"

// Booking is the one of a car's bookings that matters at a lane. It is zero for a car with none.
type Booking struct {
	// Standing is PassGood, PassUpcoming, PassEnded or PassCancelled.
	Standing  Standing
	Zone, Bay string
	// From allows for coming early.
	From, Until time.Time
	// Used says that it covers some of the car's stay so far.
	Used bool
}

// BookingOf chooses for a car that has been inside since some time, which at an entry is now. It takes one that is
// good, or else the last that the stay has used, the next to come, or the last that the car came too late for.
func BookingOf(bays pass.Bays, since, now time.Time) (chosen Booking) {
	best := 0
	for _, b := range bays {
		next := Booking{Zone: b.Zone, Bay: b.Name, From: b.Good().From, Until: b.Until, Used: b.Touches(since, now)}
		rank := 1
		switch {
		case b.Holds(now):
			next.Standing = PassGood
			return next
		case !b.Withdrawn.IsZero():
			next.Standing = PassCancelled
		case now.Before(next.From):
			next.Standing, rank = PassUpcoming, 2
		default:
			next.Standing = PassEnded
		}
		if next.Used {
			rank = 3
		} else if next.From.Sub(now) > MentionWithin || now.Sub(next.Until) > MentionWithin {
			continue
		}
		if rank > best || rank == best && next.Standing != PassUpcoming {
			chosen, best = next, rank
		}
	}
	return chosen
}
