package ledger

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

// Holds is the ledger's bays.Holds. Taking a hold also stores its booking and its order, so that a payment finds them.
type Holds struct{ ledger *Ledger }

func (l *Ledger) Holds() Holds { return Holds{l} }

// Take also refuses bays that are sold, and a slot that has closed or changed. It confirms a booking that costs nothing.
func (h Holds) Take(ctx context.Context, hold bays.Hold) error {
	// Most refusals are found by reading, and never trouble the writer.
	if !hold.SeenFree {
		if err := checkHold(ctx, h.ledger.hot, hold, h.ledger.now()); err != nil {
			return err
		}
	}
	return h.ledger.submit(ctx, &write{batch: &batch{hold: &hold}, work: func(t *tx) error { return refused(t.take(hold)) }})
}

func (t *tx) take(hold bays.Hold) error {
	lot, err := t.lot(hold.Lot)
	if err != nil {
		return err
	}
	slot, err := t.bareSlot(hold.Slot)
	switch {
	case err != nil:
		return err
	case slot.Revision != hold.Revision:
		return bays.Refuse(bays.Changed, "the slot has just been changed; look at it again")
	case !t.now().Before(hold.Start.Add(-lot.Bays.CloseBefore)):
		return bays.Refuse(bays.SalesClosed, "the slot's sales have just closed")
	}
	if err := t.checkHold(hold); err != nil {
		return err
	}
	if stored, err := t.memos.bays.bookings.get(t, idKey(hold.ID)); err != nil || stored != nil {
		return err
	}
	t.storeBooking(hold.Booking)
	if hold.Amount == 0 {
		return t.confirm(lot, hold.Booking, "", "")
	}
	for _, name := range hold.Names() {
		t.queue(`INSERT INTO holds VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (slot, bay) DO UPDATE SET booking = excluded.booking, client = excluded.client, until = excluded.until`,
			hold.Slot.String(), name, hold.ID.String(), hold.Client, nanos(hold.HeldUntil))
	}
	t.memos.bays.noteHold(hold)
	return nil
}

// checkHold is the function of that name, answered from the memos where it can be.
func (t *tx) checkHold(hold bays.Hold) error {
	if lost, err := t.takenFrom(hold.Booking); err != nil {
		return err
	} else if len(lost) > 0 {
		return bays.RefuseTaken(lost)
	}
	if !hold.Limited() {
		return nil
	}
	if atMost, err := t.memos.bays.held.get(t, inSlot(hold.Slot, hold.Client)); err != nil || atMost+len(hold.Bays) <= hold.Most {
		return err
	}
	return checkClient(t.ctx, t, hold, t.now())
}

func checkHold(ctx context.Context, from source, hold bays.Hold, now time.Time) error {
	if lost, err := takenFrom(ctx, from, hold.Booking, now); err != nil {
		return err
	} else if len(lost) > 0 {
		return bays.RefuseTaken(lost)
	}
	if !hold.Limited() {
		return nil
	}
	return checkClient(ctx, from, hold, now)
}

func checkClient(ctx context.Context, from source, hold bays.Hold, now time.Time) error {
	others, err := queryOne(ctx, from, column[int], `SELECT count(*) FROM holds WHERE slot = $1 AND client = $2 AND until > $3 AND booking <> $4`,
		hold.Slot.String(), hold.Client, nanos(now), hold.ID.String())
	if err == nil && *others+len(hold.Bays) > hold.Most {
		return hold.RefuseClient()
	}
	return err
}

const (
	restoredIntoSlot = `r.lot = s.lot AND r.zone = s.zone AND r.ends > s.starts AND r.starts < s.ends`
	selectRestored   = `SELECT bay FROM slots s CROSS JOIN restored_bays r WHERE s.id = $1 AND ` + restoredIntoSlot
)

