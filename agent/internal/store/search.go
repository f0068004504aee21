package store

import (
	"bytes"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Search returns up to limit stays, newest first: those of a plate or, if it has
// none, the best of those whose plates contain it or are near it. An empty plate finds all.
func (s *Store) Search(p plate.Plate, limit int) ([]stay.Stay, error) {
	return view(s, func(tx *bolt.Tx) (stays []stay.Stay, err error) {
		var keys []plateKey
		if p != "" {
			keys = searchKeys(tx, platePrefix(p), p, limit)
		}
		if len(keys) == 0 {
			keys = searchKeys(tx, nil, p, limit)
		}
		stays = make([]stay.Stay, len(keys))
		for i, key := range keys {
			if stays[i], err = s.stayAt(tx, key); err != nil {
				return nil, err
			}
		}
		return stays, nil
	})
}

// searchKeys searches the keys with a prefix. It reads no stay, and its memory is bounded by the limit.
func searchKeys(tx *bolt.Tx, prefix []byte, text plate.Plate, limit int) []plateKey {
	search := match.NewSearch(text, limit, func(a, b plateKey) int { return bytes.Compare(a.order(), b.order()) })
	for entry := range platesUnder(tx, prefix) {
		search.Offer(plate.Plate(entry.key.plate()), entry.key)
	}
	return search.Found()
}

// PlatesInside returns the plates of up to limit open stays that contain a text or are near it, the best first.
func (s *Store) PlatesInside(text plate.Plate, limit int) (plates []plate.Plate) {
	s.roster.mu.Lock()
	inside := slices.Clone(s.roster.inside)
	s.roster.mu.Unlock()
	search := match.NewSearch(text, limit, byOrder)
	for _, key := range inside {
		search.Offer(plate.Plate(key.plate()), key)
	}
	for _, key := range search.Found() {
		if p := plate.Plate(key.plate()); !slices.Contains(plates, p) {
			plates = append(plates, p)
		}
	}
	return plates
}
