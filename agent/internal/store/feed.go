package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

// feedEntry returns the position after fact n, and its record, which dies with the transaction.
func feedEntry(tx *bolt.Tx, n uint64) (wire.Position, []byte, error) {
	value, err := feedBucket.get(tx, number(n))
	if err != nil {
		return wire.Position{}, nil, err
	}
	if len(value) < len(wire.Hash{}) {
		return wire.Position{}, nil, fmt.Errorf("%w: fact %d is missing", ErrDamaged, n)
	}
	return wire.Position{N: n, Hash: wire.Hash(value)}, value[len(wire.Hash{}):], nil
}

func head(tx *bolt.Tx) (wire.Position, error) {
	last, _ := feedBucket.in(tx).Cursor().Last()
	if last == nil {
		return wire.Position{}, nil
	}
	position, _, err := feedEntry(tx, binary.BigEndian.Uint64(last))
	return position, err
}

// find returns a fact's feed number, which is 0 if it is not stored, and its stay's row.
func find(tx *bolt.Tx, f fact.Fact) (n uint64, row stayRow, err error) {
	if f.Stay != uuid.Nil {
		if row, err = getJSON[stayRow](tx, staysBucket, f.Stay[:]); err == nil {
			if i := slices.Index(row.IDs, f.ID); i >= 0 {
				n = row.Facts[i]
			}
			return n, row, nil
		}
	}
	// A damaged entry counts as missing: the fact is stored again, and the entry with it.
	if stored, _ := factsBucket.get(tx, f.ID[:]); stored != nil {
		n = binary.BigEndian.Uint64(stored)
	}
	return n, row, err
}

func factAt(tx *bolt.Tx, n uint64) (fact.Fact, error) {
	_, record, err := feedEntry(tx, n)
	if err != nil {
		return fact.Fact{}, err
	}
	return fact.Decode(record)
}

func factsAt(tx *bolt.Tx, numbers []uint64) (facts []fact.Fact, err error) {
	facts = make([]fact.Fact, len(numbers), len(numbers)+1)
	for i, n := range numbers {
		if facts[i], err = factAt(tx, n); err != nil {
			return nil, err
		}
	}
	return facts, nil
}

// Holds reports whether the feed passes through a position.
func (s *Store) Holds(position wire.Position) (bool, error) {
	if position.N == 0 || position.N > s.Tally().Head.N {
		return position == wire.Position{}, nil
	}
	return view(s, func(tx *bolt.Tx) (bool, error) {
		ours, _, err := feedEntry(tx, position.N)
		s.noteDamage(err)
		return ours == position, nil
	})
}

// After returns about maxBytes of the records that follow a position, and the position after them.
// It leaves out a damaged record, which would otherwise hold back all later ones.
func (s *Store) After(position wire.Position, maxBytes int) (records []wire.Record, to wire.Position, err error) {
	// A reader can see a commit whose last fsync is still running; the tally cannot.
	end := s.Tally().Head.N
	to = position
	err = s.db.View(func(tx *bolt.Tx) error {
		for n, size := position.N+1, 0; n <= end && size < maxBytes; n++ {
			next, record, damage := feedEntry(tx, n)
			if damage != nil {
				s.noteDamage(damage)
				continue
			}
			to, records, size = next, append(records, bytes.Clone(record)), size+len(record)
		}
		return nil
	})
	return records, to, err
}

// Unknown returns those of the facts that are not yet committed here.
func (s *Store) Unknown(facts []fact.Fact) ([]fact.Fact, error) {
	end := s.Tally().Head.N
	return view(s, func(tx *bolt.Tx) ([]fact.Fact, error) {
		return slices.DeleteFunc(slices.Clone(facts), func(f fact.Fact) bool {
			n, _, _ := find(tx, f) // Damage is reported by the commit that follows.
			return n > 0 && n <= end
		}), nil
	})
}

// Tail returns up to limit facts from the end of the feed, the last stored first. It skips passes and blocked plates.
func (s *Store) Tail(limit int) ([]fact.Fact, error) {
	return view(s, func(tx *bolt.Tx) ([]fact.Fact, error) {
		end, err := head(tx)
		if err != nil {
			return nil, err
		}
		var numbers []uint64
		for n := end.N; n > 0 && len(numbers) < limit; n-- {
			if first, _ := runsBucket.get(tx, number(n)); first != nil {
				n = binary.BigEndian.Uint64(first)
			} else {
				numbers = append(numbers, n)
			}
		}
		return factsAt(tx, numbers)
	})
}
