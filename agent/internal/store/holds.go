package store

import (
	"encoding/binary"

	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

// holdKey, in metaBucket, maps one of this gate's lanes to the feed number of its last held fact.
func holdKey(lane string) []byte { return []byte("hold/" + lane) }

func (w *writer) keepHold(f fact.Fact, held fact.Held) error {
	if f.Gate != w.gate {
		return nil
	}
	// A store that is refilled from the cloud may be given an old hold after a new one.
	if last, _ := lastHold(w.tx, held.Lane); last.ClockTrusted && f.ClockTrusted && last.At.After(f.At) {
		return nil
	}
	return metaBucket.put(w.tx, holdKey(held.Lane), number(w.Head.N))
}

// LastHold returns the fact that last held a lane open or ended its hold. Its Body is nil if there is none.
func (s *Store) LastHold(lane string) (fact.Fact, error) {
	return view(s, func(tx *bolt.Tx) (fact.Fact, error) { return lastHold(tx, lane) })
}

func lastHold(tx *bolt.Tx, lane string) (fact.Fact, error) {
	n, err := metaBucket.get(tx, holdKey(lane))
	if n == nil {
		return fact.Fact{}, err
	}
	return factAt(tx, binary.BigEndian.Uint64(n))
}
