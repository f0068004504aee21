// Package events defines what the cloud tells other systems. Their programs read these, so a field never changes.
package events

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Type names a kind of event.
type Type string

const (
	Entered Type = "entered"
	Paid    Type = "paid"
	Exited  Type = "exited"
	Alarm   Type = "alarm"
	// Booked and BookingCancelled are about bookings of bays.
	Booked           Type = "booked"
	BookingCancelled Type = "booking_cancelled"
)

// Event is the body of a webhook.
type Event struct {
	// ID is the same each time the event is sent.
	ID        uuid.UUID `json:"id"`
	Type      Type      `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

type Data struct {
	Lot  string `json:"lot,omitempty"`
	Gate string `json:"gate,omitempty"`
	Lane string `json:"lane,omitempty"`
	// Stay is as it stood just after the event.
	Stay    *stay.Summary `json:"stay,omitempty"`
	Booking *Booking      `json:"booking,omitempty"`
	Payment *Payment      `json:"payment,omitempty"`
	Alarm   *AlarmChange  `json:"alarm,omitempty"`
}

type Payment struct {
	Reference string         `json:"reference"`
	Method    fact.Method    `json:"method"`
	Amount    money.Amount   `json:"amount"`
	Currency  money.Currency `json:"currency"`
}

type AlarmChange struct {
	alarm.Alarm
	// Raised is false when the alarm has cleared.
	Raised bool `json:"raised"`
}

// OfFact returns the event for a fact, if there is one, given the stay that includes it.
func OfFact(lot string, f fact.Fact, s stay.Stay) (Event, bool) {
	event := Event{ID: f.ID, Timestamp: f.At, Data: Data{Lot: lot, Gate: f.Gate, Stay: new(s.Summary(f.At))}}
	switch body := f.Body.(type) {
	case fact.Entered:
		event.Type, event.Data.Lane = Entered, body.Lane
	case fact.Paid:
		if body.Method == fact.PayCode {
			break // Its sale was told of, if there was one.
		}
		event.Type, event.Data.Payment = Paid, &Payment{body.Reference, body.Method, body.Amount, body.Currency}
	case fact.Exited:
		event.Type, event.Data.Lane = Exited, body.Lane
	}
	return event, event.Type != ""
}

func OfAlarm(id uuid.UUID, at time.Time, lot, gate string, a alarm.Alarm, raised bool) Event {
	return Event{ID: id, Type: Alarm, Timestamp: at.UTC(), Data: Data{Lot: lot, Gate: gate, Alarm: &AlarmChange{a, raised}}}
}

// Subject is what the event is about. Events of one subject reach a webhook in order.
func (e Event) Subject() string {
	if a := e.Data.Alarm; a != nil {
		return "alarm/" + e.Data.Gate + "/" + string(a.Code) + "/" + a.Subject
	}
	if b := e.Data.Booking; b != nil {
		return b.ID.String()
	}
	return e.Data.Stay.ID.String()
}

// Filter says which events a webhook wants. An empty list lets all through.
type Filter struct {
	Events []Type   `json:"events,omitempty" enum:"entered,paid,exited,booked,booking_cancelled,alarm" maxItems:"16" doc:"All, if left out"`
	Lots   []string `json:"lots,omitempty" maxItems:"1000" doc:"All, if left out. The cloud's own alarms belong to no lot"`
}

func (f Filter) Wants(e Event) bool {
	return (len(f.Events) == 0 || slices.Contains(f.Events, e.Type)) && (len(f.Lots) == 0 || slices.Contains(f.Lots, e.Data.Lot))
}

// ProviderNotice tells a provider that its order was paid.
type ProviderNotice struct {
	// ID is the payment system's id for the payment.
	ID           string         `json:"id"`
	Order        string         `json:"order"`
	TheirOrder   string         `json:"provider_order"`
	Lot          string         `json:"lot"`
	ProviderStay string         `json:"provider_stay"`
	Amount       money.Amount   `json:"amount"`
	Currency     money.Currency `json:"currency"`
	PaidAt       time.Time      `json:"paid_at"`
}
