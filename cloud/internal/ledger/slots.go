package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/internal/ids"
)

// never is the latest instant that can be stored.
var never = time.Unix(0, math.MaxInt64)

const (
	slotColumns = `SELECT id, lot, zone, zone_name, name, starts, ends, currency, cancelled_at, revision, prices, withdrawn`
	selectSlots = slotColumns + `, layout FROM slots`
	// selectBareSlots leaves out the layout, which is most of a slot.
	selectBareSlots = slotColumns + `, NULL FROM slots`
)

func scanSlot(rows *sql.Rows) (s bays.Slot, err error) {
	err = rows.Scan(&s.ID, &s.Lot, &s.Zone, &s.ZoneName, &s.Name, instant{&s.Start}, instant{&s.End}, &s.Currency, instant{&s.CancelledAt},
		&s.Revision, documentAt(&s.Prices), documentAt(&s.Withdrawn), documentAt(&s.Layout))
	return s, err
}

func slotByID(ctx context.Context, from source, among string, id uuid.UUID) (bays.Slot, error) {
	s, err := queryOne(ctx, from, scanSlot, among+` WHERE id = $1`, id.String())
	if s == nil {
		return bays.Slot{}, orNotFound(err, string(ASlot), id.String())
	}
	return *s, nil
}

func (l *Ledger) Slot(ctx context.Context, id uuid.UUID) (bays.Slot, error) {
	return slotByID(ctx, l.hot, selectSlots, id)
}

// SlotSince is Slot for a caller who has an earlier copy. It reads the layout only if the slot has changed.
func (l *Ledger) SlotSince(ctx context.Context, known bays.Slot) (bays.Slot, error) {
	changed, err := queryOne(ctx, l.hot, scanSlot, selectSlots+` WHERE id = $1 AND revision <> $2`, known.ID.String(), known.Revision)
	if changed == nil {
		return known, err
	}
	return *changed, nil
}

// SlotQuery asks for a lot's slots.
type SlotQuery struct {
	Lot string
	// Zone is empty for all.
	Zone string
	// Past asks for those that have ended, the latest first. Otherwise it is the others, the soonest first.
	Past bool
	// After is the last slot already seen, or zero.
	After uuid.UUID
	Limit int
}

// Slots lists slots without their layouts. The cancelled are among them.
func (l *Ledger) Slots(ctx context.Context, q SlotQuery) ([]bays.Slot, error) {
	if _, err := l.Lot(ctx, q.Lot); err != nil {
		return nil, err
	}
	span, beyond, order := `ends > $3`, `>`, `starts, id`
	if q.Past {
		span, beyond, order = `ends <= $3`, `<`, `starts DESC, id DESC`
	}
	return queryAll(ctx, l.db, scanSlot, selectBareSlots+` WHERE lot = $1 AND $2 IN ('', zone) AND `+span+`
		AND ($4 = '`+uuid.Nil.String()+`' OR (starts, id) `+beyond+` (SELECT starts, id FROM slots WHERE id = $4)) ORDER BY `+order+` LIMIT $5`,
		q.Lot, label(q.Zone), nanos(l.now()), q.After.String(), q.Limit)
}

// slotsOfZone returns those that are not cancelled, and cover some of a span.
func (t *tx) slotsOfZone(lot, zone string, from, until time.Time) ([]bays.Slot, error) {
	return queryAll(t.ctx, t, scanSlot, selectSlots+` WHERE lot = $1 AND zone = $2 AND ends > $3 AND starts < $4 AND cancelled_at = 0 ORDER BY id`,
		lot, zone, nanos(from), nanos(until))
}

