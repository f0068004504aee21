package store

import (
	"bytes"

	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// followLimit is how many new facts are worth reading one by one, in place of the whole index of plates.
const followLimit = 1000

// Halves are an exit with no entry, and the stay of that plate that began last before it.
type Halves struct{ Earlier, Orphan stay.Stay }

// Halves returns at least those that the facts after feed number since bear on. With 0 it returns all.
func (s *Store) Halves(since uint64) ([]Halves, error) {
	return view(s, func(tx *bolt.Tx) (found []Halves, _ error) {
		end := s.Tally().Head.N
		if since == 0 || end-since > followLimit {
			return s.halvesUnder(tx, nil), nil
		}
		seen := map[plate.Plate]bool{"": true}
		for n := since + 1; n <= end; n++ {
			// What cannot be read raises its alarm where a car needs it.
			f, _ := factAt(tx, n)
			if row, _ := getJSON[stayRow](tx, staysBucket, f.Stay[:]); !seen[row.Stay.Plate] {
				seen[row.Stay.Plate] = true
				found = append(found, s.halvesUnder(tx, platePrefix(row.Stay.Plate))...)
			}
		}
		return found, nil
	})
}

func (s *Store) halvesUnder(tx *bolt.Tx, prefix []byte) (found []Halves) {
	var last plateKey
	for entry := range platesUnder(tx, prefix) {
		listed, damage := entry.listing()
		if damage != nil {
			last = nil
			continue
		}
		if listed == listing(stay.NoEntry) && last != nil && bytes.Equal(last.plate(), entry.key.plate()) {
			earlier, earlierErr := s.stayAt(tx, last)
			if orphan, err := indexed(tx, entry.key); err == nil && earlierErr == nil {
				found = append(found, Halves{earlier, orphan})
			}
		}
		last = entry.key
	}
	return found
}
