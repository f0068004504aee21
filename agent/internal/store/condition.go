package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/internal/wake"
)

// patrolStep is how many records are checked in one transaction, so that none holds up a commit.
const patrolStep = 1000

// ErrBroken marks a store that can do no more until it is opened again.
var ErrBroken = errors.New("the store must be opened again")

// condition is what has been learnt of the file since it was opened.
type condition struct {
	// unread says that some of the file has yet to be checked.
	unread  *atomic.Bool
	broken  *atomic.Pointer[error]
	changed wake.Bell
}

func newCondition() condition {
	return condition{unread: new(atomic.Bool), broken: new(atomic.Pointer[error]), changed: wake.NewBell()}
}

// Broken says why the store must be opened again, or is nil.
func (s *Store) Broken() error {
	if cause := s.broken.Load(); cause != nil {
		return *cause
	}
	return nil
}

func (s *Store) breakWith(cause error) error {
	s.broken.CompareAndSwap(nil, new(fmt.Errorf("%w: %w", ErrBroken, cause)))
	s.changed.Ring()
	return s.Broken()
}

// guarded turns what bbolt does on a damaged page, which is to panic or to fault, into an error.
// It may have left a lock held, so nothing is tried after that.
func (s *Store) guarded(work func() error) (err error) {
	if err := s.Broken(); err != nil {
		return err
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			s.unread.Store(true)
			err = s.breakWith(fmt.Errorf("a page cannot be read: %.200v", cause))
		}
	}()
	if err = work(); errors.Is(err, ErrDamaged) {
		s.noteDamage(err)
	}
	return err
}

// transact is bbolt's Update, but for its way out of a panic, which reads the file again and can panic with the lock held.
func transact(db *bolt.DB, work func(*bolt.Tx) error) error {
	tx, err := db.Begin(true)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It does nothing after a commit, and otherwise there is already an error.
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (s *Store) update(work func(*bolt.Tx) error) error {
	if s.standIn != nil {
		return s.guarded(s.refuse)
	}
	err := s.db.Update(work)
	// Damage that a commit cannot work around would fail every later one.
	if errors.Is(err, ErrDamaged) {
		return s.breakWith(err)
	}
	return err
}

// Watch checks what Open only skimmed, and leaves word of any damage for the next start, having told found.
// It returns nil when ctx ends, and an ErrBroken as soon as there is one.
func (s *Store) Watch(ctx context.Context, found func(damage error)) error {
	if s.unread.Load() && s.patrol(ctx) == nil {
		s.unread.Store(false)
		s.changed.Ring()
	}
	for s.Broken() == nil {
		select {
		case <-s.changed:
			if s.saveSuspicion(); s.Damage() != nil {
				found(s.Damage())
			}
		case <-ctx.Done():
			return nil
		}
	}
	return s.Broken()
}

func (s *Store) patrol(ctx context.Context) error {
	for _, b := range buckets {
		for next := []byte{}; next != nil; {
			if err := errors.Join(ctx.Err(), s.db.View(func(tx *bolt.Tx) (err error) {
				next, err = b.verifyFrom(tx, next)
				return err
			})); err != nil {
				return err
			}
		}
	}
	return nil
}

// verifyFrom checks some records from a key on, and returns the key to go on from, or nil.
func (b bucket) verifyFrom(tx *bolt.Tx, last []byte) ([]byte, error) {
	cursor := b.in(tx).Cursor()
	key, stored := cursor.Seek(last)
	for range patrolStep {
		if key == nil {
			return nil, nil
		}
		if _, err := b.verify(key, stored); err != nil {
			return nil, err
		}
		last = key
		if key, stored = cursor.Next(); key != nil && bytes.Compare(key, last) <= 0 {
			return nil, fmt.Errorf("%w: the keys of %s are out of order", ErrDamaged, b)
		}
	}
	return bytes.Clone(key), nil
}

// saveSuspicion does what it can. Without its file, the next run finds the damage as this one did.
func (s *Store) saveSuspicion() {
	switch path, damage := s.path+suspectSuffix, s.Damage(); {
	case s.standIn != nil:
	case damage != nil:
		_ = os.WriteFile(path, []byte(damage.Error()), 0o600)
	case s.unread.Load():
		// Should unchecked damage kill the process, it does so once.
		_ = os.WriteFile(path, nil, 0o600)
	default:
		_ = os.Remove(path)
	}
}

// Close waits for transactions to end and releases the file.
func (s *Store) Close() error {
	if s.Broken() == nil {
		s.unread.Store(false)
	}
	s.saveSuspicion()
	return s.release()
}

func (s *Store) release() error {
	if s.standIn != nil {
		defer s.standIn.old.Close()
	}
	if s.Broken() == nil {
		return s.db.Close()
	}
	// bbolt waits for ever if a panic has left it locked. Its memory is then lost, but the file need not be.
	_ = unix.Flock(int(s.locked.Fd()), unix.LOCK_UN) // It fails only for a file that is closed already.
	closed := make(chan error, 1)
	go func() { closed <- s.db.Close() }()
	select {
	case err := <-closed:
		return err
	case <-time.After(time.Second):
		return nil
	}
}
