package fact

import (
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
)

const KindBooked Kind = "booked"

// soon is far longer than a gate takes to catch up with the feed.
const soon = time.Hour

// Booked gives the whole state of the pass for one bay of a booking. Its plate is in the fact's Personal.
type Booked struct {
	pass.BayTerms
	// Sale is absent from a withdrawal.
	Sale *Sale `json:"sale,omitempty"`
}

// Sale is the whole booking that a pass is part of. Gates only keep it, to hand back to a cloud that has been restored.
type Sale struct {
	// Zone is the zone's id.
	Zone     string         `json:"zone"`
	SlotName string         `json:"slot_name,omitempty"`
	Bays     []SoldBay      `json:"bays"`
	Currency money.Currency `json:"currency"`
	Tax      money.Amount   `json:"tax,omitempty"`
	// The rest is absent if it cost nothing.
	Order    string       `json:"order,omitempty"`
	Notice   string       `json:"notice,omitempty"`
	Paid     money.Amount `json:"paid,omitempty"`
	Checkout string       `json:"checkout,omitempty"`
}

type SoldBay struct {
	Row    string       `json:"row"`
	Number int          `json:"number"`
	Kind   string       `json:"kind"`
	Price  money.Amount `json:"price"`
}

// With returns the pass that the body and its fact's Personal describe.
func (b Booked) With(who Personal) pass.Bay { return pass.Bay{BayTerms: b.BayTerms, Plate: who.Plate} }

// imminent reports whether the pass is good at an instant, or soon will be. Nobody waits for a withdrawal.
func (b Booked) imminent(at time.Time) bool {
	return b.Withdrawn.IsZero() && at.Before(b.Until) && b.Good().From.Sub(at) <= soon
}

func (Booked) Kind() Kind { return KindBooked }

func (b Booked) check(Header) error { return b.Check() }
