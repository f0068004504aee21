package ledger

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/plate"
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
	return *s, nil
}

func (l *Ledger) Stay(ctx context.Context, id uuid.UUID) (Stay, error) {
	return stayByID(ctx, l.db, id)
}

// Search returns up to limit of a lot's stays, newest first: those of a plate
// or, if it has none, those of plates that contain it. An empty plate finds all.
func (l *Ledger) Search(ctx context.Context, lot string, p plate.Plate, limit int) (stays []stay.Stay, err error) {
	if _, err := l.Lot(ctx, lot); err != nil {
		return nil, err
	}
	// A plate is letters and digits, so it holds nothing that LIKE would read as a pattern.
	for _, match := range []string{`s.plate = $2 AND $2 <> ''`, `s.plate LIKE '%' || $2 || '%'`} {
		found, err := queryAll(ctx, l.db, scanStay,
			selectStays+` WHERE s.lot = $1 AND `+match+` AND s.state <> 'unlisted' ORDER BY s.began DESC, s.id DESC LIMIT $3`, lot, string(p), limit)
		for _, s := range found {
			stays = append(stays, s.Stay)
		}
		if err != nil || len(stays) > 0 {
			return stays, err
		}
	}
	return nil, nil
}
