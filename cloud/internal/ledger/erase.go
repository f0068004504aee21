package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
)

// inPart is how many stays or facts one Erased fact names. It keeps each write short, here and at the gates.
const inPart = 25

// Eraser carries out requests to erase a plate. Each step can be repeated, so one that is cut short is simply begun again.
type Eraser struct{ rights *Rights }

func NewEraser(r *Rights) *Eraser { return &Eraser{rights: r} }

func erasureTurn(id uuid.UUID) string { return "erasure/" + id.String() }

// Erase returns once the cloud has erased what it can. From its first commit on, Resume would finish the request.
func (e *Eraser) Erase(ctx context.Context, lot string, p plate.Plate, by string) (privacy.Erasure, error) {
	l, id := e.rights.ledger, ids.New()
	aead, err := l.plateCipher()
	if err != nil {
		return privacy.Erasure{}, err
	}
	turn, err := l.Cluster.Take(ctx, erasureTurn(id))
	if err != nil {
		return privacy.Erasure{}, err
	}
	defer turn.Release()
	err = l.write(ctx, func(t *tx) error {
		if _, err := t.lot(lot); err != nil {
			return err
		}
		return t.exec(`INSERT INTO erasures VALUES ($1, $2, $3, $4, $5, 0, $6)`, id.String(), lot, nanos(t.now()), prose(by), aead.Seal(nil, nil, []byte(p), nil), []byte("[]"))
	})
	if err == nil {
		err = e.carryOn(turn.Ctx, id)
	}
	if err == nil {
		err = l.Scrub(ctx)
	}
	if err != nil {
		return privacy.Erasure{}, err
	}
	found, err := l.erasures(ctx, lot, `e.id = $2`, id.String())
	if len(found) == 0 {
		return privacy.Erasure{}, orNotFound(err, "erasure", id.String())
	}
	return found[0], err
}

// Resume goes on with the open requests: those cut short, those that keep a stay, and those for which a gate may yet bring more.
func (e *Eraser) Resume(ctx context.Context) error {
	l := e.rights.ledger
	open, err := queryAll(ctx, l.hot, column[uuid.UUID], `SELECT id FROM erasures WHERE length(plate) > 0 ORDER BY id`)
	for _, id := range open {
		turn, failure := l.Cluster.Try(ctx, erasureTurn(id))
		if turn != nil {
			failure = e.carryOn(turn.Ctx, id)
			turn.Release()
		}
		err = errors.Join(err, failure)
	}
	return errors.Join(err, l.Scrub(ctx))
}

// round is one go at a request, over the feed as far as head.
type round struct {
	*Ledger
	erasureRow
	request privacy.Request
	head    uint64
	kept    []privacy.KeptRecord
}

func (e *Eraser) carryOn(ctx context.Context, id uuid.UUID) error {
	l := e.rights.ledger
	row, err := queryOne(ctx, l.hot, scanErasure, selectErasures+` WHERE e.id = $1 AND length(e.plate) > 0`, id.String())
	if row == nil {
		return err
	}
	aead, err := l.plateCipher()
	if err != nil {
		return err
	}
	p, err := aead.Open(nil, nil, row.plate, nil)
	if err != nil {
		return err
	}
	r := round{Ledger: l, erasureRow: *row, request: privacy.Request{Plate: plate.Plate(p), At: row.RequestedAt}, kept: []privacy.KeptRecord{}}
	if r.head, err = e.rights.settledLength(ctx, r.lot); err != nil {
		return err
	}
	found, err := r.search(ctx)
	if err == nil {
		err = r.eraseTraces(ctx, found)
	}
	if err == nil && r.searched == 0 {
		_, err = inTurn(ctx, e.rights, r.lot, func() (struct{}, error) { return struct{}{}, r.eraseRights(ctx, found.loose) })
	}
	if err != nil {
		return err
	}
	return r.save(ctx)
}

// search returns what is new in the feed while gates may still bring something, and the stays that were kept.
func (r *round) search(ctx context.Context) (found traces, err error) {
	pending, err := pendingGates(ctx, r.hot, r.erasureRow, r.searched)
	if err == nil && (r.searched == 0 || len(pending) > 0 && r.head > r.searched) {
		if found, err = r.find(ctx, r.lot, r.request.Plate, r.searched, r.head); err == nil {
			err = r.eraseAsides(ctx)
		}
	}
	for _, kept := range r.Kept {
		if kept.Stay == uuid.Nil {
			r.kept = append(r.kept, kept)
		} else if !slices.Contains(found.stays, kept.Stay) {
			found.stays = append(found.stays, kept.Stay)
		}
	}
	return found, err
}

