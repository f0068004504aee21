package ledger

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// platesInPart keeps each write of an import to about groupTime, since notices wait behind it.
const platesInPart = 100

// Import is a file for a lot. A dry run checks and counts, and writes nothing.
type Import struct {
	Lot    *policy.Policy
	File   rights.File
	DryRun bool
}

func (r *Rights) ImportPasses(ctx context.Context, in Import) (rights.Merged, error) {
	return r.merge(ctx, in, func(now time.Time) (*rights.Plan, error) {
		list, err := r.passes(ctx, in.Lot.ID, Listing{})
		if err != nil {
			return nil, err
		}
		return rights.PlanPasses(in.File, list.Items, now)
	})
}

func (r *Rights) ImportBlocklist(ctx context.Context, in Import) (rights.Merged, error) {
	return r.merge(ctx, in, func(now time.Time) (*rights.Plan, error) {
		list, err := r.blocklist(ctx, in.Lot.ID, Listing{})
		if err != nil {
			return nil, err
		}
		return rights.PlanBlocks(in.File, list.Items, now)
	})
}

func (r *Rights) ImportCars(ctx context.Context, in Import) (rights.Merged, error) {
	return r.merge(ctx, in, func(now time.Time) (*rights.Plan, error) {
		return rights.PlanCars(in.File, in.Lot, now, func(car rights.Car) (*stay.Stay, error) {
			return r.ledger.accountOf(ctx, r.ledger.hot, in.Lot.ID, car)
		})
	})
}

// merge returns once a plan has been applied. From the one commit that stages it, it will be, whatever becomes of the caller or the process.
func (r *Rights) merge(ctx context.Context, in Import, plan func(now time.Time) (*rights.Plan, error)) (rights.Merged, error) {
	if err := checkOurs(in.Lot); err != nil {
		return rights.Merged{}, err
	}
	turn, err := r.take(ctx, in.Lot.ID)
	if err != nil {
		return rights.Merged{}, err
	}
	defer turn.Release()
	planned, err := plan(r.ledger.now().In(in.Lot.Zone))
	if err != nil {
		return rights.Merged{}, err
	}
	if in.DryRun || len(planned.Steps) == 0 {
		return planned.Merged, nil
	}
	return planned.Merged, errors.Join(r.stage(turn.Ctx, in.Lot.ID, planned.Steps), r.applyParts(ctx, in.Lot.ID))
}

func (r *Rights) stage(turn context.Context, lot string, steps []rights.Step) error {
	// Packing comes first, and makes the commit a tenth of the size.
	var parts [][]byte
	packer := gzip.NewWriter(nil)
	for len(steps) > 0 {
		n := 0
		for plates := 0; n < len(steps) && plates < platesInPart; n++ {
			plates += len(steps[n].Plates())
		}
		var part bytes.Buffer
		packer.Reset(&part)
		if err := errors.Join(json.NewEncoder(packer).Encode(steps[:n]), packer.Close()); err != nil {
			return err
		}
		parts, steps = append(parts, part.Bytes()), steps[n:]
	}
	return r.ledger.write(turn, func(t *tx) error {
		// The plan was made from lists that another replica may have changed, if it has had the turn since.
		err := turn.Err()
		for n := 0; err == nil && n < len(parts); n++ {
			err = t.exec(`INSERT INTO import_parts VALUES ($1, $2, $3)`, lot, n, parts[n])
		}
		return err
	})
}

type importPart struct {
	n      int64
	packed []byte
	steps  []rights.Step
}

func scanPart(rows *sql.Rows) (part importPart, err error) {
	if err := rows.Scan(&part.n, &part.packed); err != nil {
		return part, err
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(part.packed))
	if err == nil {
		err = json.NewDecoder(unpacked).Decode(&part.steps)
	}
	return part, err
}

func (r *Rights) nextPart(ctx context.Context, lot string) (*importPart, error) {
	return queryOne(ctx, r.ledger.hot, scanPart, `SELECT n, steps FROM import_parts WHERE lot = $1 ORDER BY n LIMIT 1`, lot)
}

// applyParts finishes a lot's import, if it has one. It needs the lot's turn.
func (r *Rights) applyParts(ctx context.Context, lot string) error {
	for {
		part, err := r.nextPart(ctx, lot)
		if part != nil {
			err = r.ledger.write(ctx, func(t *tx) error { return t.applyPart(lot, *part) })
		}
		if err != nil {
			r.Unfinished.Ring()
		}
		if part == nil || err != nil {
			return err
		}
	}
}

func (t *tx) applyPart(id string, part importPart) error {
	lot, err := t.lot(id)
	if err != nil {
		return err
	}
	// A commit can succeed and still be reported as failed, and is then tried again. After a pause, the number may be a later import's.
	if waiting, err := t.change(`DELETE FROM import_parts WHERE lot = $1 AND n = $2 AND steps = $3`, id, part.n, part.packed); !waiting {
		return err
	}
	for i := 0; err == nil && i < len(part.steps); i++ {
		switch step := part.steps[i]; {
		case step.Pass != nil:
			_, err = t.putPass(lot, *step.Pass)
		case step.Block != nil:
			_, err = t.putBlock(lot, *step.Block)
		case step.Car != nil:
			err = t.admit(lot, *step.Car)
		default:
			err = t.sendTariff(lot, step.Rules)
		}
	}
	return err
}

// FinishImports applies what is left of every lot's import.
func (r *Rights) FinishImports(ctx context.Context) error {
	lots, err := queryAll(ctx, r.ledger.db, column[string], `SELECT DISTINCT lot FROM import_parts`)
	for _, lot := range lots {
		_, failure := inTurn(ctx, r, lot, func() (struct{}, error) { return struct{}{}, nil })
		err = errors.Join(err, failure)
	}
	return err
}
