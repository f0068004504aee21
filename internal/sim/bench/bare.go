package bench

import (
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// bareStore is the baseline for anything that waits for a gate's disk.
type bareStore struct{ db *bolt.DB }

func openBare(scratch *rig.Scratch) (bareStore, error) {
	db, err := bolt.Open(scratch.Path("bare.db"), 0o600, nil)
	if err == nil {
		scratch.OnClose(db.Close)
	}
	return bareStore{db}, err
}

// timeCommit puts one 200-byte value.
func (b bareStore) timeCommit() (time.Duration, error) {
	began := time.Now()
	err := b.db.Update(func(tx *bolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists([]byte("bare"))
		if err != nil {
			return err
		}
		return bucket.Put([]byte("key"), fmt.Appendf(nil, "%0200d", tx.ID()))
	})
	return time.Since(began), err
}

// timeFilling puts values of a pass's size in order, as many to a commit as a gate gets in its largest batch, and returns the seconds.
func (b bareStore) timeFilling(values int) (seconds float64, err error) {
	const size, perCommit = 450, 600
	began := time.Now()
	for first := 0; err == nil && first < values; first += perCommit {
		err = b.db.Update(func(tx *bolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists([]byte("filling"))
			for n := first; err == nil && n < min(first+perCommit, values); n++ {
				err = bucket.Put(fmt.Appendf(nil, "%08d", n), make([]byte, size))
			}
			return err
		})
	}
	return round(time.Since(began).Seconds()), err
}
