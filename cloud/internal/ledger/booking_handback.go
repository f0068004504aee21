package ledger

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
)

// refundInDoubt is a note on an exception. Having one keeps it from being refunded unasked.
const refundInDoubt = "It was cancelled before the ledger was restored. See whether the payment system has already refunded it."

// takeBackBooking restores the booking behind a pass that a gate has handed back to a restored ledger.
// Any one of its facts will do, and they may come in any order.
func (t *tx) takeBackBooking(lot *heldLot, at time.Time, f fact.Booked) error {
	passes, err := bayPassesWhere(t.ctx, t, `lot = $1 AND booking = $2`, lot.ID, f.Booking.String())
	if err == nil && f.Sale != nil {
		err = t.takeBackSale(lot, bays.FromSale(lot.ID, at, f), f.Sale.Checkout)
	}
	if err != nil {
		return err
	}
	b, err := bookingByID(t.ctx, t, f.Booking, t.now())
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err == nil {
		err = t.takeBackPlates(b, passes)
	}
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(passes, func(p pass.Bay) bool { return !p.Withdrawn.IsZero() }); f.Withdrawn.IsZero() && i >= 0 && b.State == bays.Confirmed {
		f.Withdrawn = passes[i].Withdrawn
	}
	if !f.Withdrawn.IsZero() {
		if err := t.takeBackCancellation(b, f.Withdrawn); err != nil {
			return err
		}
	}
	if b.State == bays.Cancelled || b.State == bays.TooLate {
		return t.setBayPasses(lot, b.ID, nil)
	}
	return nil
}

// takeBackSale does nothing to a booking that this ledger has itself seen paid.
func (t *tx) takeBackSale(lot *heldLot, sold bays.Booking, checkout string) error {
	known, err := bookingByID(t.ctx, t, sold.ID, t.now())
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if !known.ConfirmedAt.IsZero() || known.Payment != "" {
		return nil
	}
	slot, err := t.slotOrStandIn(sold)
	if err != nil {
		return err
	}
	if known.ID == uuid.Nil {
		t.storeBooking(sold)
	}
	notice, err := t.takeBackBookingsPayment(lot, sold, checkout)
	if err != nil {
		return err
	}
	if notice == "" {
		sold.Payment, sold.Paid = "", 0
	}
	for _, name := range sold.Names() {
		// Another booking may have the bay by now, which SoldTwice reports.
		t.queue(`INSERT INTO sold_bays VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, sold.Slot.String(), name, sold.ID.String())
		t.queue(`INSERT INTO restored_bays VALUES ($1, $2, $3, $4, $5, $6)`, lot.ID, sold.Zone, name, sold.ID.String(), nanos(sold.Start), nanos(sold.End))
	}
	if err := t.recordSale(lot, sold, notice); err != nil || known.State != bays.Cancelled && slot.CancelledAt.IsZero() {
		return err
	}
	return t.cancelBooking(sold.ID, known.CancelledBy, t.now())
}

func (t *tx) slotOrStandIn(b bays.Booking) (bays.Slot, error) {
	slot, err := slotByID(t.ctx, t, selectBareSlots, b.Slot)
	if !errors.Is(err, ErrNotFound) {
		return slot, err
	}
	zone, err := zoneByID(t.ctx, t, b.Lot, b.Zone)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return slot, err
	}
	slot = b.LostSlot(zone.Layout)
	return slot, t.saveSlot(slot)
}

// takeBackBookingsPayment returns the key of the notice. That is empty if there was none, or it has been refunded as unknown.
func (t *tx) takeBackBookingsPayment(lot *heldLot, b bays.Booking, checkout string) (string, error) {
	if b.Payment == "" {
		return "", nil
	}
	t.memos.orders.forget()
	if err := t.exec(`UPDATE orders SET paid_by = $2 WHERE id = $1`, b.Order, b.Payment); err != nil {
		return "", err
	}
	key, err := t.takeBackNotice(lot, orders.Notice{ID: b.Payment, Order: b.Order, Amount: b.Paid, Currency: b.Currency, PaidAt: b.ConfirmedAt, Source: checkout})
	if err != nil || b.Paid <= b.Amount {
		return key, err
	}
	return key, t.exec(`UPDATE notices SET exception = 'overpaid', surplus = $2 WHERE key = $1`, key, int64(b.Paid-b.Amount))
}

func (t *tx) takeBackPlates(b bays.Booking, passes pass.Bays) error {
	for n, bay := range b.Bays {
		if i := slices.IndexFunc(passes, func(p pass.Bay) bool { return p.Name == bay.Bay }); i >= 0 && passes[i].Plate != bay.Plate {
			if err := t.exec(`UPDATE booked_bays SET plate = $3 WHERE booking = $1 AND n = $2`, b.ID.String(), int64(n), string(passes[i].Plate)); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeBackCancellation leaves the refund to a person, since no fact says whether the lost ledger made it.
func (t *tx) takeBackCancellation(b bays.Booking, at time.Time) error {
	if b.State == bays.Confirmed {
		if err := t.cancelBooking(b.ID, "", at); err != nil {
			return err
		}
	}
	return t.exec(`UPDATE notices SET note = $2 WHERE key = (SELECT notice FROM bookings WHERE id = $1) AND note = ''`, b.ID.String(), refundInDoubt)
}

// Clash is a bay that a restored ledger sold before a gate handed back its earlier sale.
type Clash struct {
	Lot, Zone, Bay string
	Earlier, Later uuid.UUID
}

// SoldTwice lists the clashes of slots that have not ended.
func (l *Ledger) SoldTwice(ctx context.Context) ([]Clash, error) {
	// CROSS JOIN makes SQLite start from restored_bays, which is nearly always empty.
	return queryAll(ctx, l.hot, func(rows *sql.Rows) (c Clash, err error) {
		err = rows.Scan(&c.Lot, &c.Zone, &c.Bay, &c.Earlier, &c.Later)
		return c, err
	}, `SELECT r.lot, r.zone, r.bay, r.booking, y.booking FROM restored_bays r CROSS JOIN slots s CROSS JOIN sold_bays y
		WHERE r.ends > $1 AND `+restoredIntoSlot+` AND y.slot = s.id AND y.bay = r.bay AND y.booking <> r.booking ORDER BY r.booking, r.bay`, nanos(l.now()))
}
