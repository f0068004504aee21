package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// passRow is a pass that has not been decoded, as a search need not decode most.
type passRow struct {
	id          string
	state       []byte
	grantedFrom time.Time
}

func scanPassRow(rows *sql.Rows) (row passRow, err error) {
	err = rows.Scan(&row.id, &row.state, instant{&row.grantedFrom})
	return row, err
}

// passes gives each with only the plates that it has.
func (r *Rights) passes(ctx context.Context, lot string, q Listing) (page Listed[rights.Pass], err error) {
	l := r.ledger
	if q.Plate != "" {
		p, err := passOf(ctx, l.hot, lot, q.Plate)
		if p != nil && p.ID.String() > q.After && q.FindsPass(*p) {
			page.Items = append(page.Items, *p)
		}
		return page, err
	}
	// A page asks after its own plates. For the whole list, one look at all the lot's is quicker.
	var lost map[uuid.UUID][]plate.Plate
	if q.Limit == 0 {
		if lost, err = l.lostPlates(ctx, lot); err != nil {
			return page, err
		}
	}
	own := func(p rights.Pass) (rights.Pass, error) {
		if q.Limit == 0 {
			return p.Without(lost[p.ID]...), nil
		}
		return withOwnPlates(ctx, l.hot, lot, p)
	}
	read := func(after string, rows int) ([]passRow, error) {
		return queryAll(ctx, l.db, scanPassRow, `SELECT id, state, granted_from FROM passes WHERE lot = $1 AND id > $2 ORDER BY id LIMIT $3`, lot, after, rows)
	}
	return fillPage(q, read, func(row passRow) string { return row.id }, func(row passRow) (p rights.Pass, found bool, err error) {
		if !q.MayFind(row.state) {
			return p, false, nil
		}
		p.GrantedFrom = row.grantedFrom
		if err := json.Unmarshal(row.state, &p.Pass); err != nil || !q.FindsPass(p) {
			return p, false, err
		}
		p, err = own(p)
		return p, q.FindsPass(p), err
	})
}

// lostPlates returns, for each pass, the plates that it names and a later one has.
func (l *Ledger) lostPlates(ctx context.Context, lot string) (map[uuid.UUID][]plate.Plate, error) {
	lost := map[uuid.UUID][]plate.Plate{}
	_, err := queryAll(ctx, l.db, func(rows *sql.Rows) (id uuid.UUID, err error) {
		var one plate.Plate
		err = rows.Scan(&id, &one)
		lost[id] = append(lost[id], one)
		return id, err
	}, `SELECT a.pass, a.plate FROM pass_plates a
		WHERE a.lot = $1 AND a.plate IN (SELECT plate FROM pass_plates WHERE lot = $1 GROUP BY plate HAVING count(*) > 1)
		AND a.rank < (SELECT max(b.rank) FROM pass_plates b WHERE b.lot = $1 AND b.plate = a.plate)`, lot)
	return lost, err
}
