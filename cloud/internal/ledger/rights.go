package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/wake"
)

// Rights is the operator's way to passes, blocklists and imports. A lot's calls take turns, and each
// first finishes any import that was cut short, so none sees or changes half of one.
type Rights struct {
	ledger *Ledger
	// Unfinished rings when a caller has left an import for FinishImports.
	Unfinished wake.Bell
}

func NewRights(l *Ledger) *Rights { return &Rights{ledger: l, Unfinished: wake.NewBell()} }

func (r *Rights) take(ctx context.Context, lot string) (*cluster.Turn, error) {
	turn, err := r.ledger.Cluster.Take(ctx, "rights/"+lot)
	if err != nil {
		return nil, err
	}
	if err := r.applyParts(turn.Ctx, lot); err != nil {
		turn.Release()
		return nil, err
	}
	return turn, nil
}

func inTurn[T any](ctx context.Context, r *Rights, lot string, work func() (T, error)) (none T, err error) {
	turn, err := r.take(ctx, lot)
	if err != nil {
		return none, err
	}
	defer turn.Release()
	return work()
}

// edit is one write in a lot's turn. Now is in the lot's zone.
func edit[T any](ctx context.Context, r *Rights, lot *policy.Policy, work func(t *tx, lot *heldLot, now time.Time) (T, error)) (none T, err error) {
	if err := checkOurs(lot); err != nil {
		return none, err
	}
	return inTurn(ctx, r, lot.ID, func() (T, error) {
		return writeFor(ctx, r.ledger, func(t *tx) (T, error) {
			held, err := t.lot(lot.ID)
			if err != nil {
				return none, err
			}
			return work(t, held, t.now().In(held.Zone))
		})
	})
}

func checkOurs(lot *policy.Policy) error {
	if lot.Provider != "" {
		return conflict(fmt.Errorf("provider %q runs this lot, and keeps its passes, its blocklist and its cars", lot.Provider))
	}
	return nil
}

// Passes lists a lot's passes in the order in which they were made.
func (r *Rights) Passes(ctx context.Context, lot *policy.Policy, q Listing) (Listed[rights.Pass], error) {
	return inTurn(ctx, r, lot.ID, func() (Listed[rights.Pass], error) { return r.passes(ctx, lot.ID, q) })
}

// Pass returns the pass with an id or a plate.
func (r *Rights) Pass(ctx context.Context, lot *policy.Policy, name string) (rights.Pass, error) {
	return inTurn(ctx, r, lot.ID, func() (rights.Pass, error) { return passNamed(ctx, r.ledger.hot, lot.ID, name) })
}

func passNamed(ctx context.Context, from source, lot, name string) (rights.Pass, error) {
	if id, err := uuid.Parse(name); err == nil {
		return passByID(ctx, from, lot, id)
	}
	one, _ := plate.Parse(name) // What is no plate has no pass.
	p, err := passOf(ctx, from, lot, one)
	if p == nil {
		return rights.Pass{}, orNotFound(err, "pass with the id or plate", name)
	}
	return *p, err
}

// CreatePass makes a pass. Asking again gives the same one.
func (r *Rights) CreatePass(ctx context.Context, lot *policy.Policy, change rights.Change) (rights.Pass, error) {
	return edit(ctx, r, lot, func(t *tx, lot *heldLot, now time.Time) (rights.Pass, error) {
		next, err := rights.NewPass().With(change, now)
		if err != nil {
			return next, refusal{err, err.Error()}
		}
		owner, err := passOf(t.ctx, t, lot.ID, next.Plates[0])
		if err != nil {
			return next, err
		}
		if owner != nil {
			if again, serves := owner.Reissued(change, now); serves {
				next = again
			}
		}
		return t.putChecked(lot, next, now)
	})
}

// EditPass changes the pass with an id or a plate. Decide is given the time in the lot's zone, and may run more than once.
func (r *Rights) EditPass(ctx context.Context, lot *policy.Policy, name string, decide func(rights.Pass, time.Time) (rights.Pass, error)) (rights.Pass, error) {
	return edit(ctx, r, lot, func(t *tx, lot *heldLot, now time.Time) (rights.Pass, error) {
		p, err := passNamed(t.ctx, t, lot.ID, name)
		if err != nil {
			return p, err
		}
		if p, err = decide(p, now); err != nil {
			return p, refusal{err, err.Error()}
		}
		return t.putChecked(lot, p, now)
	})
}

// putChecked is putPass, but takes a plate only from a pass that has ended.
func (t *tx) putChecked(lot *heldLot, next rights.Pass, now time.Time) (rights.Pass, error) {
	for _, one := range next.Plates {
		passes, err := claimants(t.ctx, t, lot.ID, one)
		if err != nil {
			return next, err
		}
		if len(passes) == 0 || passes[0] == next.ID {
			continue
		}
		owner, err := passByID(t.ctx, t, lot.ID, passes[0])
		if err != nil {
			return next, err
		}
		if owner.Status(now) != rights.Ended {
			return next, conflict(errors.New(owner.Taken(one)))
		}
	}
	return t.putPass(lot, next)
}

// ResetPassback ends the open stays of a pass's plates as missed exits, and returns their ids.
func (r *Rights) ResetPassback(ctx context.Context, lot *policy.Policy, name string) ([]uuid.UUID, error) {
	return edit(ctx, r, lot, func(t *tx, lot *heldLot, now time.Time) ([]uuid.UUID, error) {
		p, err := passNamed(t.ctx, t, lot.ID, name)
		ended := []uuid.UUID{}
		for i := 0; err == nil && i < len(p.Plates); i++ {
			var open []uuid.UUID
			open, err = queryAll(t.ctx, t, column[uuid.UUID], `SELECT id FROM stays WHERE lot = $1 AND plate = $2 AND state = 'inside'`, lot.ID, string(p.Plates[i]))
			ended = append(ended, open...)
		}
		// The earliest goes first, so that none is priced as if it had been crowded out by one that was not there.
		slices.SortFunc(ended, func(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) })
		for i := 0; err == nil && i < len(ended); i++ {
			err = t.endMissed(access.Of(ctx).Name, lot, ended[i], now)
		}
		return ended, err
	})
}

func (t *tx) endMissed(by string, lot *heldLot, id uuid.UUID, now time.Time) error {
	s, err := stayByID(t.ctx, t, id)
	if err != nil {
		return err
	}
	exited := s.Close("", fact.ReasonMissed, now)
	if due := s.Due(now); lot.NeedsReview(due) {
		exited.Review = due
	}
	return t.authorFor(by, lot, s.Stay, now, exited)
}
