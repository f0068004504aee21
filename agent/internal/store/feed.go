package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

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
		if feedBucket.in(tx).Get(number(position.N)) == nil {
			return false, nil // It has been trimmed.
		}
		ours, _, err := feedEntry(tx, position.N)
		s.noteDamage(err)
		return ours == position, nil
	})
}

// After returns about maxBytes of the records that follow a position, and the position after them.
// It leaves out a damaged record, which would otherwise hold back all later ones.
func (s *Store) After(position wire.Position, maxBytes int) ([]wire.Record, wire.Position, error) {
	return s.after(position, maxBytes, func(*bolt.Tx, uint64, []byte) bool { return true })
}

// after counts what is not wanted towards maxBytes too, which bounds the work of one batch.
func (s *Store) after(position wire.Position, maxBytes int, wanted func(*bolt.Tx, uint64, []byte) bool) (records []wire.Record, to wire.Position, err error) {
	// A reader can see a commit whose last fsync is still running; the tally cannot.
	end := s.Tally().Head.N
	to = position
	err = s.db.View(func(tx *bolt.Tx) error {
		cursor, size := feedBucket.in(tx).Cursor(), 0
		for key, stored := cursor.Seek(number(position.N + 1)); key != nil && size < maxBytes; key, stored = cursor.Next() {
			value, damage := feedBucket.verify(key, stored)
			if s.noteDamage(damage); len(value) < len(wire.Hash{}) {
				continue
			}
			n, record := binary.BigEndian.Uint64(key), value[len(wire.Hash{}):]
			if n > end {
				break
			}
			to, size = wire.Position{N: n, Hash: wire.Hash(value)}, size+len(record)
			if len(record) > 0 && wanted(tx, n, record) {
				records = append(records, bytes.Clone(record))
			}
		}
		return nil
	})
	return records, to, err
}

// Unknown returns the facts, among another store's records, that are not yet committed here, and the records that are no facts of the lot.
func (s *Store) Unknown(records []wire.Record, lot string) (Batch, error) {
	end := s.Tally().Head.N
	return view(s, func(tx *bolt.Tx) (batch Batch, _ error) {
		// An echo comes in the order of this feed, so most of it is known by its bytes alone.
		var last uint64
		for _, record := range records {
			if last > 0 && last < end {
				if _, next, err := feedEntry(tx, last+1); err == nil && len(next) > 0 && bytes.Equal(next, record) {
					last++
					continue
				}
			}
			f, fault := fact.Decode(record)
			if fault == nil {
				fault = f.CheckLot(lot)
			}
			if fault != nil {
				batch.Aside = append(batch.Aside, Aside{At: time.Now(), Why: fault.Error(), Record: record})
				continue
			}
			// Damage is reported by the commit that follows.
			if n, _, _ := find(tx, f); n > 0 && n <= end {
				last = n
			} else {
				batch.Facts = append(batch.Facts, f)
			}
		}
		return batch, nil
	})
}

// Tail returns up to limit facts from the end of the feed, the last stored first. It skips passes, bookings and blocked plates.
func (s *Store) Tail(limit int) ([]fact.Fact, error) {
	return view(s, func(tx *bolt.Tx) ([]fact.Fact, error) {
		var numbers []uint64
		cursor := feedBucket.in(tx).Cursor()
		for key, stored := cursor.Last(); len(key) == 8 && len(numbers) < limit; key, stored = cursor.Prev() {
			n := binary.BigEndian.Uint64(key)
			if first, _ := runAround(tx, n); first > 0 {
				cursor.Seek(number(first))
			} else if len(stored) != crc32.Size+len(wire.Hash{}) {
				numbers = append(numbers, n)
			}
		}
		return factsAt(tx, numbers)
	})
}
