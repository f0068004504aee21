package ledger

import (
	"context"
	"database/sql"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

// ofOwnStay ends a query for a stay's facts. It finds none of another lot's, whatever id a gate names.
const ofOwnStay = ` FROM facts f WHERE f.stay = $2 AND EXISTS (SELECT 1 FROM stays s WHERE s.id = $2 AND s.lot = $1)`

func scanHorizons(rows *sql.Rows) (old retention.Horizons, err error) {
	err = rows.Scan(&old.Over, &old.Open)
	return old, err
}

// withoutOld leaves out, of the records that follow a feed number, what a gate would only trim.
func (f Feed) withoutOld(ctx context.Context, after uint64, records []wire.Record) (recent []wire.Record, err error) {
	old, err := queryOne(ctx, f.ledger.hot, scanHorizons, `SELECT old_closed, old_open FROM calendars WHERE lot = $1`, f.gate.Lot)
	if old == nil {
		return records, err
	}
	outlived := map[uuid.UUID]bool{}
	for i, record := range records {
		if after+uint64(i) >= old.Over {
			return append(recent, records[i:]...), nil
		}
		next, unreadable := fact.Decode(record)
		omit, known := outlived[next.Stay]
		switch booked, isBooked := next.Body.(fact.Booked); {
		case unreadable != nil:
			omit = false
		case isBooked:
			if omit, err = f.longOver(ctx, booked.With(next.Personal)); err != nil {
				return nil, err
			}
		case next.Stay == uuid.Nil:
			omit = retention.Passing(next)
		case !known:
			if omit, err = f.outlived(ctx, next.Stay, *old); err != nil {
				return nil, err
			}
			outlived[next.Stay] = omit
		}
		if !omit {
			recent = append(recent, record)
		}
	}
	return recent, nil
}

func (f Feed) outlived(ctx context.Context, id uuid.UUID, old retention.Horizons) (bool, error) {
	all, err := queryAll(ctx, f.ledger.hot, scanNumbered, `SELECT f.n, f.record`+ofOwnStay, f.gate.Lot, id.String())
	facts, latest := make([]fact.Fact, len(all)), uint64(0)
	for i, one := range all {
		facts[i], latest = one.Fact, max(latest, one.n)
	}
	return len(all) > 0 && old.Outlived(stay.Fold(id, facts), facts, latest), err
}

// Differing returns a stay's records, unless the gate's digest shows that it holds the same.
func (f Feed) Differing(ctx context.Context, theirs wire.Digest) ([]wire.Record, error) {
	ids, err := queryAll(ctx, f.ledger.hot, column[uuid.UUID], `SELECT f.id`+ofOwnStay, f.gate.Lot, theirs.Group.String())
	if err != nil || wire.DigestOf(theirs.Group, ids) == theirs {
		return nil, err
	}
	return queryAll(ctx, f.ledger.hot, func(rows *sql.Rows) (wire.Record, error) { return column[[]byte](rows) },
		`SELECT f.record`+ofOwnStay+` ORDER BY f.n`, f.gate.Lot, theirs.Group.String())
}
