package store

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/stay"
)

func offerKey(offer string, at time.Time) []byte {
	return binary.BigEndian.AppendUint64(append([]byte(offer), 0), uint64(nanos(at)))
}

// recount follows the fold, so a stay counts once for an offer, at the first time that it was given.
func (w *writer) recount(before, after stay.Stay) error {
	if slices.Equal(before.Validations, after.Validations) {
		return nil
	}
	for _, v := range before.Validations {
		if err := offersBucket.in(w.tx).Delete(append(offerKey(v.Offer, v.At), after.ID[:]...)); err != nil {
			return err
		}
	}
	for _, v := range after.Validations {
		if err := offersBucket.put(w.tx, append(offerKey(v.Offer, v.At), after.ID[:]...), nil); err != nil {
			return err
		}
	}
	return nil
}

// Validated counts the stays that have been given an offer since an instant.
func (s *Store) Validated(offer string, since time.Time) (int, error) {
	return view(s, func(tx *bolt.Tx) (count int, _ error) {
		from, cursor := offerKey(offer, since), offersBucket.in(tx).Cursor()
		for key, _ := cursor.Seek(from); bytes.HasPrefix(key, from[:len(offer)+1]); key, _ = cursor.Next() {
			count++
		}
		return count, nil
	})
}
