package ledger

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const (
	// leastLookahead is the smallest batch for which reading ahead takes fewer statements than it saves.
	leastLookahead = 8
	// keysAtOnce is how many keys one query asks about.
	keysAtOnce = 64
)

// lookahead has the answers to what a batch of one lot's facts will ask, read in a few queries under the lot's lock.
// A key that is missing is asked of the database, so the zero value is no lookahead, and forgetting is always safe.
type lookahead struct {
	known map[uuid.UUID]bool
	// owners has each stay's lot, which is empty for a new stay, and erased has the depth for each fact and stay.
	owners map[uuid.UUID]string
	erased map[uuid.UUID]fact.Depth
	pasts  map[uuid.UUID]past
	passes map[plate.Plate]bool
	// strangers says of a gate whether it is another lot's.
	strangers map[string]bool
	// orphans has the plate of every exit with no entry after since.
	orphans map[string]bool
	since   time.Time
}

// past is a stay and the facts that it was folded from.
type past struct {
	facts  []fact.Fact
	folded stay.Stay
}

// inBatch runs work, which adds some of the facts, with their reads made beforehand and their rows written afterwards.
func (t *tx) inBatch(lot *heldLot, facts []fact.Fact, work func() error) error {
	if len(facts) < leastLookahead {
		return work()
	}
	defer func() { t.ahead, t.unwritten = lookahead{}, nil }()
	if err := t.readAhead(lot, facts); err != nil {
		return err
	}
	t.unwritten = &unwritten{rebooked: map[uuid.UUID][2]stay.Stay{}}
	if err := work(); err != nil {
		return err
	}
	for _, change := range t.unwritten.rebooked {
		t.rebook(lot, change[0], change[1])
	}
	return t.writeOut()
}

func (t *tx) readAhead(lot *heldLot, facts []fact.Fact) error {
	a := lookahead{
		known: map[uuid.UUID]bool{}, owners: map[uuid.UUID]string{}, erased: map[uuid.UUID]fact.Depth{},
		pasts: map[uuid.UUID]past{}, passes: map[plate.Plate]bool{}, strangers: map[string]bool{}, orphans: map[string]bool{},
	}
	for _, f := range facts {
		a.known[f.ID] = false
	}
	err := lookUp(t, a.known, `SELECT id, TRUE FROM facts WHERE lot = $1 AND id IN (%s)`, lot.ID)
	for _, f := range facts {
		if !a.known[f.ID] {
			a.expect(f)
		}
	}
	if t.ahead = a; err != nil || a.since.IsZero() {
		return err
	}
	orphans, err := queryAll(t.ctx, t, column[string], `SELECT plate FROM stays WHERE lot = $1 AND state = 'no_entry' AND began > $2`, lot.ID, a.since.UnixNano())
	for _, p := range orphans {
		a.orphans[p] = true
	}
	err = errors.Join(err,
		lookUp(t, a.owners, `SELECT id, lot FROM stays WHERE id IN (%s)`),
		lookUp(t, a.erased, `SELECT id, depth FROM erased WHERE lot = $1 AND id IN (%s)`, lot.ID),
		lookUp(t, a.passes, `SELECT plate, TRUE FROM pass_plates WHERE lot = $1 AND plate IN (%s)`, lot.ID),
		lookUp(t, a.passes, `SELECT plate, TRUE FROM bay_passes WHERE lot = $1 AND plate IN (%s)`, lot.ID))
	for id, owner := range a.owners {
		if owner == "" {
			a.pasts[id] = past{folded: stay.Fold(id, nil)}
		}
	}
	return err
}

// expect notes the keys of a new fact, each with the answer for a key that has no row.
func (a *lookahead) expect(f fact.Fact) {
	a.erased[f.ID], a.erased[f.Stay] = fact.Untouched, fact.Untouched
	for _, id := range staysNamed(f) {
		if id != uuid.Nil {
			a.owners[id] = ""
		}
	}
	if f.Body.Kind() == fact.KindExited {
		a.passes[f.Personal.Plate] = false
	}
	if a.since.IsZero() || f.At.Before(a.since) {
		a.since = f.At
	}
}

// lookUp fills in a map from a query that gives keys and values. Its %s is a list of keys, which follows the args.
func lookUp[K comparable, V any](t *tx, into map[K]V, query string, args ...any) error {
	query = t.positional(fmt.Sprintf(query, placeholders(len(args), keysAtOnce)))
	for keys := range slices.Chunk(slices.Collect(maps.Keys(into)), keysAtOnce) {
		all := slices.Grow(slices.Clone(args), keysAtOnce)
		// A short list repeats its last key, so that one statement serves.
		for i := range keysAtOnce {
			all = append(all, keys[min(i, len(keys)-1)])
		}
		if _, err := queryAll(t.ctx, t, func(rows *sql.Rows) (key K, err error) {
			var value V
			if err = rows.Scan(&key, &value); err == nil {
				into[key] = value
			}
			return key, err
		}, query, all...); err != nil {
			return err
		}
	}
	return nil
}

// note keeps the answers true as a fact is added.
func (a *lookahead) note(f fact.Fact) {
	if a.known != nil {
		a.known[f.ID] = true
	}
	switch f.Body.(type) {
	case fact.Pass, fact.Booked:
		a.passes = nil
	case fact.Erased:
		a.erased, a.pasts = nil, nil
	}
}

// noteStay does so as a stay is saved.
func (a *lookahead) noteStay(lot string, s stay.Stay) {
	if a.owners == nil {
		return
	}
	if a.owners[s.ID] = lot; s.State() == stay.NoEntry {
		a.orphans[label(string(s.Plate))] = true
	}
}

// noOrphanAfter reports whether a stay's plate surely has no later exit that lacks an entry.
func (a *lookahead) noOrphanAfter(s stay.Stay) bool {
	return !a.since.IsZero() && !s.Began().Before(a.since) && !a.orphans[label(string(s.Plate))]
}

// refold returns a stay as it was before a new fact, and as it is with it.
func (t *tx) refold(f fact.Fact) (before, after past, err error) {
	before, known := t.ahead.pasts[f.Stay]
	if !known {
		if before.facts, err = queryAll(t.ctx, t.asWritten(t.ahead.pasts != nil), scanFact,
			`SELECT record FROM facts WHERE stay = $1 AND id <> $2`, f.Stay.String(), f.ID.String()); err != nil {
			return before, after, err
		}
		before.folded = stay.Fold(f.Stay, before.facts)
	}
	after.facts = append(slices.Clip(before.facts), f)
	if after.folded = stay.Fold(f.Stay, after.facts); t.ahead.pasts != nil {
		t.ahead.pasts[f.Stay] = after
	}
	return before, after, nil
}

// ownerOf returns a stay's lot, or nothing if the stay is new.
func (t *tx) ownerOf(id uuid.UUID) (string, error) {
	if owner, known := t.ahead.owners[id]; known {
		return owner, nil
	}
	owner, err := queryOne(t.ctx, t, column[string], `SELECT lot FROM stays WHERE id = $1`, id.String())
	if owner == nil {
		return "", err
	}
	return *owner, nil
}

// isStranger reports whether a gate is another lot's.
func (t *tx) isStranger(lot *heldLot, gate string) (bool, error) {
	if stranger, known := t.ahead.strangers[gate]; known {
		return stranger, nil
	}
	other, err := queryOne(t.ctx, t, column[string], `SELECT id FROM gates WHERE id = $1 AND lot <> $2`, gate, lot.ID)
	if err == nil && t.ahead.strangers != nil {
		t.ahead.strangers[gate] = other != nil
	}
	return other != nil, err
}
