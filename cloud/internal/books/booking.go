package books

import (
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// OfBooking returns what moves when a booking is confirmed, refunded or cancelled.
func OfBooking(at time.Time, before, after bays.Booking) Entry {
	moved := Entry{At: at, Currency: after.Currency}
	moved.Add(bookingPosition(after), 1)
	moved.Add(bookingPosition(before), -1)
	return moved
}

// bookingPosition is where a booking's money stands. That of a cancelled one bought nothing, like an Unapplied payment.
func bookingPosition(b bays.Booking) Sums {
	kept := b.Paid - b.Refunded
	sums := Sums{Paid: kept, Refunded: b.Refunded, Overpaid: kept, Takings: map[fact.Method]money.Amount{fact.Online: b.Paid}}
	if b.State == bays.Confirmed {
		sums.Charged, sums.Overpaid, sums.Waived = b.Amount, max(kept-b.Amount, 0), max(b.Amount-kept, 0)
		sums.BaysCharged, sums.BaysSold = b.Amount, int64(len(b.Bays))
		sums.Tax = b.Tax.Share(min(kept, b.Amount), b.Amount)
	}
	return sums
}
