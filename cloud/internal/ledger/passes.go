package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// saveRight brings the row of a pass or a blocked plate up to date with a fact, unless it has a later one.
func (t *tx) saveRight(lot *heldLot, f fact.Fact, from string) error {
	switch body := f.Body.(type) {
	case fact.Pass:
		p := rights.Pass{Pass: body.With(f.Personal)}
		if from == "" {
			// That is nearly always so, and spares authorPass a statement.
			last, _ := p.Latest()
			p.GrantedFrom = last.From
		}
		return t.savePass(lot, p, rankOf(body.Revision, f))
	case fact.Blocked:
		return t.saveBlock(lot, f, body)
	}
	return nil
}

// rankOf sorts as fact.Revision does.
func rankOf(revision int64, f fact.Fact) string { return fmt.Sprintf("%016x%x", revision, f.ID[:]) }

func (t *tx) savePass(lot *heldLot, p rights.Pass, rank string) error {
	state, err := json.Marshal(p.Pass)
	if err != nil {
		return err
	}
	t.memos.rights.forget()
	id := p.ID.String()
	row := []any{lot.ID, id, rank, state, nanos(p.GrantedFrom)}
	latest, err := t.change(`INSERT INTO passes VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, row...)
	if err == nil && !latest {
		latest, err = t.replacePass(lot, id, row)
	}
	for i := 0; err == nil && latest && i < len(p.Plates); i++ {
		err = t.exec(`INSERT INTO pass_plates VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, lot.ID, string(p.Plates[i]), id, rank)
	}
	return err
}

// replacePass overwrites a row of a lower rank, and frees its plates.
func (t *tx) replacePass(lot *heldLot, id string, row []any) (replaced bool, err error) {
	old, err := queryOne(t.ctx, t, scanPass, selectPasses+` WHERE p.lot = $1 AND p.id = $2`, lot.ID, id)
	if old == nil {
		return false, err
	}
	replaced, err = t.change(`UPDATE passes SET rank = $3, state = $4, granted_from = $5 WHERE lot = $1 AND id = $2 AND rank < $3`, row...)
	for i := 0; err == nil && replaced && i < len(old.Plates); i++ {
		err = t.exec(`DELETE FROM pass_plates WHERE lot = $1 AND plate = $2 AND pass = $3`, lot.ID, string(old.Plates[i]), id)
	}
	return replaced, err
}

const selectPasses = `SELECT p.state, p.granted_from FROM passes p`

func scanPass(rows *sql.Rows) (p rights.Pass, err error) {
	var state []byte
	if err := rows.Scan(&state, instant{&p.GrantedFrom}); err != nil {
		return p, err
	}
	return p, json.Unmarshal(state, &p.Pass)
}

// claimants returns the passes that name a plate. The first is the one that has it.
func claimants(ctx context.Context, from source, lot string, p plate.Plate) ([]uuid.UUID, error) {
	return queryAll(ctx, from, column[uuid.UUID], `SELECT pass FROM pass_plates WHERE lot = $1 AND plate = $2 ORDER BY rank DESC`, lot, string(p))
}

// passByID returns a pass with only the plates that it has.
func passByID(ctx context.Context, from source, lot string, id uuid.UUID) (rights.Pass, error) {
	stored, err := queryOne(ctx, from, scanPass, selectPasses+` WHERE p.lot = $1 AND p.id = $2`, lot, id.String())
	if stored == nil {
		return rights.Pass{}, orNotFound(err, "pass", id.String())
	}
	return withOwnPlates(ctx, from, lot, *stored)
}

// withOwnPlates takes from a pass the plates that others have.
func withOwnPlates(ctx context.Context, from source, lot string, stored rights.Pass) (rights.Pass, error) {
	p := stored
	for _, one := range stored.Plates {
		passes, err := claimants(ctx, from, lot, one)
		if err != nil {
			return p, err
		}
		if slices.Index(passes, p.ID) != 0 {
			p = p.Without(one)
		}
	}
	return p, nil
}

// passOf returns the pass that has a plate, or nil.
func passOf(ctx context.Context, from source, lot string, p plate.Plate) (*rights.Pass, error) {
	passes, err := claimants(ctx, from, lot, p)
	if len(passes) == 0 {
		return nil, err
	}
	found, err := passByID(ctx, from, lot, passes[0])
	return &found, err
}

// putPass writes a pass's next state, unless that is the same. A new pass has no id yet.
func (t *tx) putPass(lot *heldLot, next rights.Pass) (_ rights.Pass, err error) {
	var old rights.Pass
	if next.ID == uuid.Nil {
		next.ID = ids.New()
	} else if old, err = passByID(t.ctx, t, lot.ID, next.ID); err != nil || old.Same(next) {
		return old, err
	}
	// No other pass may go on naming a plate that this one takes or gives up, or the plate could fall back to it.
	moving := slices.Concat(next.Plates, old.Without(next.Plates...).Plates)
	for _, one := range moving {
		others, err := claimants(t.ctx, t, lot.ID, one)
		for i := 0; err == nil && i < len(others); i++ {
			if others[i] != next.ID {
				err = t.takePlates(lot, others[i], moving)
			}
		}
		if err != nil {
			return next, err
		}
	}
	next.Revision = old.Revision
	return t.authorPass(lot, next)
}

func (t *tx) takePlates(lot *heldLot, from uuid.UUID, plates []plate.Plate) error {
	p, err := passByID(t.ctx, t, lot.ID, from)
	if err == nil {
		_, err = t.authorPass(lot, p.Without(plates...))
	}
	return err
}

func (t *tx) authorPass(lot *heldLot, p rights.Pass) (rights.Pass, error) {
	now := t.now()
	p.Revision = fact.NextRevision(p.Revision, now)
	err := t.authorAs(lot, fact.Header{At: now}, fact.Pass{Terms: p.Terms}, fact.Personal{Plates: p.Plates, Holder: p.Holder})
	if last, _ := p.Latest(); err != nil || p.GrantedFrom.Equal(last.From) {
		return p, err
	}
	return p, t.exec(`UPDATE passes SET granted_from = $3 WHERE lot = $1 AND id = $2`, lot.ID, p.ID.String(), nanos(p.GrantedFrom))
}

// coverOf returns what its plate's pass does for a stay, or nil.
func coverOf(ctx context.Context, from source, lot string, s stay.Stay) (*pass.Cover, error) {
	p, err := passOf(ctx, from, lot, s.Plate)
	if p == nil || err != nil {
		return nil, err
	}
	var others []stay.Stay
	for _, other := range p.Without(s.Plate).Plates {
		// The very stay that a gate would take: the last before this one, in the order of stay.NewestFirst.
		earlier, err := queryOne(ctx, from, scanStay, selectStays+` WHERE s.lot = $1 AND s.plate = $2 AND s.began <= $3 AND (s.began < $3 OR s.id < $4)
			AND s.state <> 'unlisted' ORDER BY s.began DESC, s.id DESC LIMIT 1`, lot, string(other), s.Began().UnixNano(), s.ID.String())
		if err != nil {
			return nil, err
		}
		if earlier != nil {
			others = append(others, earlier.Stay)
		}
	}
	return s.CoverFrom(p.Pass, others), nil
}
