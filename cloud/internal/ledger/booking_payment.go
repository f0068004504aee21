package ledger

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// payBooking takes a notice that would pay a booking's order.
func (t *tx) payBooking(n orders.Notice, order orders.Order) (Receipt, error) {
	stored, err := t.memos.bays.bookings.get(t, idKey(order.Booking))
	if stored == nil {
		return Receipt{}, orNotFound(err, string(ABooking), order.Booking.String())
	}
	b := stored.At(t.now())
	exception, err := t.judgeBooking(b)
	if err != nil {
		return Receipt{}, err
	}
	key, lot := ids.New(), t.lots[order.Lot]
	var surplus money.Amount
	if exception == "" && n.Amount > b.Amount {
		exception, surplus = orders.Overpaid, n.Amount-b.Amount
	}
	receipt := Receipt{Honoured: exception.Honoured(), Exception: exception}
	if err := t.storeNotice(key, lot.ID, n, exception, surplus); err != nil {
		return receipt, err
	}
	if err := t.exec(`UPDATE orders SET paid_by = $2 WHERE id = $1`, order.ID, n.ID); err != nil {
		return receipt, err
	}
	if receipt.Honoured {
		b.Payment, b.Paid = n.ID, n.Amount
		return receipt, t.confirm(lot, b, key.String(), n.Source)
	}
	t.book(lot, books.Unapplied(t.now(), n.Currency, n.Amount))
	if b.State != bays.Cancelled {
		b.State = bays.TooLate
	}
	if err := t.exec(`UPDATE bookings SET state = $2, notice = $3 WHERE id = $1`, b.ID.String(), string(b.State), key.String()); err != nil {
		return receipt, err
	}
	return receipt, t.endHold(b)
}

// judgeBooking says why a payment cannot have a booking's bays, if it cannot.
func (t *tx) judgeBooking(b bays.Booking) (orders.Exception, error) {
	slot, err := t.bareSlot(b.Slot)
	// Only a lapsed hold is judged by the layout.
	if err == nil && b.State == bays.Lapsed {
		slot, err = slotByID(t.ctx, t, selectSlots, b.Slot)
	}
	switch {
	case err != nil:
		return "", err
	case b.State == bays.Cancelled:
		return orders.BookingCancelled, nil
	case !slot.Honours(b, t.now()):
		return orders.BaysGone, nil
	}
	// Even a hold that stands is checked: another process's clock may have seen it lapse.
	if lost, err := t.takenFrom(b); err != nil || len(lost) > 0 {
		return orders.BaysGone, err
	}
	return "", nil
}

// confirm sells a booking its bays, which the caller has found free. The notice's key and source are empty for one that costs nothing.
func (t *tx) confirm(lot *heldLot, b bays.Booking, notice, source string) error {
	if line := tariff.TaxOf(&lot.Lot).In(b.Amount); line != nil {
		b.Tax = line.Amount
	}
	b.State, b.ConfirmedAt = bays.Confirmed, t.now()
	for _, name := range b.Names() {
		t.queue(`INSERT INTO sold_bays VALUES ($1, $2, $3)`, b.Slot.String(), name, b.ID.String())
	}
	if err := t.setBayPasses(lot, b.ID, b.Sale(source), b.Passes()...); err != nil {
		return err
	}
	return t.recordSale(lot, b, notice)
}

// recordSale stores that a booking is confirmed, and tells the books and the webhooks.
func (t *tx) recordSale(lot *heldLot, b bays.Booking, notice string) error {
	err := t.exec(`UPDATE bookings SET state = 'confirmed', notice = $2, tax = $3, confirmed_at = $4 WHERE id = $1`, b.ID.String(), notice, int64(b.Tax), nanos(b.ConfirmedAt))
	if err != nil {
		return err
	}
	if notice != "" {
		t.listPayment(lot, b.ConfirmedAt, b.ID, 0, fact.Online)
	}
	t.book(lot, books.OfBooking(b.ConfirmedAt, bays.Booking{}, b))
	if err := t.tellWebhooks(events.OfBooking(b.ConfirmedAt, b)); err != nil {
		return err
	}
	return t.endHold(b)
}

// refundBooking books a refund of the payment of a booking that stays confirmed.
func (t *tx) refundBooking(lot *heldLot, id uuid.UUID, amount money.Amount) error {
	before, err := bookingByID(t.ctx, t, id, t.now())
	if err == nil {
		after := before
		after.Refunded += amount
		t.book(lot, books.OfBooking(t.now(), before, after))
	}
	return err
}

// OwedRefunds returns a request for each payment that bought no bays, and that a checkout with this Source took.
// One whose refund has failed, or that has a note, is left to a person.
func (l *Ledger) OwedRefunds(ctx context.Context, source string) ([]orders.RefundRequest, error) {
	return queryAll(ctx, l.hot, func(rows *sql.Rows) (r orders.RefundRequest, err error) {
		var exception orders.Exception
		var earlier int
		err = rows.Scan(&r.Exception, &exception, &earlier)
		// The key is the same in every process. It differs once a person's refund that was pending has failed, and left more to give back.
		r.Key, r.Reason = fmt.Sprintf("booking:%s:%d", r.Exception, earlier), refundReasons[exception]
		return r, err
	}, `SELECT key, exception, (SELECT count(*) FROM refunds r WHERE r.payment = notices.id) FROM notices
		WHERE exception IN ('bays_gone', 'booking_cancelled') AND refunded + refunding < amount AND dismissed = '' AND note = '' AND source = $1
		AND NOT EXISTS (SELECT 1 FROM refunds r WHERE r.payment = notices.id AND r.caller_key LIKE 'booking:%' AND r.state = 'failed') ORDER BY key`, source)
}

var refundReasons = map[orders.Exception]string{
	orders.BaysGone:         "The bays were gone when the payment came",
	orders.BookingCancelled: "The booking was cancelled",
}
