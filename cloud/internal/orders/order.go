// Package orders holds the pure rules of paying: what an order is for, and what a notice does to it.
package orders

import (
	"crypto/rand"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Hold is how long an order keeps its amount.
const Hold = 15 * time.Minute

var ErrNothingDue = errors.New("the stay owes nothing now")

// Order is a quote, held while the driver pays.
type Order struct {
	// ID is 26 letters and digits, which every payment system accepts.
	ID        string         `json:"id"`
	Lot       string         `json:"lot"`
	Stay      uuid.UUID      `json:"stay,omitzero" doc:"Absent for a booking's order"`
	Booking   uuid.UUID      `json:"booking,omitzero"`
	Amount    money.Amount   `json:"amount" doc:"In minor units"`
	Currency  money.Currency `json:"currency"`
	ExpiresAt time.Time      `json:"expires_at"`
	PaidBy    string         `json:"paid_by,omitempty" doc:"The id of the notice that paid it"`
	// PaidBefore is what the stay had paid when the order was made.
	PaidBefore money.Amount `json:"-"`
	// Reference is set for a pay code's order, and is that of its payment.
	Reference string `json:"-"`
	// Provider is set at a provider's lot, and TheirOrder once the provider has made its own order.
	Provider   string `json:"provider,omitempty"`
	TheirOrder string `json:"provider_order,omitempty"`
}

// Made is when the order was made, unless its hold has been cut short since.
func (o Order) Made() time.Time { return o.ExpiresAt.Add(-Hold) }

// Draft reports whether the order still lacks the provider's. Nobody has been given it, and it cannot be paid.
func (o Order) Draft() bool { return o.Provider != "" && o.TheirOrder == "" }

// For returns the order to pay a quote with: last, which may be nil, while that still holds, or else a new one.
func For(lot string, s stay.Stay, quote tariff.Quote, last *Order, now time.Time) (Order, error) {
	if quote.Amount <= 0 {
		return Order{}, ErrNothingDue
	}
	// A fee that has risen is held for the driver who was given the order, but nobody was given a draft.
	if last != nil && last.Reference == "" && last.Open(s, now) && (last.Amount == quote.Amount || last.Amount < quote.Amount && !last.Draft()) {
		return *last, nil
	}
	return Order{
		ID: rand.Text(), Lot: lot, Stay: s.ID, Amount: quote.Amount, Currency: quote.Currency,
		ExpiresAt: now.Add(Hold).UTC().Truncate(time.Second), PaidBefore: s.Paid, Provider: s.Provider,
	}, nil
}

// LeavingFrom is when the time for leaving starts, for a payment that is learnt of at now. A slow notice costs a car
// that is inside none of that time. One that has gone needs no more, and an old order must not lift its later debt.
func (o Order) LeavingFrom(s stay.Stay, now time.Time) time.Time {
	if s.Exit != nil && o.ExpiresAt.Before(now) {
		return o.ExpiresAt
	}
	return now
}

// Open reports whether the order still holds: it has not run out, and nothing has been paid since it was made.
func (o Order) Open(s stay.Stay, now time.Time) bool {
	return o.PaidBy == "" && o.PaidBefore == s.Paid && now.Before(o.ExpiresAt)
}
