package store

import (
	"bytes"
	"fmt"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Stay returns a stay as it stands with extra facts that are not stored yet. It is Unlisted if nothing is known of it.
func (s *Store) Stay(id uuid.UUID, extra ...fact.Fact) (stay.Stay, error) {
	return view(s, func(tx *bolt.Tx) (stay.Stay, error) {
		row, err := getJSON[stayRow](tx, staysBucket, id[:])
		if err != nil {
			return stay.Stay{}, err
		}
		if len(extra) > 0 {
			facts, err := factsAt(tx, row.Facts)
			if err != nil {
				return stay.Stay{}, err
			}
			row.Stay = stay.Fold(id, append(facts, extra...))
		}
		return withRules(tx, row.Stay)
	})
}

// Latest returns a plate's latest stay, or nil.
func (s *Store) Latest(p plate.Plate) (*stay.Stay, error) {
	return view(s, func(tx *bolt.Tx) (*stay.Stay, error) {
		cursor := platesBucket.in(tx).Cursor()
		key, _ := cursor.Seek(append([]byte(p), 1))
		if key == nil {
			key, _ = cursor.Last()
		} else {
			key, _ = cursor.Prev()
		}
		if !bytes.HasPrefix(key, platePrefix(p)) {
			return nil, nil
		}
		found, err := indexed(tx, key)
		if err != nil {
			return nil, err
		}
		return &found, nil
	})
}

func indexed(tx *bolt.Tx, key plateKey) (stay.Stay, error) {
	id := key.stay()
	row, err := getJSON[stayRow](tx, staysBucket, id[:])
	if err != nil {
		return stay.Stay{}, err
	}
	if !bytes.Equal(plateKeyOf(row.Stay), key) {
		return stay.Stay{}, fmt.Errorf("%w: the index of plates does not match stay %s", ErrDamaged, id)
	}
	return withRules(tx, row.Stay)
}

func withRules(tx *bolt.Tx, s stay.Stay) (stay.Stay, error) {
	if s.Tariff == "" {
		return s, nil
	}
	rules, err := tariffsBucket.get(tx, []byte(s.Tariff))
	if rules != nil {
		// A later version's tariff leaves the stay unpriced, which the lane shows.
		s.Rules, _ = tariff.Decode(rules)
	}
	return s, err
}

// HasTariff reports whether the fact that carries a tariff is stored.
func (s *Store) HasTariff(hash tariff.Hash) (bool, error) {
	return view(s, func(tx *bolt.Tx) (bool, error) {
		rules, err := tariffsBucket.get(tx, []byte(hash))
		return rules != nil, err
	})
}
