// Package store keeps a gate's facts, and the stays folded from them, in one bbolt file.
package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

// FileName is the store's name within the data directory.
const FileName = "gate.db"

const lockTimeout = 2 * time.Second

// Store is safe for concurrent use.
type Store struct {
	db   *file
	gate string
	path string
	// locked is the file as it was opened.
	locked *os.File
	// standIn is nil for a store that is on the disk.
	standIn *standIn
	condition
	// pageSize is read once, since bbolt cannot be asked while a commit grows the file.
	pageSize int
	// committing guards saved, which is the bookkeeping on disk.
	committing sync.Mutex
	saved      Marks
	roster     roster
	diary      diary

	mu     sync.Mutex
	tally  Tally
	damage error
	// inherited goes into every commit until one succeeds.
	inherited []fact.Fact
	// setback, until a commit has stored it, is the lowest that the cloud's position has gone back to.
	setback *uint64
}

// Tally is what the store knows without reading.
type Tally struct {
	// Head is the end of the committed feed.
	Head wire.Position
	// Inside counts open stays.
	Inside int
	// Passes counts those held, whether or not they are good now.
	Passes int
	// Blanked counts the facts that have been blanked, and the stays trimmed, since the store was opened.
	Blanked int
	Marks
}

// Unsent counts the facts that the cloud has not confirmed.
func (t Tally) Unsent() uint64 { return t.Head.N - min(t.Confirmed, t.Head.N) }

func openWith(path string, options bolt.Options) (*bolt.DB, error) {
	options.Timeout = lockTimeout
	db, err := bolt.Open(path, 0o600, &options)
	if errors.Is(err, bolterrors.ErrTimeout) {
		return nil, errLocked
	}
	return db, err
}

func (s *Store) load(tx *bolt.Tx) (err error) {
	if err := checkFormat(tx); err != nil {
		return err
	}
	if s.saved, err = getJSON[Marks](tx, metaBucket, marksKey); err != nil {
		return err
	}
	s.tally.Marks = s.saved
	if s.tally.Head, err = head(tx); err != nil {
		return err
	}
	s.tally.Passes = countPasses(tx)
	s.tally.Inside = s.roster.update(readRoster(tx), true)
	return nil
}

func checkFormat(tx *bolt.Tx) error {
	if metaBucket.in(tx) == nil {
		return fmt.Errorf("%w: it has no %s", ErrDamaged, metaBucket)
	}
	stored, err := metaBucket.get(tx, formatKey)
	switch {
	case err != nil:
		return err
	case len(stored) != 8:
		return fmt.Errorf("%w: it has no format version", ErrDamaged)
	case binary.BigEndian.Uint64(stored) != format:
		return otherFormat(binary.BigEndian.Uint64(stored))
	}
	for _, b := range buckets {
		if b.in(tx) == nil {
			return fmt.Errorf("%w: it has no %s", ErrDamaged, b)
		}
	}
	return nil
}

func otherFormat(stored uint64) error {
	return fmt.Errorf("it has format %d and this version reads %d; install a later boomgate", stored, format)
}

func (s *Store) Tally() Tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tally
}

// Damage returns the last damage that was worked around, or nil.
func (s *Store) Damage() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.damage
}

func (s *Store) noteDamage(damage error) {
	if damage != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.damage == nil {
			s.changed.Ring()
		}
		s.damage = damage
	}
}

// Confirm notes how much of the feed the cloud holds. It reaches the disk with the next commit.
func (s *Store) Confirm(n uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if n < s.tally.Confirmed {
		s.noteSetback(n)
	}
	s.tally.Confirmed = n
}

// Advance moves the position in the cloud's feed over facts that are already
// here. It reaches the disk with the next commit, so an echo costs no write.
func (s *Store) Advance(to wire.Position) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tally.Cloud = to
}

// LotFile returns the last good lot file. Its Text is nil if there is none.
func (s *Store) LotFile() (LotFile, error) {
	return view(s, func(tx *bolt.Tx) (LotFile, error) { return getJSON[LotFile](tx, lotBucket, lotKey) })
}

func view[T any](s *Store, read func(*bolt.Tx) (T, error)) (result T, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		result, err = read(tx)
		return err
	})
	return result, err
}
