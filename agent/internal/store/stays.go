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
		return s.priceable(tx, row.Stay)
	})
}

// Latest returns a plate's latest stay, or nil.
func (s *Store) Latest(p plate.Plate) (*stay.Stay, error) {
	return view(s, func(tx *bolt.Tx) (*stay.Stay, error) {
		key := lastKeyBefore(tx, p, []byte{0xff})
		if key == nil {
			return nil, nil
		}
		found, err := s.stayAt(tx, key)
		if err != nil {
			return nil, err
		}
		return &found, nil
	})
}

func (s *Store) stayAt(tx *bolt.Tx, key plateKey) (stay.Stay, error) {
	found, err := indexed(tx, key)
	if err != nil {
		return found, err
	}
	return s.priceable(tx, found)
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
	return row.Stay, nil
}

// priceable fills in a stay's Cover, Bays and Rules.
func (s *Store) priceable(tx *bolt.Tx, found stay.Stay) (stay.Stay, error) {
	if found.State() == stay.Inside {
		// A pass that cannot be read must not keep its car from paying and leaving.
		sharing, damage := sharingOf(tx, found)
		if s.noteDamage(damage); sharing != nil {
			found.Cover = found.CoverFrom(sharing.Pass, sharing.Others)
		}
		found.Bays = s.baysOf(tx, found.Plate, found.BaysAfter())
	}
	if found.Tariff == "" {
		return found, nil
	}
	rules, err := tariffsBucket.get(tx, []byte(found.Tariff))
	if rules != nil {
		// A later version's tariff leaves the stay unpriced, which the lane shows.
		found.Rules, _ = tariff.Decode(rules)
	}
	return found, err
}

// HasTariff reports whether the fact that carries a tariff is stored.
func (s *Store) HasTariff(hash tariff.Hash) (bool, error) {
	return view(s, func(tx *bolt.Tx) (bool, error) {
		rules, err := tariffsBucket.get(tx, []byte(hash))
		return rules != nil, err
	})
}
