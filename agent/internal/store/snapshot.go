package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/internal/backup"
)

// Snapshot returns the store as it is at one moment, in a file with no name. It leaves out free pages, which may hold what has been blanked.
func (s *Store) Snapshot() (*os.File, error) {
	if err := s.Unwritable(); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(s.path), FileName+".snapshot-")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(file.Name()); err == nil {
		err = s.copyInto(file)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func (s *Store) copyInto(file *os.File) error {
	copied, err := openWith(file.Name(), bolt.Options{NoSync: true, OpenFile: reopening(file)})
	if err != nil {
		return err
	}
	copied.AllocSize = growBy
	err = s.db.View(func(tx *bolt.Tx) error { return copyAll(copied, tx, func() bool { return true }) })
	return errors.Join(err, copied.Close())
}

// reopening gives bbolt a descriptor of its own for a file that has no name.
func reopening(file *os.File) func(string, int, os.FileMode) (*os.File, error) {
	return func(name string, _ int, _ os.FileMode) (*os.File, error) {
		own, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return nil, err
		}
		return os.NewFile(uintptr(own), name), nil
	}
}

// Verify checks every page and record of a snapshot.
func Verify(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if survey := inspect(file, info.Size()); survey.Damage != nil {
		_, later := salvage(file, info.Size(), survey, survey.Damage)
		return errors.Join(later, survey.Damage)
	}
	s, err := opener{}.attach(path, bolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	return s.release()
}

// Restore makes a verified snapshot the store in dir, and returns where it has kept the one that was there, if any.
// The snapshot's positions stand, since they were committed with the facts that they cover.
func Restore(dir, snapshot string, overwrite bool) (kept string, err error) {
	path := filepath.Join(dir, FileName)
	switch old, err := lock(path); {
	case errors.Is(err, errLocked):
		return "", fmt.Errorf("a boomgate is using %s; stop it first", path)
	case err == nil:
		defer old.Close()
		if !overwrite {
			return "", fmt.Errorf("%s exists; to put the backup in its place, add --replace", path)
		}
		if kept, err = backup.Replaced(path).Keep(path); err != nil {
			return "", err
		}
	case !errors.Is(err, fs.ErrNotExist):
		return "", err
	}
	return kept, replace(path, snapshot)
}
