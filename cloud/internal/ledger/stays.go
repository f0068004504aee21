package ledger

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Stay is a stay and the lot that it is in.
type Stay struct {
	stay.Stay
	Lot string
}

const selectStays = `SELECT s.lot, s.folded, t.rules FROM stays s LEFT JOIN tariffs t ON t.hash = s.tariff`

func scanStay(rows *sql.Rows) (s Stay, err error) {
	var folded, rules []byte
	if err := rows.Scan(&s.Lot, &folded, &rules); err != nil {
		return s, err
	}
	err = json.Unmarshal(folded, &s.Stay)
	if rules != nil {
		// A later version's tariff leaves the stay unpriced, which a quote reports.
		s.Rules, _ = tariff.Decode(rules)
	}
	return s, err
}

func stayByID(ctx context.Context, from source, id uuid.UUID) (Stay, error) {
	s, err := queryOne(ctx, from, scanStay, selectStays+` WHERE s.id = $1`, id.String())
	if s == nil {
		return Stay{}, orNotFound(err, "stay", id.String())
	}
	s.Stay, err = withCover(ctx, from, s.Lot, s.Stay)
	return *s, err
}

func tariffKey(hash tariff.Hash) key { return key{id: label(string(hash))} }

func scanTariff(rows *sql.Rows, into map[key]*tariff.Tariff) error {
	var hash key
	var rules []byte
	err := rows.Scan(&hash.id, &rules)
	into[hash], _ = tariff.Decode(rules) // As in scanStay.
	return err
}

// selectPlatesWithRights finds the plates for which withCover may find anything.
const selectPlatesWithRights = `SELECT w.lot, w.id, TRUE FROM wanted w CROSS JOIN pass_plates p WHERE p.lot = w.lot AND p.plate = w.id
	UNION ALL SELECT w.lot, w.id, TRUE FROM wanted w CROSS JOIN bay_passes b WHERE b.lot = w.lot AND b.plate = w.id`

// pricedStay is stayByID by way of the memos.
func (t *tx) pricedStay(id uuid.UUID) (Stay, error) {
	held, err := t.memos.stays.get(t, stayKey(id))
	if err != nil {
		return Stay{}, err
	}
	if held == nil || len(held.facts) == 0 {
		// A stay that is known only from a ticket has its row, and no facts.
		return stayByID(t.ctx, t, id)
	}
	s := Stay{Stay: held.folded(id), Lot: held.lot}
	if s.Rules, err = t.memos.tariffs.get(t, tariffKey(s.Tariff)); err != nil {
		return s, err
	}
	hasRights, err := t.memos.rights.get(t, plateKey(s.Lot, s.Plate))
	if hasRights {
		s.Stay, err = withCover(t.ctx, t, s.Lot, s.Stay)
	}
	return s, err
}

// withCover readies an open stay for pricing.
func withCover(ctx context.Context, from source, lot string, s stay.Stay) (stay.Stay, error) {
	if s.State() == stay.Inside && (s.Rules != nil || s.Flat != nil) {
		return withRights(ctx, from, lot, s)
	}
	return s, nil
}

// withRights gives a stay that has an entry its plate's pass and bookings.
func withRights(ctx context.Context, from source, lot string, s stay.Stay) (_ stay.Stay, err error) {
	if s.Cover, err = coverOf(ctx, from, lot, s); err == nil {
		s.Bays, err = bayPassesOf(ctx, from, lot, s.Plate, s.BaysAfter())
	}
	return s, err
}

func (l *Ledger) Stay(ctx context.Context, id uuid.UUID) (Stay, error) {
	return stayByID(ctx, l.hot, id)
}
