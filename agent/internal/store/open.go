package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/agent/internal/boltfile"
	"github.com/boomgate/boomgate/internal/disk"
)

// These are beside the store, and named after it.
const (
	// draftSuffix is a store that is being built.
	draftSuffix = ".new"
	// probeSuffix is written to see whether the disk would take a store.
	probeSuffix = ".probe"
	// ruinedSuffix and a number is a damaged store that was set aside.
	ruinedSuffix = ".ruined-"
	// suspectSuffix has the next start read the whole store. Any text in it is damage that was met while running.
	suspectSuffix = ".suspect"
	// lotSuffix is a second copy of the lot file.
	lotSuffix = ".lot"
	// heldSuffix has the facts that waited in memory when the store broke.
	heldSuffix = ".held"
)

// inspectUpTo is the most bytes that are read before a gate starts. A larger store is skimmed, and Watch reads the rest.
const inspectUpTo = 32 << 20

// Open opens a gate's store in dir, and makes both if they are missing. It rebuilds one that is damaged.
// If the disk will not take that, the store is a stand-in that can only be read.
func Open(dir, gate string) (*Store, error) { return openerFor(dir, gate).open() }

// OpenAsItIs is Open for whoever must change nothing. It refuses a store that is missing or damaged.
func OpenAsItIs(dir, gate string) (*Store, error) {
	o := openerFor(dir, gate)
	o.asItIs = true
	return o.open()
}

type opener struct {
	path, gate  string
	asItIs      bool
	inspectUpTo int64
	// makeDraft is os.OpenFile, or plays a disk that is full or hangs.
	makeDraft func(string, int, os.FileMode) (*os.File, error)
}

func openerFor(dir, gate string) opener {
	return opener{path: filepath.Join(dir, FileName), gate: gate, inspectUpTo: inspectUpTo, makeDraft: os.OpenFile}
}

func (o opener) open() (*Store, error) {
	s, err := o.openMended(nil)
	if errors.Is(err, ErrDamaged) || errors.Is(err, ErrBroken) {
		// The pages seemed sound, and what they say is not.
		s, err = o.openMended(err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", o.path, err)
	}
	s.inherited = s.bequest()
	// A disk that hangs holds up only the commits, which the journal allows for.
	disk.Answers(disk.Patience, s.takeOver)
	return s, nil
}

func (o opener) openMended(damage error) (*Store, error) {
	old, err := lock(o.path)
	var found *remains
	skimmed := false
	switch {
	case errors.Is(err, fs.ErrNotExist) && !o.asItIs:
		// A repair of the file system can take the whole file, which must not pass for a first start.
		if readLotCopy(o.path) != nil {
			found = &remains{damage: errors.New("the file was missing")}
		}
		err = o.install(found)
	case err == nil:
		if found, skimmed, err = o.examine(old, damage); found != nil && o.asItIs {
			err = fmt.Errorf("it is damaged (%s); starting the gate rebuilds it", found.why())
		} else if found != nil {
			err = o.install(found)
		}
	}
	if isDiskTrouble(err) {
		return o.standIn(old, found, err)
	}
	if old != nil {
		old.Close()
	}
	if err != nil {
		return nil, err
	}
	s, err := o.attach(o.path, bolt.Options{})
	switch {
	case isDiskTrouble(err):
		return o.standInFor(err)
	case err == nil:
		s.unread.Store(skimmed)
	}
	return s, err
}

// examine returns what is left of a damaged store, and nil for a sound one.
func (o opener) examine(file *os.File, damage error) (_ *remains, skimmed bool, _ error) {
	info, err := file.Stat()
	if err != nil {
		return nil, false, err
	} else if !info.Mode().IsRegular() {
		return nil, false, errors.New("it is not a file")
	}
	met, unsuspected := os.ReadFile(o.path + suspectSuffix)
	if damage == nil && len(met) > 0 {
		damage = errors.New(string(met))
	}
	if damage == nil && unsuspected != nil && info.Size() > o.inspectUpTo && boltfile.Skim(file, info.Size()).Damage == nil {
		return nil, true, nil
	}
	survey := inspect(file, info.Size())
	switch {
	case errors.Is(survey.Damage, boltfile.ErrVersion):
		return nil, false, fmt.Errorf("%w; install a later boomgate", survey.Damage)
	case survey.Damage != nil:
		damage = survey.Damage
	case damage == nil:
		return nil, false, nil
	}
	found, err := salvage(file, info.Size(), survey, damage)
	return found, false, err
}

func inspect(file *os.File, size int64) *boltfile.Survey {
	return boltfile.Inspect(file, size, func(in string, key, stored []byte) error {
		_, err := bucket(in).verify(key, stored)
		return err
	})
}

// attach hands bbolt a file that has been examined.
func (o opener) attach(path string, options bolt.Options) (*Store, error) {
	s := &Store{gate: o.gate, path: o.path, condition: newCondition()}
	open := options.OpenFile
	if open == nil {
		open = os.OpenFile
	}
	options.OpenFile = func(name string, flag int, mode os.FileMode) (_ *os.File, err error) {
		s.locked, err = open(name, flag&^os.O_CREATE, mode) // Creating waits for a frozen file system, even where the file exists.
		return s.locked, err
	}
	db, err := openWith(path, options)
	if err != nil {
		return nil, err
	}
	s.db, s.pageSize = newFile(db, s.guarded), db.Info().PageSize
	if err := s.db.View(s.load); err != nil {
		return nil, errors.Join(err, s.release())
	}
	return s, nil
}

var errLocked = errors.New("another boomgate is using it")

// lock takes the lock that bbolt takes, and holds it until the file is closed.
func lock(path string) (*os.File, error) {
	for began := time.Now(); time.Since(began) < lockTimeout; time.Sleep(lockTimeout / 40) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		// Whoever had the lock may have put another file in its place.
		if err == nil && isAt(file, path) {
			return file, nil
		}
		if file.Close(); err != nil && !errors.Is(err, unix.EWOULDBLOCK) {
			return nil, err
		}
	}
	return nil, errLocked
}

func isAt(file *os.File, path string) bool {
	ours, err := file.Stat()
	named, missing := os.Stat(path)
	return err == nil && missing == nil && os.SameFile(ours, named)
}

// isDiskTrouble tells a disk that is full or failing from a mistake in setting the gate up.
func isDiskTrouble(err error) bool {
	return slices.ContainsFunc([]error{unix.ENOSPC, unix.EDQUOT, unix.EFBIG, unix.EROFS, unix.EIO, errRebuild, errHung},
		func(trouble error) bool { return errors.Is(err, trouble) })
}
