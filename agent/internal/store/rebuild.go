package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/backup"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

const (
	// maxRuins is how many damaged stores are kept. A dying card must not fill itself with them.
	maxRuins = 5
	// replayBatch bounds the memory of one of a rebuild's commits.
	replayBatch = 1000
	// probePatience is long, since a disk that is taken for hung keeps cars out for a minute.
	probePatience = 5 * disk.Patience
)

var (
	errRebuild = errors.New("the damaged store cannot be rebuilt")
	errHung    = fmt.Errorf("the disk has not answered for %v", probePatience)
)

// Rebuild says that the store was made from the remains of a damaged one. It is zero once staff have acknowledged it.
type Rebuild struct {
	ID  uuid.UUID `json:"id"`
	Why string    `json:"why"`
	// Saved counts the facts that could be read.
	Saved uint64 `json:"saved"`
}

// install puts a new store in place, with what was found of the old one, if there was one. It is built under
// another name and the old one stays until the last step, so after a crash the next start does the same again.
func (o opener) install(found *remains) error {
	dir, draft := filepath.Dir(o.path), o.path+draftSuffix
	// A store half built cannot be left to finish behind the gate's back, so a write that does no harm goes first.
	if !disk.Answers(probePatience, func() {
		_ = os.MkdirAll(dir, 0o700) // What fails here fails again below.
		o.hasRoom(1)
	}) {
		return errHung
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.RemoveAll(draft)); err != nil {
		return err
	}
	ruins := backup.Series(o.path + ruinedSuffix)
	err := o.build(draft, o.makeDraft, found)
	if err == nil && found != nil && found.file != nil {
		_, err = ruins.Keep(o.path)
	}
	if err == nil {
		err = replace(o.path, draft)
	}
	if err != nil {
		_ = os.Remove(draft) // The next attempt tries again.
		if found != nil && !errors.Is(err, fs.ErrPermission) {
			err = fmt.Errorf("%w: %w", errRebuild, err)
		}
		return err
	}
	for kept := ruins.Paths(); len(kept) > maxRuins; kept = kept[1:] {
		_ = os.Remove(kept[0]) // One too many does no harm.
	}
	return backup.SyncDir(filepath.Dir(dir))
}

// replace makes a finished draft the store.
func replace(path, draft string) error {
	if err := errors.Join(os.RemoveAll(path+suspectSuffix), os.Rename(draft, path)); err != nil {
		return err
	}
	return backup.SyncDir(filepath.Dir(path))
}

// build makes a store in an empty file. It has no position in any feed, so the cloud and the neighbours send it all that they have.
func (o opener) build(path string, open func(string, int, os.FileMode) (*os.File, error), found *remains) error {
	db, err := openWith(path, bolt.Options{OpenFile: open, NoSync: true})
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
	if err == nil && found != nil {
		err = o.replay(db, found)
	}
	return errors.Join(err, db.Sync(), db.Close())
}

func (o opener) replay(db *bolt.DB, found *remains) error {
	s := &Store{gate: o.gate, condition: newCondition()}
	s.db = newFile(db, s.guarded)
	err := db.Update(func(tx *bolt.Tx) error {
		for id, depth := range found.erased {
			if err := erasedBucket.put(tx, id[:], []byte{byte(depth)}); err != nil {
				return err
			}
		}
		return s.load(tx)
	})
	if err == nil {
		err = s.Commit(Batch{LotFile: cmp.Or(found.lotFile, readLotCopy(o.path))})
	}
	if err != nil {
		return err
	}
	for facts := range found.inOrder(replayBatch) {
		if err := s.Commit(Batch{Facts: facts}); err != nil {
			return err
		}
	}
	s.tally.Rebuild = Rebuild{ID: ids.New(), Why: found.why(), Saved: s.tally.Head.N}
	return s.Commit()
}

func (r *remains) why() string {
	return fmt.Sprintf("%.200s", strings.TrimPrefix(r.damage.Error(), ErrDamaged.Error()+": "))
}

// acknowledge ends the standing rebuild. The word on an earlier one, which a refill brings back, does not.
func (w *writer) acknowledge(a fact.Acknowledged) {
	if a.Rebuild == w.Rebuild.ID {
		w.Rebuild = Rebuild{}
	}
}

// standIn is a store in memory, for a gate whose disk will not take a new one. It has what was found of old, and holds its lock.
func (o opener) standIn(old *os.File, found *remains, cause error) (*Store, error) {
	s, err := o.inMemory(found)
	if err != nil {
		old.Close()
		return nil, errors.Join(cause, err)
	}
	s.standIn = &standIn{cause: cause, old: old, opener: o, triedAt: time.Now()}
	return s, nil
}

// standInFor is standIn for a sound store on a disk that can only be read.
func (o opener) standInFor(cause error) (*Store, error) {
	old, err := lock(o.path)
	if err != nil {
		return nil, errors.Join(cause, err)
	}
	found, _, err := o.examine(old, cause)
	if err != nil {
		return nil, errors.Join(err, old.Close())
	}
	return o.standIn(old, found, cause)
}
