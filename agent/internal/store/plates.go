package store

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// The index of plates is in two parts. Plates come in no order, so each would cost its commit a whole path through
// platesBucket. The latest wait in lateBucket, which is small enough to lie in a page that every commit writes anyway.

// maxLate is how many keys of ordinary plates fit in the quarter of a page up to which bbolt keeps a bucket inline.
const maxLate = 15

// plateEntry dies with its transaction.
type plateEntry struct {
	key    plateKey
	in     bucket
	stored []byte
}

func (e plateEntry) listing() (listing, error) {
	value, damage := e.in.verify(e.key, e.stored)
	return listing(value), damage
}

// platesUnder gives, in order, the entries whose keys have a prefix.
func platesUnder(tx *bolt.Tx, prefix []byte) iter.Seq[plateEntry] {
	return func(yield func(plateEntry) bool) {
		settledCursor, lateCursor := platesBucket.in(tx).Cursor(), lateBucket.in(tx).Cursor()
		settled, late := plateEntry{in: platesBucket}, plateEntry{in: lateBucket}
		settled.key, settled.stored = settledCursor.Seek(prefix)
		late.key, late.stored = lateCursor.Seek(prefix)
		for {
			next := settled
			if late.key != nil && (settled.key == nil || bytes.Compare(late.key, settled.key) <= 0) {
				next = late
				late.key, late.stored = lateCursor.Next()
			}
			if next.key == nil || !bytes.HasPrefix(next.key, prefix) || !yield(next) {
				return
			}
			if bytes.Equal(next.key, settled.key) {
				settled.key, settled.stored = settledCursor.Next()
			}
		}
	}
}

// lastKeyBefore returns the key of a plate's last stay before a place in the order, or nil.
func lastKeyBefore(tx *bolt.Tx, p plate.Plate, order []byte) (last plateKey) {
	prefix := platePrefix(p)
	for _, b := range []bucket{platesBucket, lateBucket} {
		cursor := b.in(tx).Cursor()
		key, _ := cursor.Seek(slices.Concat(prefix, order))
		if key == nil {
			key, _ = cursor.Last()
		} else {
			key, _ = cursor.Prev()
		}
		if bytes.HasPrefix(key, prefix) && bytes.Compare(key, last) > 0 {
			last = key
		}
	}
	return last
}

func (w *writer) reindex(before, after stay.Stay) error {
	was := relisting{key: plateKeyOf(before), listing: listingOf(before)}
	is := relisting{key: plateKeyOf(after), listing: listingOf(after), added: true}
	sameKey := slices.Equal(was.key, is.key)
	if was.listing == is.listing && sameKey {
		return nil
	}
	w.relisted = append(w.relisted, was, is)
	// A key never waits to be removed, since its plate may be one that is erased.
	if was.listing != unlisted && (!sameKey || is.listing == unlisted) {
		if err := errors.Join(platesBucket.in(w.tx).Delete(was.key), lateBucket.in(w.tx).Delete(was.key)); err != nil {
			return err
		}
	}
	if is.listing == unlisted {
		return nil
	}
	if !w.settled && countKeys(w.tx, lateBucket) < maxLate {
		return lateBucket.put(w.tx, is.key, []byte(is.listing))
	}
	return errors.Join(w.settlePlates(), lateBucket.in(w.tx).Delete(is.key), platesBucket.put(w.tx, is.key, []byte(is.listing)))
}

// settlePlates moves what is in lateBucket to platesBucket, once in a transaction. What is damaged stays, to be found.
func (w *writer) settlePlates() (err error) {
	if w.settled {
		return nil
	}
	w.settled = true
	var moved [][]byte
	cursor := lateBucket.in(w.tx).Cursor()
	for key, stored := cursor.First(); key != nil; key, stored = cursor.Next() {
		value, damage := lateBucket.verify(key, stored)
		if damage != nil {
			w.damage = damage
			continue
		}
		moved, err = append(moved, key), errors.Join(err, platesBucket.put(w.tx, key, value))
	}
	for _, key := range moved {
		err = errors.Join(err, lateBucket.in(w.tx).Delete(key))
	}
	return err
}

func countKeys(tx *bolt.Tx, b bucket) (n int) {
	cursor := b.in(tx).Cursor()
	for key, _ := cursor.First(); key != nil; key, _ = cursor.Next() {
		n++
	}
	return n
}
