package events

import (
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Booking has no plates, so an event that is still owed needs no erasing.
type Booking struct {
	ID       uuid.UUID      `json:"id"`
	Slot     uuid.UUID      `json:"slot"`
	Zone     string         `json:"zone"`
	Start    time.Time      `json:"start"`
	End      time.Time      `json:"end"`
	Bays     []string       `json:"bays"`
	Amount   money.Amount   `json:"amount"`
	Currency money.Currency `json:"currency"`
}

// OfBooking returns the event for a booking that has just been confirmed, or cancelled after that.
func OfBooking(at time.Time, b bays.Booking) Event {
	event := Event{Type: Booked, Timestamp: at.UTC(), Data: Data{
		Lot: b.Lot, Booking: &Booking{b.ID, b.Slot, b.Zone, b.Start, b.End, b.Names(), b.Amount, b.Currency},
	}}
	if b.State == bays.Cancelled {
		event.Type = BookingCancelled
	} else if b.Payment != "" {
		event.Data.Payment = &Payment{orders.Notice{ID: b.Payment}.Reference(), fact.Online, b.Paid, b.Currency}
	}
	// A restored ledger tells of it again under the same id.
	event.ID = uuid.NewSHA1(b.ID, []byte(event.Type))
	return event
}
