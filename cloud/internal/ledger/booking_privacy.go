package ledger

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
)

// A confirmed booking loses a plate when its pass does. One that was never confirmed has no facts, and is dealt with here.

const ofBookingsOrder = `order_id = (SELECT order_id FROM bookings WHERE id = $1)`

var remarksOnBooking = []remarks{
	{"refunds", "reason", `stay = '` + uuid.Nil.String() + `' AND ` + ofBookingsOrder},
	{"refunds", "note", `stay = '` + uuid.Nil.String() + `' AND ` + ofBookingsOrder},
	{"notices", "note", ofBookingsOrder},
}

// blankBooking takes a plate off a booking, and out of what operators wrote about its money.
func (t *tx) blankBooking(id uuid.UUID, p plate.Plate) error {
	had, err := t.change(`UPDATE booked_bays SET plate = '' WHERE booking = $1 AND plate = $2`, id.String(), string(p))
	if had {
		t.unscrubbed.Store(true)
	}
	for i := 0; had && err == nil && i < len(remarksOnBooking); i++ {
		err = t.blankRemarks(remarksOnBooking[i], id.String(), p)
	}
	return err
}

// bookingsOf returns a lot's bookings that have a plate, the latest first.
func (l *Ledger) bookingsOf(ctx context.Context, from source, lot string, p plate.Plate) ([]bays.Booking, error) {
	return queryBookings(ctx, from, l.now(), `SELECT * FROM bookings WHERE id IN (SELECT booking FROM booked_bays WHERE plate <> '' AND plate = $2)
		AND slot IN (SELECT id FROM slots WHERE lot = $1)`, lot, string(p))
}

func (l *Ledger) exportBookings(ctx context.Context, data *privacy.PersonalData) error {
	all, err := l.bookingsOf(ctx, l.hot, data.Lot, data.Plate)
	data.Bookings = make([]privacy.PersonalBooking, len(all))
	for i, b := range all {
		data.Bookings[i] = privacy.ShowBooking(b, data.Plate)
	}
	return err
}

// eraseBookings blanks the plate in the bookings that have no pass with it. It reports whether one is being paid for, and so was kept.
func (r *round) eraseBookings(ctx context.Context) (held bool, err error) {
	all, err := r.bookingsOf(ctx, r.hot, r.lot, r.request.Plate)
	for i := 0; err == nil && i < len(all); i++ {
		var kept bool
		kept, err = writeFor(ctx, r.Ledger, func(t *tx) (bool, error) { return t.blankUnsold(all[i].ID, r.request.Plate) })
		held = held || kept
	}
	return held, err
}

// blankUnsold spares a booking that is confirmed or, as it reports, held.
func (t *tx) blankUnsold(id uuid.UUID, p plate.Plate) (held bool, err error) {
	b, err := bookingByID(t.ctx, t, id, t.now())
	if err != nil || !b.ConfirmedAt.IsZero() || b.State == bays.Held {
		return b.State == bays.Held, err
	}
	return false, t.blankBooking(id, p)
}

// expireBookings blanks a lot's bookings that have gone unconfirmed for a period. It is counted in the lot's running
// time, from the first sweep that finds each. It also drops the holds that have lapsed, for their clients' digests.
func (l *Ledger) expireBookings(ctx context.Context, lot string, ran, period time.Duration) error {
	err := l.write(ctx, func(t *tx) error {
		return t.exec(`DELETE FROM holds WHERE until <= $2 AND slot IN (SELECT id FROM slots WHERE lot = $1)`, lot, nanos(t.now()))
	})
	if err != nil || period == 0 {
		return err
	}
	type unsold struct {
		id    uuid.UUID
		plate plate.Plate
		since *time.Duration
	}
	due, err := queryAll(ctx, l.db, func(rows *sql.Rows) (u unsold, err error) {
		err = rows.Scan(&u.id, &u.plate, &u.since)
		return u, err
	}, `SELECT b.id, y.plate, b.aged_from FROM booked_bays y CROSS JOIN bookings b CROSS JOIN slots s WHERE y.plate <> '' AND b.id = y.booking
		AND s.id = b.slot AND s.lot = $1 AND b.confirmed_at = 0 AND (b.aged_from IS NULL OR b.aged_from <= $2)`, lot, int64(ran-period))
	for some := range slices.Chunk(due, retention.Step) {
		if err != nil {
			break
		}
		err = l.write(ctx, func(t *tx) (err error) {
			for i := 0; err == nil && i < len(some); i++ {
				if u := some[i]; u.since == nil {
					err = t.exec(`UPDATE bookings SET aged_from = $2 WHERE id = $1`, u.id.String(), int64(ran))
				} else {
					_, err = t.blankUnsold(u.id, u.plate)
				}
			}
			return err
		})
		time.Sleep(retention.Rest)
	}
	return err
}
