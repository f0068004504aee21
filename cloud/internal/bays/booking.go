package bays

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// Pick is a bay that a buyer wants, and the car that it is for, both as typed.
type Pick struct {
	Bay   string `json:"bay" doc:"Its name, such as B7"`
	Plate string `json:"plate"`
}

// Booked is one bay of a booking.
type Booked struct {
	Bay    string       `json:"bay" doc:"Its name, such as B7"`
	Row    string       `json:"row"`
	Number int          `json:"number"`
	Kind   Kind         `json:"kind" enum:"standard,accessible,charging,large"`
	Price  money.Amount `json:"price"`
	Plate  plate.Plate  `json:"plate" doc:"Empty once it has been erased"`
}

// State is where a booking stands.
type State string

const (
	// Held is a booking that waits for its payment.
	Held State = "held"
	// Lapsed is one whose hold has run out or been given up. A payment may still confirm it.
	Lapsed    State = "lapsed"
	Confirmed State = "confirmed"
	// TooLate is one that was paid when its bays were gone. The payment is refunded.
	TooLate   State = "too_late"
	Cancelled State = "cancelled"
)

// Booking is a buyer's claim to bays of one slot, from its hold onwards.
type Booking struct {
	ID        uuid.UUID      `json:"id"`
	Lot       string         `json:"lot"`
	Slot      uuid.UUID      `json:"slot"`
	SlotName  string         `json:"slot_name,omitempty"`
	Zone      string         `json:"zone"`
	ZoneName  string         `json:"zone_name"`
	Start     time.Time      `json:"start"`
	End       time.Time      `json:"end"`
	Bays      []Booked       `json:"bays"`
	State     State          `json:"state" enum:"held,lapsed,confirmed,too_late,cancelled"`
	MadeAt    time.Time      `json:"made_at"`
	HeldUntil time.Time      `json:"held_until"`
	Order     string         `json:"order,omitempty" doc:"What a notice pays. A booking that costs nothing has none"`
	Amount    money.Amount   `json:"amount" doc:"Its price, in minor units"`
	Currency  money.Currency `json:"currency"`
	Tax       money.Amount   `json:"tax,omitempty" doc:"The tax in amount, once it is confirmed"`
	Payment   string         `json:"payment,omitempty" doc:"The id of the notice that paid it"`
	Paid      money.Amount   `json:"paid" doc:"Before refunds"`
	Refunding money.Amount   `json:"refunding" doc:"In refunds that are pending"`
	Refunded  money.Amount   `json:"refunded"`

	ConfirmedAt time.Time `json:"confirmed_at,omitzero" required:"false"`
	CancelledAt time.Time `json:"cancelled_at,omitzero" required:"false"`
	CancelledBy string    `json:"cancelled_by,omitempty" doc:"The account or token that cancelled it"`
}

// Names are those of the booking's bays.
func (b Booking) Names() []string {
	names := make([]string, len(b.Bays))
	for i, bay := range b.Bays {
		names[i] = bay.Bay
	}
	return names
}

// Passes are what the gates are told of a confirmed booking.
func (b Booking) Passes() []pass.Bay {
	passes := make([]pass.Bay, len(b.Bays))
	for i, bay := range b.Bays {
		terms := pass.BayTerms{Slot: b.Slot, Zone: b.ZoneName, Name: bay.Bay, Span: pass.Span{From: b.Start, Until: b.End}}
		passes[i] = pass.Bay{BayTerms: terms, Plate: bay.Plate}
	}
	return passes
}

// At returns a stored booking as it stands at a moment. Nothing is written when a hold runs out.
func (b Booking) At(now time.Time) Booking {
	if b.State == Held && !now.Before(b.HeldUntil) {
		b.State = Lapsed
	}
	return b
}

// CheckOnSale refuses a slot whose sales are over.
func (s Slot) CheckOnSale(limits Limits, now time.Time) error {
	if state := s.State(limits, now); state != SlotOnSale {
		return Refuse(SalesClosed, "the slot is no longer on sale: it is %s", state)
	}
	return nil
}

// Book returns the booking that a buyer's picks would make, if the bays are free. No hold outlasts the slot's start.
func (s Slot) Book(id uuid.UUID, picks []Pick, limits Limits, now time.Time) (Booking, error) {
	b := Booking{
		ID: id, Lot: s.Lot, Slot: s.ID, SlotName: s.Name, Zone: s.Zone, ZoneName: s.ZoneName, Start: s.Start, End: s.End, Currency: s.Currency,
		State: Held, MadeAt: now.UTC(), HeldUntil: now.Add(min(limits.Hold, s.Start.Sub(now))).UTC(),
	}
	switch err := s.CheckOnSale(limits, now); {
	case err != nil:
		return b, err
	case len(picks) == 0:
		return b, Refuse(NoBays, "pick at least one bay")
	case len(picks) > limits.Bays:
		return b, Refuse(TooManyBays, "a booking has at most %d bays", limits.Bays)
	}
	for _, pick := range picks {
		booked, err := s.pick(pick, b.Bays)
		if err != nil {
			return b, err
		}
		b.Bays, b.Amount = append(b.Bays, booked), b.Amount+booked.Price
	}
	if b.Amount > 0 {
		b.Order = rand.Text()
	}
	return b, nil
}

func (s Slot) pick(pick Pick, earlier []Booked) (Booked, error) {
	bay, drawn := s.Layout.Bay(Fold(pick.Bay))
	if !drawn || !s.Sells(bay) {
		return Booked{}, refuseBay(NotForSale, pick.Bay, "the slot does not sell it")
	}
	car, err := plate.Parse(pick.Plate)
	switch {
	case slices.ContainsFunc(earlier, func(b Booked) bool { return b.Bay == bay.Name }):
		return Booked{}, refuseBay(BayTwice, bay.Name, "it is picked twice")
	case err != nil:
		return Booked{}, refuseBay(BadPlate, bay.Name, err.Error())
	case car.CodeDigits() != "":
		return Booked{}, refuseBay(BadPlate, bay.Name, "that is a stay code, and not a plate")
	case slices.ContainsFunc(earlier, func(b Booked) bool { return b.Plate == car }):
		return Booked{}, refuseBay(PlateTwice, bay.Name, "its plate is also given for another bay")
	}
	return Booked{bay.Name, bay.Label, bay.Number, bay.Kind, s.Prices[bay.Kind], car}, nil
}

// Honours reports whether the slot would still give a booking its bays for a payment, if nobody else has them.
// A hold that stands keeps even a bay that has been withdrawn. One that has lapsed may have had a plate erased.
func (s Slot) Honours(b Booking, now time.Time) bool {
	switch {
	case !s.CancelledAt.IsZero(), !now.Before(s.End), !s.Start.Equal(b.Start), !s.End.Equal(b.End):
		return false
	case b.State != Lapsed:
		return b.State == Held
	}
	return !slices.ContainsFunc(b.Bays, func(booked Booked) bool {
		bay, _ := s.Layout.Bay(booked.Bay)
		return bay.Kind != booked.Kind || !s.Sells(bay) || booked.Plate == ""
	})
}
