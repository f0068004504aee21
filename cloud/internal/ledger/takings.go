package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// listPayments keeps the index of payments in step with a stay. A fact that comes late can put its payment before others.
func (t *tx) listPayments(lot *heldLot, before, after stay.Stay) {
	was, is, id := before.Payments, after.Payments, after.ID.String()
	same := 0
	for same < min(len(was), len(is)) && was[same].At.Equal(is[same].At) && was[same].Method == is[same].Method {
		same++
	}
	for n := same; n < len(was); n++ {
		t.queue(`DELETE FROM payments WHERE lot = $1 AND at = $2 AND stay = $3 AND n = $4`, lot.ID, nanos(was[n].At), id, n)
	}
	for n := same; n < len(is); n++ {
		t.listPayment(lot, is[n].At, after.ID, n, is[n].Method)
	}
}

// listPayment indexes payment n of a stay or a booking.
func (t *tx) listPayment(lot *heldLot, at time.Time, of uuid.UUID, n int, method fact.Method) {
	t.queue(`INSERT INTO payments VALUES ($1, $2, $3, $4, $5)`, lot.ID, nanos(at), of.String(), n, label(string(method)))
}

// Taking is a payment and the stay that it was for, or else a booking that was paid for.
type Taking struct {
	stay.Payment
	Stay    stay.Stay
	Booking *bays.Booking

	place Cursor
}

// Takings returns a page of the payments of a lot's stays and bookings, by one method or, if that is empty, by any.
func (l *Ledger) Takings(ctx context.Context, lot string, method fact.Method, page Stretch) (found []Taking, next Cursor, err error) {
	end := page.end()
	where := terms{}.and(`p.lot = ? AND p.at >= ? AND (p.at, p.stay, p.n) < (?, ?, ?)`, lot, nanos(page.From), end.at, end.stay, end.n)
	if method != "" {
		where = where.and(`p.method = ?`, string(method))
	}
	found, err = queryAll(ctx, l.db, scanTaking, fmt.Sprintf(`SELECT p.at, p.stay, p.n, s.folded FROM payments p LEFT JOIN stays s ON s.id = p.stay
		WHERE %s ORDER BY p.at DESC, p.stay DESC, p.n DESC LIMIT %d`, where, page.Limit+1), where.args...)
	if err != nil {
		return nil, next, err
	}
	if len(found) > page.Limit {
		found, next = found[:page.Limit], found[page.Limit-1].place
	}
	return found, next, l.readBookingsOf(ctx, found)
}

// readBookingsOf fills in the takings that have no stay.
func (l *Ledger) readBookingsOf(ctx context.Context, takings []Taking) error {
	var wanted []any
	byID := map[string]*Taking{}
	for i, taking := range takings {
		if taking.Stay.ID == uuid.Nil {
			wanted, byID[taking.place.stay] = append(wanted, taking.place.stay), &takings[i]
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	found, err := queryBookings(ctx, l.db, l.now(), `SELECT * FROM bookings WHERE id IN (`+placeholders(0, len(wanted))+`)`, wanted...)
	for i, b := range found {
		byID[b.ID.String()].Booking = &found[i]
	}
	return err
}

func scanTaking(rows *sql.Rows) (t Taking, err error) {
	var folded []byte
	if err := rows.Scan(&t.place.at, &t.place.stay, &t.place.n, &folded); err != nil || folded == nil {
		return t, err
	}
	if err := json.Unmarshal(folded, &t.Stay); err != nil {
		return t, err
	}
	if t.place.n >= len(t.Stay.Payments) {
		return t, fmt.Errorf("stay %s lacks a payment that is listed for it", t.place.stay)
	}
	t.Payment = t.Stay.Payments[t.place.n]
	return t, nil
}
