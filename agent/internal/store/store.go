// Package store keeps a gate's facts, and the stays folded from them, in one bbolt file.
package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/boomgate/boomgate/sync/wire"
)

// FileName is the store's name within the data directory.
const FileName = "gate.db"

const lockTimeout = 2 * time.Second

// Store is safe for concurrent use, but for Commit, which is called by one goroutine at a time.
type Store struct {
	db   *bolt.DB
	gate string
	// pageSize is read once, since bbolt cannot be asked while a commit grows the file.
	pageSize int
	// saved is the bookkeeping on disk. Only Commit uses it.
	saved  Marks
	roster roster

	mu     sync.Mutex
	tally  Tally
	damage error
}

// Tally is what the store knows without reading.
type Tally struct {
	// Head is the end of the committed feed.
	Head wire.Position
	// Inside counts open stays.
	Inside int
	// Passes counts those held, whether or not they are good now.
	Passes int
	// Blanked counts the facts that have been blanked since the store was opened.
	Blanked int
	Marks
}

// Unsent counts the facts that the cloud has not confirmed.
func (t Tally) Unsent() uint64 { return t.Head.N - min(t.Confirmed, t.Head.N) }

// Open opens a gate's store in dir, and makes both if they are missing.
func Open(dir, gate string) (*Store, error) {
	path := filepath.Join(dir, FileName)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		err = create(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot create the store: %w", err)
	}
	db, err := openFile(path)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, gate: gate, pageSize: db.Info().PageSize}
	if err := db.View(s.load); err != nil {
		db.Close()
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return s, nil
}

func openFile(path string) (*bolt.DB, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockTimeout})
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("cannot open %s: another boomgate is using it", path)
	case err != nil:
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return db, nil
}

// create builds the file under another name, since a power cut can leave a half-made one unreadable.
func create(path string) error {
	dir, draft := filepath.Dir(path), path+".new"
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.RemoveAll(draft)); err != nil {
		return err
	}
	db, err := openFile(draft)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		for _, b := range buckets {
			if _, err := tx.CreateBucket([]byte(b)); err != nil {
				return err
			}
		}
		return metaBucket.put(tx, formatKey, number(format))
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	return errors.Join(syncDir(dir), syncDir(filepath.Dir(dir)))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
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
		return errors.New("it is not a Boomgate store")
	}
	stored, err := metaBucket.get(tx, formatKey)
	switch {
	case err != nil:
		return err
	case len(stored) != 8:
		return fmt.Errorf("%w: it has no format version", ErrDamaged)
	case binary.BigEndian.Uint64(stored) != format:
		return fmt.Errorf("it has format %d and this version reads %d; install a later boomgate", binary.BigEndian.Uint64(stored), format)
	}
	for _, b := range buckets {
		if b.in(tx) == nil {
			return fmt.Errorf("%w: it has no %s", ErrDamaged, b)
		}
	}
	return nil
}

// Close waits for transactions to end and releases the file.
func (s *Store) Close() error { return s.db.Close() }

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
		s.damage = damage
	}
}

// Confirm notes how much of the feed the cloud holds. It reaches the disk with the next commit.
func (s *Store) Confirm(n uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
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
