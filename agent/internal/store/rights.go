package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// A right is a pass or a blocked plate. Its row is only the feed number of the fact in force,
// which keeps small the trees that a long list dirties all over.

// inForce returns a fact with no body where there is none.
func inForce(tx *bolt.Tx, b bucket, key []byte) (fact.Fact, error) {
	n, err := b.get(tx, key)
	if n == nil {
		return fact.Fact{}, err
	}
	return factAt(tx, binary.BigEndian.Uint64(n))
}

func revisionOf(f fact.Fact) fact.Revision {
	switch body := f.Body.(type) {
	case fact.Pass:
		return fact.Revision{N: body.Revision, Fact: f.ID}
	case fact.Blocked:
		return fact.Revision{N: body.Revision, Fact: f.ID}
	}
	return fact.Revision{}
}

// revise puts the fact at the head of the feed in force, unless a later one is. It takes the place of a damaged one.
func (w *writer) revise(b bucket, key []byte, f fact.Fact) (replaced fact.Fact, revised bool, err error) {
	if err := w.extendRun(); err != nil {
		return replaced, false, err
	}
	replaced, _ = inForce(w.tx, b, key)
	if replaced.Body != nil && !revisionOf(f).After(revisionOf(replaced)) {
		return replaced, false, nil
	}
	return replaced, true, b.put(w.tx, key, number(w.Head.N))
}

func (w *writer) extendRun() error {
	before := number(w.Head.N - 1)
	first, _ := runsBucket.get(w.tx, before) // After damage a new run begins.
	if first == nil {
		first = number(w.Head.N)
	}
	if err := runsBucket.put(w.tx, number(w.Head.N), first); err != nil {
		return err
	}
	return runsBucket.in(w.tx).Delete(before)
}

// runAround returns the first and last feed numbers of the run that n is in, or zeros.
func runAround(tx *bolt.Tx, n uint64) (first, last uint64) {
	key, stored := runsBucket.in(tx).Cursor().Seek(number(n))
	if key == nil {
		return 0, 0
	}
	if value, _ := runsBucket.verify(key, stored); value != nil && binary.BigEndian.Uint64(value) <= n {
		return binary.BigEndian.Uint64(value), binary.BigEndian.Uint64(key)
	}
	return 0, 0
}

func holdingKey(p plate.Plate, id uuid.UUID) []byte { return append(platePrefix(p), id[:]...) }

func (w *writer) keepPass(f fact.Fact, id uuid.UUID) error {
	if passes := passesBucket.in(w.tx); passes.Get(id[:]) == nil {
		if _, err := passes.NextSequence(); err != nil {
			return err
		}
	}
	replaced, revised, err := w.revise(passesBucket, id[:], f)
	if err != nil || !revised || slices.Equal(replaced.Personal.Plates, f.Personal.Plates) {
		return err
	}
	for _, p := range replaced.Personal.Plates {
		if err := holdingsBucket.in(w.tx).Delete(holdingKey(p, id)); err != nil {
			return err
		}
	}
	for _, p := range f.Personal.Plates {
		if err := holdingsBucket.put(w.tx, holdingKey(p, id), nil); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) keepBlock(f fact.Fact) error {
	if f.Personal.Plate == "" {
		return nil
	}
	_, _, err := w.revise(blocksBucket, []byte(f.Personal.Plate), f)
	return err
}

func countPasses(tx *bolt.Tx) int { return int(passesBucket.in(tx).Sequence()) }

// passOf returns nil for a plate with no pass. While a plate is on its way between two, it has the one revised last.
func passOf(tx *bolt.Tx, p plate.Plate) (found *pass.Pass, err error) {
	var latest fact.Revision
	prefix, cursor := platePrefix(p), holdingsBucket.in(tx).Cursor()
	for key, _ := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
		f, err := inForce(tx, passesBucket, key[len(prefix):])
		if err != nil {
			return nil, err
		}
		body, isPass := f.Body.(fact.Pass)
		if !isPass {
			return nil, fmt.Errorf("%w: a plate's pass is missing", ErrDamaged)
		}
		if slices.Contains(f.Personal.Plates, p) && (found == nil || revisionOf(f).After(latest)) {
			found, latest = new(body.With(f.Personal)), revisionOf(f)
		}
	}
	return found, nil
}

// Sharing is a stay's pass and, for each of its other plates, the last stay that began before that one.
type Sharing struct {
	Pass   pass.Pass
	Others []stay.Stay
}

// sharingOf returns nil for a stay whose plate has no pass.
func sharingOf(tx *bolt.Tx, s stay.Stay) (*Sharing, error) {
	held, err := passOf(tx, s.Plate)
	if held == nil {
		return nil, err
	}
	sharing := &Sharing{Pass: *held}
	for _, p := range held.Plates {
		if p == s.Plate {
			continue
		}
		if key := lastKeyBefore(tx, p, plateKeyOf(s).order()); key != nil {
			other, err := indexed(tx, key)
			if err != nil {
				return nil, err
			}
			sharing.Others = append(sharing.Others, other)
		}
	}
	return sharing, nil
}

// Sharing takes a stay that need not be on record. It returns nil if its plate has no pass.
func (s *Store) Sharing(of stay.Stay) (*Sharing, error) {
	return view(s, func(tx *bolt.Tx) (*Sharing, error) { return sharingOf(tx, of) })
}

// Blocked reports whether a plate may not enter at an instant, and why.
func (s *Store) Blocked(p plate.Plate, at time.Time) (reason string, blocked bool, err error) {
	f, err := view(s, func(tx *bolt.Tx) (fact.Fact, error) { return inForce(tx, blocksBucket, []byte(p)) })
	if body, listed := f.Body.(fact.Blocked); listed && at.Before(body.Until) {
		return f.Personal.Note, true, err
	}
	return "", false, err
}
