package store

import (
	"encoding/json"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/retention"
)

// These are keys of agesBucket. A store whose feed is numbered anew must not inherit them.
var (
	// coveredKey holds a retention.Calendar of how much of the feed the cloud has confirmed.
	coveredKey = []byte("covered")
	// oldKey holds a past.
	oldKey = []byte("old")
)

// past is where history begins, in a form that is quick to read for each batch to a neighbour.
type past struct {
	retention.Horizons
	// Dropped is the date, by a trusted clock, of the last fact that was trimmed.
	Dropped time.Time `json:"dropped,omitzero"`
}

// readAge takes a damaged record for a new one, which only delays trimming.
func readAge[T retention.Calendar | past](tx *bolt.Tx, key []byte) T {
	var value, fresh T
	if stored, _ := agesBucket.get(tx, key); json.Unmarshal(stored, &value) != nil {
		return fresh
	}
	return value
}

func putAge[T retention.Calendar | past](tx *bolt.Tx, key []byte, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return agesBucket.put(tx, key, encoded)
}

// cover brings the count of the cloud's coverage, and the past, up to the store's calendar.
func (w *writer) cover(age retention.Calendar) error {
	covered, old := readAge[retention.Calendar](w.tx, coveredKey), readAge[past](w.tx, oldKey)
	switch {
	case age.Ran < covered.Ran:
		covered = retention.Calendar{}
	case age.Ran == covered.Ran && len(covered.Marks) > 0:
		return nil
	}
	if err := putAge(w.tx, coveredKey, covered.Advance(age.Ran-covered.Ran, w.Confirmed)); err != nil {
		return err
	}
	old.Horizons = age.Old()
	return putAge(w.tx, oldKey, old)
}

// uncover restarts the count for what the cloud has lost, if its position has gone back.
func (w *writer) uncover(setback *uint64) error {
	if setback == nil {
		return nil
	}
	return putAge(w.tx, coveredKey, readAge[retention.Calendar](w.tx, coveredKey).Lower(*setback))
}

// noteSetback needs s.mu. Each setback is a new pointer, by which Commit sees one that came while it ran.
func (s *Store) noteSetback(to uint64) {
	if s.setback != nil {
		to = min(to, *s.setback)
	}
	s.setback = &to
}

func (s *Store) unsavedSetback() *uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.setback
}