// step plans and erases in one transaction, so that nothing is erased that has just come to be needed.
func (r *round) step(ctx context.Context, always bool, plan func(*tx, *heldLot, *privacy.Plan) error) error {
	kept, err := writeFor(ctx, r.Ledger, func(t *tx) ([]privacy.KeptRecord, error) {
		p := privacy.Plan{Request: r.request, Erased: fact.Erased{Erasure: r.ID}}
		lot, err := t.lot(r.lot)
		if err == nil {
			err = plan(t, lot, &p)
		}
		if err != nil || p.Empty() && !always {
			return p.Kept, err
		}
		return p.Kept, t.authorAs(lot, fact.Header{At: t.now()}, p.Erased, fact.Personal{By: r.By})
	})
	r.kept = append(r.kept, kept...)
	return err
}

func (r *round) eraseTraces(ctx context.Context, found traces) error {
	for stays := range slices.Chunk(found.stays, inPart) {
		// A debt can be kept for years, and looking at it should not cost the writer anything.
		foreseen := privacy.Plan{Request: r.request}
		err := r.planStays(ctx, r.hot, &foreseen, stays)
		if err == nil && foreseen.Empty() {
			r.kept = append(r.kept, foreseen.Kept...)
		} else if err == nil {
			err = r.step(ctx, false, func(t *tx, _ *heldLot, p *privacy.Plan) error { return r.planStays(t.ctx, t, p, stays) })
		}
		if err != nil {
			return err
		}
	}
	return r.eraseFacts(ctx, slices.DeleteFunc(slices.Clone(found.loose), func(f fact.Fact) bool { return !retention.Lapses(f) }))
}

func (r *round) planStays(ctx context.Context, from source, p *privacy.Plan, stays []uuid.UUID) error {
	for _, id := range stays {
		facts, err := factsOf(ctx, from, id)
		if err != nil {
			return err
		}
		p.AddStay(id, facts, r.now())
	}
	return nil
}

func (r *round) eraseFacts(ctx context.Context, facts []fact.Fact) error {
	for part := range slices.Chunk(facts, inPart) {
		err := r.step(ctx, false, func(_ *tx, _ *heldLot, p *privacy.Plan) error {
			for _, f := range part {
				p.AddFact(f)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eraseAsides keeps the rest of a record where it can be told apart. Its digest stays, so that a repeat is not set aside anew.
func (r *round) eraseAsides(ctx context.Context) error {
	asides, err := r.asidesNaming(ctx, r.lot, r.request.Plate)
	for i := 0; err == nil && i < len(asides); i++ {
		record, unreadable := fact.BlankRecord(asides[i].Record, fact.Wholly)
		if unreadable != nil || privacy.Mentions(string(record), r.request.Plate) {
			record = []byte{}
		}
		err = r.write(ctx, func(t *tx) error {
			t.unscrubbed.Store(true)
			return t.exec(`UPDATE set_aside SET record = $2 WHERE key = $1`, asides[i].Key, record)
		})
	}
	return err
}

// save notes how far the round came, and forgets the plate once nothing more can turn up.
func (r *round) save(ctx context.Context) error {
	pending, err := pendingGates(ctx, r.hot, r.erasureRow, r.head)
	if err != nil {
		return err
	}
	slices.SortFunc(r.kept, privacy.KeptRecord.Compare)
	if len(pending) == 0 && !slices.ContainsFunc(r.kept, func(k privacy.KeptRecord) bool { return k.Stay != uuid.Nil }) {
		r.plate = []byte{}
	} else if r.searched == r.head && r.searched > 0 && slices.Equal(r.kept, r.Kept) {
		return nil
	}
	kept, err := json.Marshal(r.kept)
	if err != nil {
		return err
	}
	return r.write(ctx, func(t *tx) error {
		if len(r.plate) == 0 {
			t.unscrubbed.Store(true)
		}
		// The first round has written a fact, even to a feed that was empty.
		return t.exec(`UPDATE erasures SET plate = $2, searched = $3, kept = $4 WHERE id = $1`, r.ID.String(), r.plate, max(r.head, 1), kept)
	})
}
