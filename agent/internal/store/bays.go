package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Every booked fact is listed, in force or not, so that each can be blanked and trimmed by its own age.

// endKey is the end of a booked fact's slot, and its feed number.
func endKey(until time.Time, n uint64) []byte {
	return binary.BigEndian.AppendUint64(number(uint64(nanos(until))), n)
}

const endKeySize = 16

func bookedKey(b pass.Bay, n uint64) []byte {
	return append(platePrefix(b.Plate), endKey(b.Until, n)...)
}

func (w *writer) keepBay(f fact.Fact, body fact.Booked) error {
	b := body.With(f.Personal)
	w.booked = append(w.booked, b)
	err := errors.Join(w.extendRun(), endsBucket.put(w.tx, endKey(b.Until, w.Head.N), nil))
	if err != nil || b.Plate == "" {
		return err
	}
	return bookedBucket.put(w.tx, bookedKey(b, w.Head.N), number(uint64(retention.Lead(f.Header, body))))
}

// forgetCar takes the plate of booked fact n out of the index, and out of memory.
func (w *writer) forgetCar(b pass.Bay, n uint64) error {
	w.booked = append(w.booked, pass.Bay{BayTerms: b.BayTerms})
	return bookedBucket.in(w.tx).Delete(bookedKey(b, n))
}

// baysUnder returns the states that a bucket lists under a prefix, of slots that end after an instant. It goes on past damage.
func baysUnder(tx *bolt.Tx, b bucket, prefix []byte, after time.Time) (states []pass.Bay, damage error) {
	cursor := b.in(tx).Cursor()
	for key, _ := cursor.Seek(slices.Concat(prefix, endKey(after.Add(1), 0))); key != nil && bytes.HasPrefix(key, prefix); key, _ = cursor.Next() {
		var f fact.Fact
		if len(key) == len(prefix)+endKeySize {
			f, _ = factAt(tx, numberOf(key))
		}
		if body, isBooked := f.Body.(fact.Booked); isBooked {
			states = append(states, body.With(f.Personal))
		} else {
			damage = fmt.Errorf("%w: a booking cannot be read", ErrDamaged)
		}
	}
	return states, damage
}

// numberOf returns the feed number with which a key ends.
func numberOf(key []byte) uint64 { return binary.BigEndian.Uint64(key[len(key)-8:]) }

// baysOf leaves out a booking that cannot be read, which must not keep its car from paying and leaving.
func (s *Store) baysOf(tx *bolt.Tx, p plate.Plate, after time.Time) pass.Bays {
	states, damage := baysUnder(tx, bookedBucket, platePrefix(p), after)
	s.noteDamage(damage)
	return pass.InForce(states)
}

// Bays returns a plate's passes for bays, of the slots that end after an instant.
func (s *Store) Bays(p plate.Plate, after time.Time) (pass.Bays, error) {
	return view(s, func(tx *bolt.Tx) (pass.Bays, error) { return s.baysOf(tx, p, after), nil })
}

// pricesStay reports whether a car that came before its booking's end is still inside.
func pricesStay(tx *bolt.Tx, b pass.Bay) bool {
	key := lastKeyBefore(tx, b.Plate, number(uint64(nanos(b.Until))))
	if key == nil || b.Plate == "" {
		return false
	}
	s, damage := indexed(tx, key)
	return damage != nil || s.State() == stay.Inside
}

// ExpiredBookings returns the feed numbers of the booked facts that have a plate, and whose slots have been over for a period.
func (s *Store) ExpiredBookings(c retention.Calendar, period time.Duration) ([]uint64, error) {
	return view(s, func(tx *bolt.Tx) (due []uint64, _ error) {
		cursor := bookedBucket.in(tx).Cursor()
		for key, stored := cursor.First(); key != nil && period > 0; key, stored = cursor.Next() {
			if lead, damage := bookedBucket.verify(key, stored); damage == nil && c.EndedFor(period, time.Duration(numberOf(lead)), numberOf(key)) {
				due = append(due, numberOf(key))
			}
		}
		return due, nil
	})
}

func (w *writer) expireBookings(due []uint64) error {
	for _, n := range due {
		f, _ := factAt(w.tx, n) // Damage is reported by whoever needs the fact.
		if body, isBooked := f.Body.(fact.Booked); isBooked && !pricesStay(w.tx, body.With(f.Personal)) {
			if _, err := w.blankFact(n, f, fact.Wholly); err != nil {
				return err
			}
		}
	}
	return nil
}
