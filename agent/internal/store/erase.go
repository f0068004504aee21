package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// erasedTo returns how deeply a fact is to be blanked. A damaged entry still shows that it is.
func erasedTo(tx *bolt.Tx, f fact.Fact) (depth fact.Depth) {
	for _, id := range []uuid.UUID{f.ID, f.Stay} {
		if stored, damage := erasedBucket.get(tx, id[:]); damage != nil {
			return fact.Wholly
		} else if len(stored) > 0 {
			depth = max(depth, fact.Depth(stored[0]))
		}
	}
	return depth
}

// erase carries out the fact at the head of the feed, and notes what is left for Unwiped.
func (w *writer) erase(e fact.Erased) error {
	for id, depth := range e.Depths() {
		depth = max(depth, erasedTo(w.tx, fact.Fact{Header: fact.Header{ID: id}}))
		if err := errors.Join(erasedBucket.put(w.tx, id[:], []byte{byte(depth)}), w.dropAsides(id)); err != nil {
			return err
		}
	}
	for _, ref := range e.Targets() {
		if err := w.blank(ref, func(f fact.Fact) fact.Depth { return erasedTo(w.tx, f) }); err != nil {
			return err
		}
	}
	return unwipedBucket.put(w.tx, number(w.Head.N), nil)
}

// dropAsides forgets the unusable records that name an id. The cloud, which sent them, still has its own.
func (w *writer) dropAsides(id uuid.UUID) error {
	var keys [][]byte
	cursor := asideBucket.in(w.tx).Cursor()
	for key, stored := cursor.First(); key != nil; key, stored = cursor.Next() {
		var aside Aside
		if value, _ := asideBucket.verify(key, stored); json.Unmarshal(value, &aside) == nil && bytes.Contains(aside.Record, []byte(id.String())) {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		if err := asideBucket.in(w.tx).Delete(key); err != nil {
			return err
		}
	}
	return nil
}

// together returns a stay's row or, where ref names no stay, one that lists only its fact. Either is empty if that is not here.
func together(tx *bolt.Tx, ref fact.Ref) (row stayRow, facts []fact.Fact, damage error) {
	if ref.Stay != uuid.Nil {
		row, damage = getJSON[stayRow](tx, staysBucket, ref.Stay[:])
	} else if n, _, _ := find(tx, fact.Fact{Header: fact.Header{ID: ref.ID}}); n > 0 {
		row.Facts = []uint64{n}
	}
	if damage == nil {
		facts, damage = factsAt(tx, row.Facts)
	}
	return row, facts, damage
}

// blank rewrites the facts that belong together with ref, and the rows that follow from them. Damage
// raises its alarm and is passed over, or it would fail every commit that the erasure is retried with.
func (w *writer) blank(ref fact.Ref, depthOf func(fact.Fact) fact.Depth) error {
	delete(w.folded, ref.Stay)
	row, facts, damage := together(w.tx, ref)
	if damage != nil {
		w.damage = damage
		return nil //nolint:nilerr // The commit reports it.
	}
	changed := false
	for i, f := range facts {
		if !f.Personal.Holds(depthOf(f)) {
			continue
		}
		var err error
		if facts[i], err = w.blankFact(row.Facts[i], f, depthOf(f)); err != nil {
			return err
		}
		changed = true
	}
	if !changed || ref.Stay == uuid.Nil {
		return nil
	}
	before := row.Stay
	row.Stay = stay.Fold(ref.Stay, facts)
	return errors.Join(putJSON(w.tx, staysBucket, ref.Stay[:], row), w.reindex(before, row.Stay))
}

func (w *writer) blankFact(n uint64, was fact.Fact, depth fact.Depth) (fact.Fact, error) {
	f, err := was.Blank(depth)
	position, _, damage := feedEntry(w.tx, n)
	if err = errors.Join(err, damage); err == nil && depth == fact.Wholly {
		err = w.unlistRight(n, was)
	}
	if err != nil {
		return f, err
	}
	w.Blanked++
	return f, feedBucket.put(w.tx, number(n), slices.Concat(position.Hash[:], f.Record()))
}

// unlistRight removes the keys that hold the plate of a booking, or those of a pass or a block if fact n is the one in force.
func (w *writer) unlistRight(n uint64, f fact.Fact) (err error) {
	isInForce := func(b bucket, key []byte) bool {
		stored, _ := b.get(w.tx, key)
		return bytes.Equal(stored, number(n))
	}
	switch body := f.Body.(type) {
	case fact.Pass:
		for i := 0; err == nil && i < len(f.Personal.Plates) && isInForce(passesBucket, body.ID[:]); i++ {
			err = holdingsBucket.in(w.tx).Delete(holdingKey(f.Personal.Plates[i], body.ID))
		}
	case fact.Booked:
		err = w.forgetCar(body.With(f.Personal), n)
	case fact.Blocked:
		if isInForce(blocksBucket, []byte(f.Personal.Plate)) {
			err = blocksBucket.in(w.tx).Delete([]byte(f.Personal.Plate))
		}
	}
	return err
}

// Unwiped returns up to limit of the Erased facts that this gate has not yet answered with a Wiped.
func (s *Store) Unwiped(limit int) ([]fact.Fact, error) {
	return view(s, func(tx *bolt.Tx) (facts []fact.Fact, _ error) {
		cursor := unwipedBucket.in(tx).Cursor()
		for key, _ := cursor.First(); key != nil && len(facts) < limit; key, _ = cursor.Next() {
			if f, damage := factAt(tx, binary.BigEndian.Uint64(key)); damage == nil {
				facts = append(facts, f)
			}
		}
		return facts, nil
	})
}

// wiped takes Erased facts off the list of Unwiped. A Wiped that comes back after a restore does not, since its work was lost.
func (w *writer) wiped(of []uuid.UUID) error {
	for _, id := range of {
		n, _, _ := find(w.tx, fact.Fact{Header: fact.Header{ID: id}})
		if err := unwipedBucket.in(w.tx).Delete(number(n)); err != nil {
			return err
		}
	}
	return nil
}
