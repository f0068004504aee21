package ledger

import (
	"context"
	"database/sql"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// selectBookings gives a row for each bay of the bookings that a table, named b, has.
func selectBookings(from string) string {
	return `SELECT b.id, s.lot, b.slot, s.name, s.zone, s.zone_name, b.starts, b.ends, b.state,
		b.made_at, b.held_until, b.order_id, b.amount, s.currency, b.tax, b.confirmed_at, b.cancelled_at, b.cancelled_by,
		COALESCE(n.id, ''), COALESCE(n.amount, 0), COALESCE(n.refunding, 0), COALESCE(n.refunded, 0), y.label, y.number, y.kind, y.price, y.plate
		FROM ` + from + ` JOIN slots s ON s.id = b.slot JOIN booked_bays y ON y.booking = b.id LEFT JOIN notices n ON n.key = b.notice`
}

// scanBookedBay gives a booking with just one of its bays.
func scanBookedBay(rows *sql.Rows) (b bays.Booking, err error) {
	var bay bays.Booked
	err = rows.Scan(&b.ID, &b.Lot, &b.Slot, &b.SlotName, &b.Zone, &b.ZoneName, instant{&b.Start}, instant{&b.End}, &b.State,
		instant{&b.MadeAt}, instant{&b.HeldUntil}, &b.Order, &b.Amount, &b.Currency, &b.Tax, instant{&b.ConfirmedAt}, instant{&b.CancelledAt}, &b.CancelledBy,
		&b.Payment, &b.Paid, &b.Refunding, &b.Refunded, &bay.Row, &bay.Number, &bay.Kind, &bay.Price, &bay.Plate)
	bay.Bay = bays.NameOf(bay.Row, bay.Number)
	b.Bays = []bays.Booked{bay}
	return b, err
}

// queryBookings takes a query for rows of the bookings table, and returns them the latest first.
func queryBookings(ctx context.Context, from source, now time.Time, which string, args ...any) ([]bays.Booking, error) {
	all := []bays.Booking{}
	rows, err := queryAll(ctx, from, scanBookedBay, selectBookings(`(`+which+`) b`)+` ORDER BY b.id DESC, y.n`, args...)
	for _, b := range rows {
		if last := len(all) - 1; last >= 0 && all[last].ID == b.ID {
			all[last].Bays = append(all[last].Bays, b.Bays...)
		} else {
			all = append(all, b.At(now))
		}
	}
	return all, err
}

func bookingByID(ctx context.Context, from source, id uuid.UUID, now time.Time) (bays.Booking, error) {
	found, err := queryBookings(ctx, from, now, `SELECT * FROM bookings WHERE id = $1`, id.String())
	if err != nil || len(found) == 0 {
		return bays.Booking{}, orNotFound(err, string(ABooking), id.String())
	}
	return found[0], nil
}

func (l *Ledger) Booking(ctx context.Context, id uuid.UUID) (bays.Booking, error) {
	return bookingByID(ctx, l.hot, id, l.now())
}

// booking returns a booking and its lot.
func (t *tx) booking(id uuid.UUID) (bays.Booking, *heldLot, error) {
	b, err := bookingByID(t.ctx, t, id, t.now())
	if err != nil {
		return b, nil, err
	}
	lot, err := t.lot(b.Lot)
	return b, lot, err
}

// BookingQuery asks for a lot's bookings. What is left zero does not narrow it.
type BookingQuery struct {
	Lot   string
	Slot  uuid.UUID
	Plate plate.Plate
	// Bay is the name of one that is sold, and needs Slot.
	Bay   string
	State bays.State
	// NoHolds leaves out those that are held.
	NoHolds bool
}

// Bookings lists bookings, the latest first. A page's key is a booking's id.
func (l *Ledger) Bookings(ctx context.Context, q BookingQuery, page Page) ([]bays.Booking, error) {
	now := l.now()
	which, args := `SELECT * FROM bookings WHERE slot IN (SELECT id FROM slots WHERE lot = $1) AND id < $2
		AND $4 IN ('', CASE WHEN state = 'held' AND held_until <= $5 THEN 'lapsed' ELSE state END)`, []any{label(q.Lot), page.before(), page.Limit, string(q.State), nanos(now)}
	if q.NoHolds {
		which += ` AND NOT (state = 'held' AND held_until > $5)`
	}
	if q.Slot != uuid.Nil {
		which, args = which+` AND slot = `+placeholders(len(args), 1), append(args, q.Slot.String())
	}
	if q.Bay != "" {
		which, args = which+` AND id IN (SELECT booking FROM sold_bays WHERE (slot, bay) = (`+placeholders(len(args), 2)+`))`, append(args, q.Slot.String(), label(q.Bay))
	}
	if q.Plate != "" {
		which, args = which+` AND id IN (SELECT booking FROM booked_bays WHERE plate <> '' AND plate = `+placeholders(len(args), 1)+`)`, append(args, string(q.Plate))
	}
	return queryBookings(ctx, l.db, now, which+` ORDER BY id DESC LIMIT $3`, args...)
}

// storeBooking stores a new booking as held, with its order.
func (t *tx) storeBooking(b bays.Booking) {
	delete(t.memos.bays.bookings.known, idKey(b.ID))
	delete(t.memos.orders.known, key{id: b.Order})
	t.queue(`INSERT INTO bookings VALUES ($1, $2, $3, $4, 'held', $5, $6, $7, $8, 0, '', 0, 0, '', NULL)`,
		b.ID.String(), b.Slot.String(), nanos(b.Start), nanos(b.End), nanos(b.MadeAt), nanos(b.HeldUntil), b.Order, int64(b.Amount))
	for n, bay := range b.Bays {
		t.queue(`INSERT INTO booked_bays VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			b.ID.String(), int64(n), bay.Row, int64(bay.Number), string(bay.Kind), int64(bay.Price), string(bay.Plate))
	}
	if b.Order != "" {
		t.queue(`INSERT INTO orders (id, lot, amount, currency, paid_before, created_at, expires_at, paid_by, provider, their_order, n, booking)
			VALUES ($1, $2, $3, $4, 0, $5, $6, '', '', '', 0, $7)`, b.Order, b.Lot, int64(b.Amount), string(b.Currency), nanos(b.MadeAt), nanos(b.HeldUntil), b.ID.String())
	}
}
