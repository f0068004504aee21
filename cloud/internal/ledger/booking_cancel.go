package ledger

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/events"
)

// cancelAtOnce keeps a slot's cancellation from holding up the writer.
const cancelAtOnce = 50

// CancelBooking frees a booking's bays, and leaves its payment owed back. Doing so again changes nothing.
func (l *Ledger) CancelBooking(ctx context.Context, id uuid.UUID) error {
	return l.write(ctx, func(t *tx) error { return t.cancelBooking(id, access.Of(ctx).Name, t.now()) })
}

func (t *tx) cancelBooking(id uuid.UUID, by string, at time.Time) error {
	b, lot, err := t.booking(id)
	if err != nil || b.State == bays.Cancelled || b.State == bays.TooLate {
		return err
	}
	if err := t.exec(`UPDATE bookings SET state = 'cancelled', cancelled_at = $2, cancelled_by = $3 WHERE id = $1`, id.String(), nanos(at), by); err != nil {
		return err
	}
	cancelled := b
	cancelled.State = bays.Cancelled
	if err := t.abandon(cancelled); err != nil || b.State != bays.Confirmed {
		return err
	}
	if err := t.freeBays(b); err != nil {
		return err
	}
	if err := t.setBayPasses(lot, id, nil); err != nil {
		return err
	}
	t.book(lot, books.OfBooking(at, b, cancelled))
	if err := t.tellWebhooks(events.OfBooking(at, cancelled)); err != nil {
		return err
	}
	// A note on a dismissed excess goes with it, or it would keep the payment from being refunded.
	return t.exec(`UPDATE notices SET exception = 'booking_cancelled', surplus = 0, dismissed = '', note = '' WHERE key = (SELECT notice FROM bookings WHERE id = $1)`, id.String())
}

func (t *tx) freeBays(b bays.Booking) error {
	if err := t.exec(`DELETE FROM sold_bays WHERE slot = $1 AND booking = $2`, b.Slot.String(), b.ID.String()); err != nil {
		return err
	}
	return t.exec(`DELETE FROM restored_bays WHERE lot = $1 AND zone = $2 AND booking = $3`, b.Lot, b.Zone, b.ID.String())
}

// CancelSlot ends a slot's sales, and then cancels its bookings. If it is cut short, FinishCancelling does the rest.
func (l *Ledger) CancelSlot(ctx context.Context, id uuid.UUID) error {
	err := l.write(ctx, func(t *tx) error {
		s, err := slotByID(t.ctx, t, selectSlots, id)
		if err != nil || !s.CancelledAt.IsZero() {
			return err
		}
		s.CancelledAt, s.Revision = t.now(), s.Revision+1
		if err := t.saveSlot(s); err != nil {
			return err
		}
		return t.exec(`INSERT INTO cancellations VALUES ($1, $2)`, id.String(), access.Of(ctx).Name)
	})
	if err != nil {
		return err
	}
	return l.finishCancelling(ctx, id)
}

// FinishCancelling cancels the bookings that cancelled slots still have.
func (l *Ledger) FinishCancelling(ctx context.Context) error {
	slots, err := queryAll(ctx, l.hot, column[uuid.UUID], `SELECT slot FROM cancellations`)
	for i := 0; err == nil && i < len(slots); i++ {
		err = l.finishCancelling(ctx, slots[i])
	}
	return err
}

func (l *Ledger) finishCancelling(ctx context.Context, slot uuid.UUID) error {
	for ctx.Err() == nil {
		if more, err := writeFor(ctx, l, func(t *tx) (bool, error) { return t.cancelSome(slot) }); err != nil || !more {
			return err
		}
	}
	return ctx.Err()
}

func (t *tx) cancelSome(slot uuid.UUID) (more bool, err error) {
	by, err := queryOne(t.ctx, t, column[string], `SELECT author FROM cancellations WHERE slot = $1`, slot.String())
	if by == nil {
		return false, err
	}
	left, err := queryAll(t.ctx, t, column[uuid.UUID], `SELECT id FROM bookings WHERE slot = $1 AND (state = 'confirmed' OR state = 'held' AND held_until > $2) LIMIT $3`,
		slot.String(), nanos(t.now()), cancelAtOnce)
	for i := 0; err == nil && i < len(left); i++ {
		err = t.cancelBooking(left[i], *by, t.now())
	}
	if err != nil || len(left) == cancelAtOnce {
		return true, err
	}
	return false, t.exec(`DELETE FROM cancellations WHERE slot = $1`, slot.String())
}