// takenFrom names the bays of a booking that another holds or has bought.
func takenFrom(ctx context.Context, from source, b bays.Booking, now time.Time) ([]string, error) {
	args := []any{b.Slot.String(), b.ID.String(), nanos(now)}
	for _, bay := range b.Bays {
		args = append(args, bay.Bay)
	}
	others := `booking <> $2 AND bay IN (` + placeholders(3, len(b.Bays)) + `)`
	taken, err := queryAll(ctx, from, column[string], `SELECT bay FROM sold_bays WHERE slot = $1 AND `+others+`
		UNION ALL SELECT bay FROM holds WHERE slot = $1 AND until > $3 AND `+others+` UNION ALL `+selectRestored+` AND `+others, args...)
	return slices.DeleteFunc(b.Names(), func(name string) bool { return !slices.Contains(taken, name) }), err
}

// Release lets a booking lapse now, if it is held.
func (h Holds) Release(ctx context.Context, held bays.Booking) error {
	if holding, err := queryOne(ctx, h.ledger.hot, column[string], `SELECT bay FROM holds WHERE booking = $1 LIMIT 1`, held.ID.String()); holding == nil {
		return err
	}
	return h.ledger.write(ctx, func(t *tx) error {
		b, err := bookingByID(t.ctx, t, held.ID, t.now())
		if err != nil || b.State != bays.Held {
			return err
		}
		if err := t.exec(`UPDATE bookings SET held_until = $2 WHERE id = $1`, b.ID.String(), nanos(t.now())); err != nil {
			return err
		}
		b.State = bays.Lapsed
		return t.abandon(b)
	})
}

// abandon ends an unpaid booking's hold, and its order with it, so that its checkout is closed.
func (t *tx) abandon(b bays.Booking) error {
	if err := t.expireOrder(b.Order); err != nil {
		return err
	}
	return t.endHold(b)
}

func (t *tx) endHold(b bays.Booking) error {
	t.changes.Bookings = append(t.changes.Bookings, b)
	t.memos.bays.drop(b)
	return t.exec(`DELETE FROM holds WHERE booking = $1`, b.ID.String())
}

func (h Holds) Held(ctx context.Context, slot uuid.UUID) ([]string, error) {
	return heldBays(ctx, h.ledger.hot, slot, h.ledger.now())
}

// Standing returns a slot's holds, each with no more of its booking than its slot, its bays' names and its time.
func (h Holds) Standing(ctx context.Context, slot uuid.UUID) ([]bays.Hold, error) {
	return queryAll(ctx, h.ledger.hot, func(rows *sql.Rows) (hold bays.Hold, err error) {
		var names string
		err = rows.Scan(&hold.Slot, &hold.ID, &hold.Client, instant{&hold.HeldUntil}, &names)
		for name := range strings.FieldsSeq(names) {
			hold.Bays = append(hold.Bays, bays.Booked{Bay: name})
		}
		return hold, err
	}, `SELECT slot, booking, client, until, string_agg(bay, ' ') FROM holds WHERE slot = $1 AND until > $2 GROUP BY slot, booking, client, until`,
		slot.String(), nanos(h.ledger.now()))
}

func heldBays(ctx context.Context, from source, slot uuid.UUID, now time.Time) ([]string, error) {
	return bayNames(ctx, from, `SELECT bay FROM holds WHERE slot = $1 AND until > $2`, slot.String(), nanos(now))
}

// Sold names a slot's bays that are sold: by it or, before a restore, by another slot of its zone and time.
func (l *Ledger) Sold(ctx context.Context, slot bays.Slot) ([]string, error) {
	restored, err := bayNames(ctx, l.hot, selectRestored, slot.ID.String())
	if err != nil {
		return nil, err
	}
	restored = slices.DeleteFunc(restored, func(name string) bool {
		bay, _ := slot.Layout.Bay(name)
		return !slot.Sells(bay)
	})
	own, err := bayNames(ctx, l.hot, `SELECT bay FROM sold_bays WHERE slot = $1`, slot.ID.String())
	return append(own, restored...), err
}

// bayNames reads a column of names as one row, which costs a fraction of a row for each.
func bayNames(ctx context.Context, from source, query string, args ...any) ([]string, error) {
	names, err := queryOne(ctx, from, column[string], `SELECT COALESCE(string_agg(bay, ' '), '') FROM (`+query+`) b`, args...)
	if err != nil {
		return nil, err
	}
	return strings.Fields(*names), nil
}
