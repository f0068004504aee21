package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

// maxZones is how many zones a lot may have.
const maxZones = 200

// document scans a column of JSON.
type document[T any] struct{ into *T }

func (d document[T]) Scan(stored any) error {
	if encoded, present := stored.([]byte); present {
		return json.Unmarshal(encoded, d.into)
	}
	return nil
}

func documentAt[T any](into *T) document[T] { return document[T]{into} }

// refused lets a refusal by the rules of selling spare the writes that share its transaction.
func refused(err error) error {
	if bays.ReasonOf(err) != "" {
		return refusal{err, err.Error()}
	}
	return err
}

const selectZones = `SELECT lot, id, name, layout, revision FROM zones WHERE lot = $1`

func scanZone(rows *sql.Rows) (z bays.Zone, err error) {
	err = rows.Scan(&z.Lot, &z.ID, &z.Name, documentAt(&z.Layout), &z.Revision)
	return z, err
}

func zoneByID(ctx context.Context, from source, lot, id string) (bays.Zone, error) {
	z, err := queryOne(ctx, from, scanZone, selectZones+` AND id = $2`, label(lot), label(id))
	if z == nil {
		return bays.Zone{}, orNotFound(err, "zone", id)
	}
	return *z, nil
}

func (l *Ledger) Zone(ctx context.Context, lot, id string) (bays.Zone, error) {
	return zoneByID(ctx, l.db, lot, id)
}

// Zones lists a lot's zones by id.
func (l *Ledger) Zones(ctx context.Context, lot string) ([]bays.Zone, error) {
	if _, err := l.Lot(ctx, lot); err != nil {
		return nil, err
	}
	return queryAll(ctx, l.db, scanZone, selectZones+` ORDER BY id`, lot)
}

// PutZone makes a zone, or edits it and its slots that have not ended. A Revision that is not 0 must be the stored one.
func (l *Ledger) PutZone(ctx context.Context, zone bays.Zone) (bays.Zone, error) {
	zone, err := zone.Checked()
	if err != nil {
		return zone, err
	}
	layout, err := json.Marshal(zone.Layout)
	if err != nil {
		return zone, err
	}
	return writeFor(ctx, l, func(t *tx) (bays.Zone, error) {
		was, err := t.zoneToEdit(zone)
		next := zone
		next.Revision = was.Revision + 1
		switch {
		case err != nil, was.Name == zone.Name && reflect.DeepEqual(was.Layout, zone.Layout):
			return was, err
		case zone.Revision == bays.Undrawn && was.Revision != 0:
			return was, refused(bays.Refuse(bays.Changed, "there is already a zone %q", zone.ID))
		case zone.Revision > 0 && was.Revision == 0:
			return was, refused(bays.Refuse(bays.Changed, "revision: the zone has been removed since"))
		case zone.Revision > 0 && zone.Revision != was.Revision:
			return was, refused(bays.Refuse(bays.Changed, "revision: the zone has been edited since, and is now at %d", was.Revision))
		}
		if err := t.checkRoom(next, 0); err != nil {
			return was, err
		}
		err = t.exec(`INSERT INTO zones VALUES ($1, $2, $3, $4, $5) ON CONFLICT (lot, id)
			DO UPDATE SET name = excluded.name, layout = excluded.layout, revision = excluded.revision`, next.Lot, next.ID, next.Name, layout, next.Revision)
		if err != nil {
			return next, err
		}
		return next, t.redraw(next)
	})
}

// zoneToEdit returns the zero zone where there is room for a new one.
func (t *tx) zoneToEdit(zone bays.Zone) (bays.Zone, error) {
	lot, err := t.lot(zone.Lot)
	if err == nil {
		err = checkOurs(lot.Policy)
	}
	if err != nil {
		return bays.Zone{}, err
	}
	was, err := zoneByID(t.ctx, t, zone.Lot, zone.ID)
	if !errors.Is(err, ErrNotFound) {
		return was, err
	}
	count, err := queryOne(t.ctx, t, column[int], `SELECT count(*) FROM zones WHERE lot = $1`, zone.Lot)
	if err == nil && *count >= maxZones {
		err = refused(bays.Refuse(bays.Invalid, "a lot has at most %d zones", maxZones))
	}
	return was, err
}

func (t *tx) redraw(zone bays.Zone) error {
	slots, err := t.slotsOfZone(zone.Lot, zone.ID, t.now(), never)
	taken := map[uuid.UUID][]string{}
	for i := 0; err == nil && i < len(slots); i++ {
		taken[slots[i].ID], err = t.takenBays(slots[i])
	}
	if err != nil {
		return err
	}
	for _, s := range bays.Redraw(slots, taken, zone.Layout) {
		s.ZoneName = zone.Name
		if err := t.saveSlot(s); err != nil {
			return err
		}
	}
	return nil
}

// DeleteZone refuses a zone that has a slot still to come or under way. Its past slots and their bookings stay.
func (l *Ledger) DeleteZone(ctx context.Context, lot, id string) error {
	return l.write(ctx, func(t *tx) error {
		if _, err := t.lot(lot); err != nil {
			return err
		}
		if slots, err := t.slotsOfZone(lot, label(id), t.now(), never); err != nil {
			return err
		} else if len(slots) > 0 {
			return refused(bays.Refuse(bays.InUse, "the zone has slots that have not ended; cancel them first"))
		}
		if found, err := t.change(`DELETE FROM zones WHERE lot = $1 AND id = $2`, lot, label(id)); !found {
			return orNotFound(err, "zone", id)
		}
		return nil
	})
}
