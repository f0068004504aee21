package ledger

import (
	"context"
	"database/sql"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func (t *tx) saveBlock(lot *heldLot, f fact.Fact, b fact.Blocked) error {
	if f.Personal.Plate == "" {
		return nil
	}
	return t.exec(`INSERT INTO blocked VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (lot, plate) DO UPDATE
		SET rank = excluded.rank, revision = excluded.revision, until = excluded.until, reason = excluded.reason WHERE excluded.rank > blocked.rank`,
		lot.ID, string(f.Personal.Plate), rankOf(b.Revision, f), b.Revision, nanos(b.Until), append([]byte{}, f.Personal.Note...))
}

type blockRow struct {
	rights.Block
	revision int64
}

const selectBlocked = `SELECT plate, revision, until, reason FROM blocked WHERE lot = $1`

func scanBlock(rows *sql.Rows) (b blockRow, err error) {
	var reason []byte
	err = rows.Scan(&b.Plate, &b.revision, instant{&b.Until}, &reason)
	b.Reason = string(reason)
	return b, err
}

// putBlock writes a plate's next state, unless that is the same, and reports whether it wrote.
func (t *tx) putBlock(lot *heldLot, next rights.Block) (bool, error) {
	old, err := queryOne(t.ctx, t, scanBlock, selectBlocked+` AND plate = $2`, lot.ID, string(next.Plate))
	if old == nil {
		old = &blockRow{Block: rights.Block{Plate: next.Plate}}
	}
	if err != nil || old.Same(next) {
		return false, err
	}
	now := t.now()
	body := fact.Blocked{Revision: fact.NextRevision(old.revision, now), Until: next.Until}
	return true, t.authorAs(lot, fact.Header{At: now}, body, fact.Personal{Plate: next.Plate, Note: next.Reason})
}

// Blocklist is in the order of its plates, and has those whose time has run out too.
func (r *Rights) Blocklist(ctx context.Context, lot *policy.Policy, q Listing) (Listed[rights.Block], error) {
	return inTurn(ctx, r, lot.ID, func() (Listed[rights.Block], error) { return r.blocklist(ctx, lot.ID, q) })
}

func (r *Rights) blocklist(ctx context.Context, lot string, q Listing) (Listed[rights.Block], error) {
	scan := func(rows *sql.Rows) (rights.Block, error) {
		row, err := scanBlock(rows)
		return row.Block, err
	}
	read := func(after string, rows int) ([]rights.Block, error) {
		if q.Plate != "" {
			return queryAll(ctx, r.ledger.db, scan, selectBlocked+` AND until <> 0 AND plate > $2 AND plate = $3`, lot, after, string(q.Plate))
		}
		return queryAll(ctx, r.ledger.db, scan, selectBlocked+` AND until <> 0 AND plate > $2 ORDER BY plate LIMIT $3`, lot, after, rows)
	}
	pick := func(b rights.Block) (rights.Block, bool, error) { return b, q.FindsBlock(b), nil }
	return fillPage(q, read, func(b rights.Block) string { return string(b.Plate) }, pick)
}

func (r *Rights) Block(ctx context.Context, lot *policy.Policy, b rights.Block) error {
	_, err := edit(ctx, r, lot, func(t *tx, lot *heldLot, _ time.Time) (bool, error) { return t.putBlock(lot, b) })
	return err
}

func (r *Rights) Unblock(ctx context.Context, lot *policy.Policy, p plate.Plate) error {
	listed, err := edit(ctx, r, lot, func(t *tx, lot *heldLot, _ time.Time) (bool, error) { return t.putBlock(lot, rights.Block{Plate: p}) })
	if !listed {
		return orNotFound(err, "blocked plate", string(p))
	}
	return err
}
