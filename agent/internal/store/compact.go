package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/internal/backup"
	"github.com/boomgate/boomgate/internal/disk"
)

const (
	// growBy is how much the file grows at a time. bbolt's own 16 MiB is a fifth of a busy gate's whole store.
	growBy = 256 << 10
	// leastSaving is worth the wear of writing the store anew.
	leastSaving = 4 << 20
	// copyStep is how many bytes are copied between two looks for a commit that wants the file.
	copyStep      = 256 << 10
	compactSuffix = ".compact"
)

var errBusy = errors.New("the store is in use")

// file is the open bbolt file, which Compact replaces at a moment when nobody is using it.
type file struct {
	// using is only ever tried for writing, so readers never queue behind it, and may nest.
	using sync.RWMutex
	*bolt.DB
	// updates counts the commits that have begun.
	updates atomic.Uint64
	// unsynced says that a power cut could still bring the earlier file back.
	unsynced atomic.Bool
	// guarded runs each transaction.
	guarded func(func() error) error
}

func newFile(db *bolt.DB, guarded func(func() error) error) *file {
	db.AllocSize = growBy
	return &file{DB: db, guarded: guarded}
}

// hold keeps the file in its place until release is called. Any use of DB but the methods below needs it.
func (f *file) hold() (release func()) {
	f.using.RLock()
	return f.using.RUnlock
}

func (f *file) View(read func(*bolt.Tx) error) error {
	defer f.hold()()
	return f.guarded(func() error { return f.DB.View(read) })
}

func (f *file) Update(write func(*bolt.Tx) error) error {
	defer f.hold()()
	f.updates.Add(1)
	if f.unsynced.Load() {
		if err := backup.SyncDir(filepath.Dir(f.Path())); err != nil {
			return err
		}
		f.unsynced.Store(false)
	}
	return f.guarded(func() error { return transact(f.DB, write) })
}

func (f *file) Path() string {
	defer f.hold()()
	return f.DB.Path()
}

func (f *file) Close() error {
	defer f.hold()()
	return f.DB.Close()
}

// Compact writes the store anew if that would halve it, and if free bytes of disk leave room. It gives way to any
// commit, and reports whether it got through. One rename puts the copy in place, so a crash leaves one or the other.
// Only one goroutine may call it.
func (s *Store) Compact(ctx context.Context, free int64) (done bool, err error) {
	f := s.db
	path, updates := f.Path(), f.updates.Load()
	// What a crash left behind holds plates, and takes room.
	if err := os.RemoveAll(path + compactSuffix); err != nil {
		return false, err
	}
	var size int64
	var copied int
	if err := f.View(func(tx *bolt.Tx) error { size = tx.Size(); return nil }); err != nil {
		return false, err
	}
	stats := f.Stats()
	idle := int64(stats.FreePageN+stats.PendingPageN) * int64(s.pageSize)
	if s.standIn != nil || s.Damage() != nil || s.unread.Load() || idle < max(leastSaving, size/2) || free < size-idle+disk.LeastFree {
		return false, nil
	}
	spare, locked, err := openDraft(path)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, spare.Close(), os.RemoveAll(path+compactSuffix)) }()
	err = f.View(func(tx *bolt.Tx) error {
		copied = tx.ID()
		return copyAll(spare, tx, func() bool { return ctx.Err() == nil && f.updates.Load() == updates })
	})
	if err == nil {
		err = spare.Sync()
	}
	if spare.NoSync = false; err == nil {
		spare, err = f.replace(spare, copied)
	}
	if errors.Is(err, errBusy) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	s.locked = locked
	return true, backup.SyncDir(filepath.Dir(path))
}

// openDraft opens an empty file beside the store, under the name that it will have once it has taken its place.
func openDraft(path string) (db *bolt.DB, locked *os.File, err error) {
	draft := path + compactSuffix
	db, err = bolt.Open(path, 0o600, &bolt.Options{NoSync: true, OpenFile: func(_ string, flag int, mode fs.FileMode) (*os.File, error) {
		fd, err := unix.Open(draft, flag|unix.O_CLOEXEC, uint32(mode))
		if err != nil {
			return nil, &fs.PathError{Op: "open", Path: draft, Err: err}
		}
		locked = os.NewFile(uintptr(fd), path)
		return locked, nil
	}})
	if err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(draft))
	}
	db.AllocSize = growBy
	return db, locked, nil
}

// copyAll is bolt.Compact that can be called off, since a commit that grows the file waits for every reader.
func copyAll(to *bolt.DB, from *bolt.Tx, wanted func() bool) error {
	return from.ForEach(func(name []byte, source *bolt.Bucket) (err error) {
		cursor := source.Cursor()
		key, value := cursor.First()
		for more := true; more && err == nil; more = key != nil {
			if !wanted() {
				return errBusy
			}
			err = to.Update(func(tx *bolt.Tx) error {
				copied, err := tx.CreateBucketIfNotExists(name)
				if err != nil {
					return err
				}
				copied.FillPercent = 1
				for size := 0; err == nil && key != nil && size < copyStep; key, value = cursor.Next() {
					size, err = size+len(key)+len(value), copied.Put(key, value)
				}
				return errors.Join(err, copied.SetSequence(source.Sequence()))
			})
		}
		return err
	})
}

// replace puts a copy of a transaction in the file's place, if that is still the last. It returns whichever is left over.
func (f *file) replace(draft *bolt.DB, copied int) (spare *bolt.DB, err error) {
	if !f.using.TryLock() {
		return draft, errBusy
	}
	defer f.using.Unlock()
	err = f.DB.View(func(tx *bolt.Tx) error {
		if tx.ID() != copied {
			return errBusy
		}
		return os.Rename(draft.Path()+compactSuffix, draft.Path())
	})
	if err != nil {
		return draft, err
	}
	f.unsynced.Store(true)
	spare, f.DB = f.DB, draft
	return spare, nil
}
