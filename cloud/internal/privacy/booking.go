package privacy

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// PersonalBooking has no id, order or payment's id, which lead to the driver's page, and so to the booking's other plates.
type PersonalBooking struct {
	SlotName    string         `json:"slot_name,omitempty"`
	ZoneName    string         `json:"zone_name"`
	Start       time.Time      `json:"start"`
	End         time.Time      `json:"end"`
	Bays        []bays.Booked  `json:"bays" doc:"Those of other cars have no plate"`
	State       bays.State     `json:"state" enum:"held,lapsed,confirmed,too_late,cancelled"`
	MadeAt      time.Time      `json:"made_at"`
	ConfirmedAt time.Time      `json:"confirmed_at,omitzero" required:"false"`
	CancelledAt time.Time      `json:"cancelled_at,omitzero" required:"false"`
	Amount      money.Amount   `json:"amount" doc:"Its price, in minor units"`
	Currency    money.Currency `json:"currency"`
	Paid        money.Amount   `json:"paid" doc:"Before refunds"`
	Refunded    money.Amount   `json:"refunded"`
}

// ShowBooking leaves out a booking's other plates.
func ShowBooking(b bays.Booking, p plate.Plate) PersonalBooking {
	shown := PersonalBooking{
		SlotName: b.SlotName, ZoneName: b.ZoneName, Start: b.Start, End: b.End, Bays: slices.Clone(b.Bays), State: b.State,
		MadeAt: b.MadeAt, ConfirmedAt: b.ConfirmedAt, CancelledAt: b.CancelledAt, Amount: b.Amount, Currency: b.Currency, Paid: b.Paid, Refunded: b.Refunded,
	}
	for i, bay := range shown.Bays {
		if bay.Plate != p {
			shown.Bays[i].Plate = ""
		}
	}
	return shown
}
