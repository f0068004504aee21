package store

import (
	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

// keepReference lists a pay station's payment. The first stay to have a reference keeps it.
func (w *writer) keepReference(id uuid.UUID, paid fact.Paid) error {
	key := []byte(paid.Reference)
	// A key that bbolt refuses would fail every commit that the fact is retried with.
	if paid.Method != fact.StationCash && paid.Method != fact.StationCard || len(key) > bolt.MaxKeySize {
		return nil
	}
	if known, _ := referencesBucket.get(w.tx, key); known != nil { // A damaged one is replaced.
		return nil
	}
	return referencesBucket.put(w.tx, key, id[:])
}

// PaidBy returns the stay that a pay station's payment is stored for, or uuid.Nil.
func (s *Store) PaidBy(reference string) (uuid.UUID, error) {
	return view(s, func(tx *bolt.Tx) (uuid.UUID, error) {
		id, err := referencesBucket.get(tx, []byte(reference))
		if id == nil {
			return uuid.Nil, err
		}
		return uuid.FromBytes(id)
	})
}
