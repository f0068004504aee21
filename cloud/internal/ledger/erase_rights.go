package ledger

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// eraseRights ends the first round. It needs the lot's turn, so that no pass or block changes under it.
func (r *round) eraseRights(ctx context.Context, loose []fact.Fact) error {
	p, now := r.request.Plate, r.now()
	held, err := passOf(ctx, r.hot, r.lot, p)
	if err != nil {
		return err
	}
	block, err := blockOf(ctx, r.hot, r.lot, p)
	if err != nil {
		return err
	}
	var keptPass uuid.UUID
	// A pass that has ended may still cover part of a stay that is kept.
	if held != nil && (held.Status(now) != rights.Ended || len(r.kept) > 0) {
		keptPass, r.kept = held.ID, append(r.kept, privacy.KeptRecord{Reason: privacy.OnPass, Pass: held.ID})
	}
	blocked := block != nil && block.Status(now) != rights.Ended
	if blocked {
		r.kept = append(r.kept, privacy.KeptRecord{Reason: privacy.Blocked})
	}
	paying, err := r.eraseBookings(ctx)
	if err != nil {
		return err
	}
	going, booked, err := r.spentBayPasses(ctx, loose)
	if err != nil {
		return err
	}
	if booked || paying {
		r.kept = append(r.kept, privacy.KeptRecord{Reason: privacy.Booked})
	}
	var passes []uuid.UUID
	for _, f := range loose {
		if body, isPass := f.Body.(fact.Pass); isPass && body.ID != keptPass {
			going, passes = append(going, f), append(passes, body.ID)
		} else if f.Body.Kind() == fact.KindBlocked && (!blocked || f.Personal.Plate != p) {
			going = append(going, f)
		}
	}
	// This is written even if it names nothing, since a gate's answer to it shows that the gate has no more to bring.
	err = r.step(ctx, true, func(t *tx, lot *heldLot, plan *privacy.Plan) error {
		return errors.Join(t.leavePasses(lot, plan, passes), t.blankRemarks(remarksOnCommands, lot.ID, p))
	})
	if err != nil {
		return err
	}
	return r.eraseFacts(ctx, going)
}

// leavePasses lets the passes that a plate has been on go on without it. One that is left with no plate loses its holder.
func (t *tx) leavePasses(lot *heldLot, plan *privacy.Plan, passes []uuid.UUID) error {
	for _, id := range passes {
		p, err := queryOne(t.ctx, t, scanPass, selectPasses+` WHERE p.lot = $1 AND p.id = $2`, lot.ID, id.String())
		switch {
		case p == nil:
		case len(p.Plates) > 1 && slices.Contains(p.Plates, plan.Plate):
			_, err = t.authorPass(lot, p.Without(plan.Plate))
		case len(p.Plates) == 0 && p.Holder != "":
			var inForce *uuid.UUID
			if inForce, err = queryOne(t.ctx, t, column[uuid.UUID], `SELECT substr(rank, 17) FROM passes WHERE lot = $1 AND id = $2`, lot.ID, id.String()); inForce != nil {
				plan.Facts = append(plan.Facts, fact.Ref{ID: *inForce})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
