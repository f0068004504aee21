package store

import (
	"errors"
	"fmt"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"
)

// roomEvery paces the tests of a disk that would not take a store, since each writes until it is full.
const roomEvery = time.Minute

// standIn is what a store in memory knows of the disk. Such a store refuses every commit, as a full disk does,
// so that nothing counts as saved which is not.
type standIn struct {
	opener
	cause error
	// old is the file that is to be rebuilt, or nil.
	old     *os.File
	triedAt time.Time
}

func (o opener) inMemory(found *remains) (*Store, error) {
	fd, err := unix.MemfdCreate(FileName, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), FileName)
	defer file.Close()
	open := reopening(file)
	if err := o.build(o.path, open, found); err != nil {
		return nil, err
	}
	s, err := o.attach(o.path, bolt.Options{OpenFile: open})
	if err == nil {
		// Nobody could acknowledge it, and the real one follows.
		s.tally.Rebuild = Rebuild{}
	}
	return s, err
}

// refuse is a stand-in's commit. Once the disk has room it breaks, and the next start builds the store there.
func (s *Store) refuse() error {
	in := s.standIn
	if time.Since(in.triedAt) >= roomEvery {
		info, err := s.locked.Stat()
		if in.triedAt = time.Now(); err == nil && in.hasRoom(info.Size()) {
			return s.breakWith(errors.New("its disk has room again"))
		}
	}
	return s.Unwritable()
}

// Unwritable says why the store is a stand-in. It is nil for one that is on the disk.
func (s *Store) Unwritable() error {
	if s.standIn == nil {
		return nil
	}
	return fmt.Errorf("there is no store on the disk: %w", s.standIn.cause)
}

// hasRoom wants twice the size, so that a disk which is all but full does not restart the gate again and again.
func (o opener) hasRoom(size int64) bool {
	draft, err := o.makeDraft(o.path+probeSuffix, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return false
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	zeros := make([]byte, 64<<10)
	for written := int64(0); err == nil && written < 2*size; written += int64(len(zeros)) {
		_, err = draft.Write(zeros)
	}
	return err == nil && draft.Sync() == nil
}
