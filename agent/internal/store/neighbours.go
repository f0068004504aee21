package store

import (
	"encoding/json"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

// neighbourPrefix and a gate's id make a key of metaBucket, which holds a position in that gate's feed.
// A store that loses facts must lose these keys too, or its neighbours would not send those facts again.
const neighbourPrefix = "neighbour/"

// Neighbour is how much of another gate's feed is stored here.
type Neighbour struct {
	Gate     string
	Position wire.Position
}

func (w *writer) keepNeighbour(n *Neighbour) error {
	if n == nil {
		return nil
	}
	encoded, err := json.Marshal(n.Position)
	if err != nil {
		return err
	}
	return metaBucket.put(w.tx, []byte(neighbourPrefix+n.Gate), encoded)
}

// NeighbourPosition returns how much of a gate's feed is stored. A damaged position counts as none, which only costs repeats.
func (s *Store) NeighbourPosition(gate string) (wire.Position, error) {
	return view(s, func(tx *bolt.Tx) (position wire.Position, err error) {
		if stored, _ := metaBucket.get(tx, []byte(neighbourPrefix+gate)); stored != nil {
			err = json.Unmarshal(stored, &position)
		}
		return position, err
	})
}

// FactsOf returns a stay's facts, for a neighbour that may lack some.
func (s *Store) FactsOf(stay uuid.UUID) ([]fact.Fact, error) {
	return view(s, func(tx *bolt.Tx) ([]fact.Fact, error) {
		_, facts, damage := together(tx, fact.Ref{Stay: stay})
		return facts, damage
	})
}
