package fact

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/pass"
)

const KindBooked Kind = "booked"

// soon is far longer than a gate takes to catch up with the feed.
const soon = time.Hour

// Booked gives the whole state of the pass for one bay of a booking. Its plate is in the fact's Personal.
type Booked struct{ pass.BayTerms }

// With returns the pass that the body and its fact's Personal describe.
func (b Booked) With(who Personal) pass.Bay { return pass.Bay{BayTerms: b.BayTerms, Plate: who.Plate} }

// imminent reports whether the pass is good at an instant, or soon will be. Nobody waits for a withdrawal.
func (b Booked) imminent(at time.Time) bool {
	return b.Withdrawn.IsZero() && at.Before(b.Until) && b.Good().From.Sub(at) <= soon
}

func (Booked) Kind() Kind { return KindBooked }

func (b Booked) check(Header) error { return b.Check() }