// Schedule puts a zone on sale. Asking again on the same terms gives the same slot.
func (l *Ledger) Schedule(ctx context.Context, lotID, zoneID string, terms bays.Terms) (bays.Slot, error) {
	return writeFor(ctx, l, func(t *tx) (s bays.Slot, err error) {
		lot, err := t.lot(lotID)
		if err != nil {
			return s, err
		}
		zone, err := zoneByID(t.ctx, t, lotID, zoneID)
		if err != nil {
			return s, err
		}
		if s, err = bays.Schedule(ids.New(), zone, terms, lot.Money(), t.now()); err != nil {
			return s, refused(err)
		}
		others, err := t.slotsOfZone(s.Lot, s.Zone, s.Start, s.End)
		if err != nil {
			return s, err
		}
		if i := slices.IndexFunc(others, func(other bays.Slot) bool { return other.Same(s.Terms) }); i >= 0 {
			return others[i], nil
		}
		if err := t.checkRoom(zone, 1); err != nil {
			return s, err
		}
		return s, t.saveAmong(s, others)
	})
}

// checkRoom refuses a zone that, with some more slots, would have too many.
func (t *tx) checkRoom(zone bays.Zone, more int) error {
	count, err := queryOne(t.ctx, t, column[int], `SELECT count(*) FROM slots WHERE lot = $1 AND zone = $2 AND ends > $3 AND cancelled_at = 0`, zone.Lot, zone.ID, nanos(t.now()))
	if err != nil {
		return err
	}
	return refused(zone.CheckRoom(*count + more))
}

// ChangeSlot puts a slot on the terms that edit gives for it as it stands. Its bookings keep theirs.
func (l *Ledger) ChangeSlot(ctx context.Context, id uuid.UUID, edit func(bays.Slot) (bays.Terms, error)) (bays.Slot, error) {
	return writeFor(ctx, l, func(t *tx) (bays.Slot, error) {
		s, err := slotByID(t.ctx, t, selectSlots, id)
		if err != nil {
			return s, err
		}
		if !t.now().Before(s.End) {
			return s, refused(bays.Refuse(bays.SalesClosed, "the slot has ended"))
		}
		terms, err := edit(s)
		if err != nil {
			return s, refused(err)
		}
		taken, err := t.takenBays(s)
		if err != nil {
			return s, err
		}
		if s, err = s.With(terms, taken, t.now()); err != nil {
			return s, refused(err)
		}
		others, err := t.slotsOfZone(s.Lot, s.Zone, s.Start, s.End)
		if err != nil {
			return s, err
		}
		return s, t.saveAmong(s, others)
	})
}

func (t *tx) saveAmong(s bays.Slot, others []bays.Slot) error {
	if err := s.CheckAmong(others); err != nil {
		return refused(err)
	}
	return t.saveSlot(s)
}

func (t *tx) saveSlot(s bays.Slot) error {
	prices, pricesErr := json.Marshal(s.Prices)
	withdrawn, withdrawnErr := json.Marshal(s.Withdrawn)
	layout, layoutErr := json.Marshal(s.Layout)
	if err := errors.Join(pricesErr, withdrawnErr, layoutErr); err != nil {
		return err
	}
	// The change may give away the bays of holds that have lapsed, so no clock that is behind may see those stand again.
	if err := t.exec(`UPDATE bookings SET state = 'lapsed' WHERE slot = $1 AND state = 'held' AND held_until <= $2`, s.ID.String(), nanos(t.now())); err != nil {
		return err
	}
	return t.exec(`INSERT INTO slots VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) ON CONFLICT (id) DO UPDATE SET
		zone_name = excluded.zone_name, name = excluded.name, starts = excluded.starts, ends = excluded.ends, cancelled_at = excluded.cancelled_at,
		revision = excluded.revision, prices = excluded.prices, withdrawn = excluded.withdrawn, layout = excluded.layout`,
		s.ID.String(), s.Lot, s.Zone, s.ZoneName, s.Name, nanos(s.Start), nanos(s.End), string(s.Currency), nanos(s.CancelledAt), s.Revision, prices, withdrawn, layout)
}

// takenBays names a slot's bays that are sold or held.
func (t *tx) takenBays(s bays.Slot) ([]string, error) {
	sold, err := bayNames(t.ctx, t, `SELECT bay FROM sold_bays WHERE slot = $1`, s.ID.String())
	if err != nil {
		return nil, err
	}
	held, err := heldBays(t.ctx, t, s.ID, t.now())
	return append(sold, held...), err
}
