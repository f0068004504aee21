package fact

import (
	"bytes"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/bounds"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Pass gives the whole state of a pass. Its plates and holder are in the fact's Personal.
type Pass struct{ pass.Terms }

// With returns the pass that the body and its fact's Personal describe.
func (p Pass) With(who Personal) pass.Pass {
	return pass.Pass{Terms: p.Terms, Plates: who.Plates, Holder: who.Holder}
}

// Blocked says whether the plate in the fact's Personal may enter. Its Note is the reason.
type Blocked struct {
	Revision int64 `json:"revision"`
	// Until is when it may again: pass.Forever for good, and zero for a plate taken off the list.
	Until time.Time `json:"until,omitzero"`
}

// Revision places one state of a pass or of a blocked plate among the others.
type Revision struct {
	N    int64     `json:"n"`
	Fact uuid.UUID `json:"fact"`
}

// After reports whether r takes the place of other.
func (r Revision) After(other Revision) bool {
	return r.N > other.N || r.N == other.N && bytes.Compare(r.Fact[:], other.Fact[:]) > 0
}

// NextRevision follows the clock, so that a cloud restored from a backup outranks what its gates then hand back.
func NextRevision(last int64, now time.Time) int64 { return max(last+1, now.UnixMicro()) }

// Validated gives a stay a shop's discount. Each offer counts once for a stay, however often it is given.
type Validated struct {
	Offer string `json:"offer"`
	Name  string `json:"name"`
	// One of these three is set.
	Time    time.Duration      `json:"time_ns,omitzero"`
	Percent tariff.Thousandths `json:"percent,omitzero"`
	Amount  money.Amount       `json:"amount,omitzero"`
}

// Rights is what a pass, bookings and validations took off a stay's fee, and which of them its writer knew of.
type Rights struct {
	Covered     money.Amount `json:"covered,omitempty"`
	Discounted  money.Amount `json:"discounted,omitempty"`
	Pass        uuid.UUID    `json:"pass,omitzero"`
	Revision    int64        `json:"revision,omitempty"`
	Validations int          `json:"validations,omitempty"`
	// Bookings counts the booked bays that cover some of the stay.
	Bookings int `json:"bookings,omitempty"`
	// Retimings counts the stay's retimed facts.
	Retimings int `json:"retimings,omitempty"`
}

// ByBooking reports whether bookings, and no pass, cover the stay.
func (r Rights) ByBooking() bool { return r.Bookings > 0 && r.Pass == uuid.Nil }

// Rebilled lowers the bill of an exit, whose gate had not heard of a pass, a booking, a validation or a wrong clock.
type Rebilled struct {
	Of      uuid.UUID    `json:"of"`
	Charged money.Amount `json:"charged"`
	Waived  money.Amount `json:"waived,omitempty"`
	Rights
}

// Refunded says that some or all of a payment was given back.
type Refunded struct {
	// Reference names the refund, which counts once, and Payment is the Reference of what it gives back.
	Reference string       `json:"reference"`
	Payment   string       `json:"payment"`
	Amount    money.Amount `json:"amount"`
}

func (Pass) Kind() Kind      { return KindPass }
func (Blocked) Kind() Kind   { return KindBlocked }
func (Validated) Kind() Kind { return KindValidated }
func (Rebilled) Kind() Kind  { return KindRebilled }
func (Refunded) Kind() Kind  { return KindRefunded }

func (p Pass) check(Header) error { return p.Check() }

func (b Blocked) check(Header) error {
	if !b.Until.IsZero() && !storable(b.Until) {
		return errors.New("its until is out of range")
	}
	return nil
}

func (v Validated) check(h Header) error {
	if config.CheckID(v.Offer) != nil || v.Time < 0 || v.Time > bounds.MaxValidation || v.Percent < 0 || v.Percent > tariff.Whole {
		return errors.New("its offer is malformed")
	}
	return checkAmounts(h, v.Amount)
}

func (r Rebilled) check(h Header) error {
	return checkAmounts(h, r.Charged, r.Waived, r.Covered, r.Discounted)
}

func (r Refunded) check(h Header) error {
	if r.Reference == "" || r.Payment == "" {
		return errors.New("it has no reference")
	}
	return checkAmounts(h, r.Amount)
}

func checkAmounts(h Header, amounts ...money.Amount) error {
	for _, amount := range amounts {
		if amount < 0 || amount > money.Max {
			return errors.New("its amount is out of range")
		}
	}
	return needStay(h)
}
