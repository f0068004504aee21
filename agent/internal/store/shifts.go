package store

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/duty"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// Period is a duty.Period, with the feed numbers that it lies between.
type Period struct {
	duty.Period
	after, before uint64
}

// keepDuty indexes a fact that is at the head of the feed, if this gate's shift reports need it.
func (w *writer) keepDuty(f fact.Fact) error {
	kind := f.Body.Kind()
	bounds := kind == fact.KindShiftOpened || kind == fact.KindShiftClosed
	if f.Gate != w.gate || !bounds && !duty.Concerns(f) {
		return nil
	}
	into := dutiesBucket
	if bounds || w.refilling {
		present := periodBefore(w.tx, math.MaxUint64)
		// What the cloud gives back to an emptied store must not fall into a shift that was opened since.
		if w.refilling && present.Began != nil && f.At.Before(present.Began.At) || bounds && !present.EndsWith(f) {
			return nil
		}
	}
	if bounds {
		into = shiftsBucket
	}
	return into.put(w.tx, number(w.Head.N), nil)
}

// bound returns the first readable opening or closing from a cursor's key on, in the direction of move.
func bound(tx *bolt.Tx, key []byte, move func() (key, value []byte)) (*fact.Fact, uint64) {
	for ; key != nil; key, _ = move() {
		n := binary.BigEndian.Uint64(key)
		if f, err := factAt(tx, n); err == nil {
			return &f, n
		}
	}
	return nil, 0
}

// periodBefore returns the period that holds the feed numbers just below n.
func periodBefore(tx *bolt.Tx, n uint64) (p Period) {
	cursor := shiftsBucket.in(tx).Cursor()
	key, _ := cursor.Seek(number(n))
	if p.Ended, p.before = bound(tx, key, cursor.Next); p.Ended == nil {
		p.before = math.MaxUint64
	}
	if key, _ = cursor.Seek(number(n)); key == nil {
		key, _ = cursor.Last()
	} else {
		key, _ = cursor.Prev()
	}
	p.Began, p.after = bound(tx, key, cursor.Prev)
	return p
}

// Present returns the open shift, or else the time since the last one.
func (s *Store) Present() (Period, error) {
	return view(s, func(tx *bolt.Tx) (Period, error) { return periodBefore(tx, math.MaxUint64), nil })
}

// Previous returns the period before one that has a beginning.
func (s *Store) Previous(p Period) (Period, error) {
	return view(s, func(tx *bolt.Tx) (Period, error) { return periodBefore(tx, p.after), nil })
}

// Period finds one by its id. It is nil if there is none.
func (s *Store) Period(id uuid.UUID) (*Period, error) {
	return view(s, func(tx *bolt.Tx) (*Period, error) {
		var n uint64
		if stored, err := factsBucket.get(tx, id[:]); err != nil {
			return nil, err
		} else if stored != nil {
			n = binary.BigEndian.Uint64(stored)
		}
		if p := periodBefore(tx, n+1); p.ID() == id {
			return &p, nil
		}
		return nil, nil
	})
}

// Report folds a period's facts.
func (s *Store) Report(p Period) (duty.Report, error) {
	return view(s, func(tx *bolt.Tx) (duty.Report, error) { return duty.Fold(p.Period, s.duties(tx, p)), nil })
}

func (s *Store) duties(tx *bolt.Tx, p Period) iter.Seq2[fact.Fact, error] {
	return func(yield func(fact.Fact, error) bool) {
		cursor, end := dutiesBucket.in(tx).Cursor(), number(p.before)
		for key, _ := cursor.Seek(number(p.after)); key != nil && bytes.Compare(key, end) < 0; key, _ = cursor.Next() {
			f, damage := factAt(tx, binary.BigEndian.Uint64(key))
			if s.noteDamage(damage); !yield(f, damage) {
				return
			}
		}
	}
}
