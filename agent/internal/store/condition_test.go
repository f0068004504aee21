package store

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/agent/internal/boltfile"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

type countingReader struct {
	io.ReaderAt
	bytes int
}

func (c *countingReader) ReadAt(b []byte, offset int64) (int, error) {
	c.bytes += len(b)
	return c.ReaderAt.ReadAt(b, offset)
}

func TestALargeStoreIsSkimmedAtTheStartAndReadWhileItRuns(t *testing.T) {
	t.Parallel()
	s := busyStore(t)
	var more []fact.Fact
	for range 3 * patrolStep {
		more = append(more, about(0, "", 5, fact.Help{Lane: "in"}))
	}
	commit(t, s, append(more, about(99, "ROTTEN1", 5, entry), about(0, "", 5, fact.Help{Lane: "in"}))...)
	sp := specimenOf(t, s)
	counted := &countingReader{ReaderAt: bytes.NewReader(sp.bytes)}
	if damage := boltfile.Skim(counted, int64(len(sp.bytes))).Damage; damage != nil || counted.bytes > len(sp.leaves)*sp.pageSize/8 {
		t.Fatalf("a skim read %d bytes of %d pages, and found %v", counted.bytes, len(sp.leaves), damage)
	}

	rotten := sp.records[len(sp.records)-2]
	o := sp.place(t, bytes.ReplaceAll(sp.bytes, rotten, bytes.ToLower(rotten)))
	o.inspectUpTo = 0
	s = openedBy(t, o)
	ctx, stop := context.WithCancel(t.Context())
	if err := s.Watch(ctx, func(error) { stop() }); err != nil || !errors.Is(s.Damage(), ErrDamaged) || len(o.ruins()) > 0 {
		t.Fatalf("got %v, with damage %v", err, s.Damage())
	}
	// This is a kill, so only what Watch has written counts.
	if err := s.release(); err != nil {
		t.Fatal(err)
	}
	if rebuild := openedBy(t, o).Tally().Rebuild; rebuild.Saved != uint64(len(sp.records)-1) {
		t.Errorf("the next start has %+v, of %d facts", rebuild, len(sp.records))
	}
}

func TestAFileThatIsCutWhileOpenBreaksTheStoreAndNotTheProcess(t *testing.T) {
	for name, pages := range map[string]int{"to nothing": 0, "to its meta pages": 2} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := must(Open(t.TempDir(), "north"))
			commit(t, s, about(1, "A1", 0, entry))
			if err := os.Truncate(s.path, int64(pages*s.pageSize)); err != nil {
				t.Fatal(err)
			}
			held := about(2, "B2", 1, entry)
			failed := s.Commit(Batch{Facts: []fact.Fact{held}})
			_, unread := s.Latest("A1")
			for _, err := range []error{failed, unread, s.Scrub(t.Context()), s.Watch(t.Context(), func(error) {})} {
				if !errors.Is(err, ErrBroken) {
					t.Errorf("got %v", err)
				}
			}
			if err := s.Bequeath([]fact.Fact{held}); err != nil {
				t.Fatal(err)
			}
			s = reopened(t, s)
			if _, err := os.Stat(s.path + heldSuffix); err == nil || !hasRecord(allRecords(t, s), held.Record()) || s.Tally().Rebuild.ID == uuid.Nil {
				t.Errorf("the next start has %s and %+v", allRecords(t, s), s.Tally().Rebuild)
			}
		})
	}
}

func TestADiskWithNoRoomForARebuildLeavesAStoreThatCanBeRead(t *testing.T) {
	t.Parallel()
	sp := specimenOf(t, busyStore(t))
	synctest.Test(t, func(t *testing.T) {
		var room atomic.Bool
		o := sp.place(t, sp.withoutMetas())
		o.makeDraft = func(name string, flag int, mode os.FileMode) (*os.File, error) {
			if !room.Load() {
				return nil, unix.ENOSPC
			}
			return os.OpenFile(name, flag, mode)
		}
		s := openedBy(t, o)
		if car := must(s.Latest("CAR7")); car == nil || car.Paid != 500 || must(s.LotFile()).Text == nil {
			t.Fatalf("a paid car reads as %+v, or the lot file is gone", car)
		}
		if _, err := o.open(); !errors.Is(err, errLocked) {
			t.Errorf("a second gate got %v", err)
		}
		left := []fact.Fact{about(7, "CAR7", 5, exit)}
		time.Sleep(roomEvery)
		if err := s.Commit(Batch{Facts: left}); !errors.Is(err, unix.ENOSPC) || !bytes.Equal(must(os.ReadFile(o.path)), sp.withoutMetas()) {
			t.Fatalf("a commit got %v, or the damaged file has been touched", err)
		}
		room.Store(true)
		time.Sleep(roomEvery)
		if err := s.Commit(Batch{Facts: left}); !errors.Is(err, ErrBroken) || s.Bequeath(left) != nil {
			t.Fatalf("with room, a commit got %v", err)
		}
		if s = reopened(t, s); must(s.Latest("CAR7")).Exit == nil || s.Tally().Rebuild.Saved != uint64(len(sp.records)) {
			t.Errorf("the exit is lost, or the rebuild is %+v", s.Tally().Rebuild)
		}
	})
}

func TestASnapshotIsOfOneMomentAndHasNoErasedPlate(t *testing.T) {
	t.Parallel()
	s, dir := busyStore(t), t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	written := make(chan error)
	go func() {
		var err error
		for id := byte(100); id < 250 && ctx.Err() == nil && err == nil; id++ {
			err = s.Commit(Batch{Facts: []fact.Fact{about(id, "BUSY1", 5, entry), about(id, "BUSY1", 6, exit)}})
		}
		written <- err
	}()
	snapshot := must(s.Snapshot())
	defer snapshot.Close()
	stop()
	copied, path := must(io.ReadAll(snapshot)), filepath.Join(dir, "copy")
	if err := errors.Join(<-written, os.WriteFile(path, copied, 0o600), Verify(path)); err != nil || bytes.Contains(copied, []byte(erasedPlate)) {
		t.Fatalf("got %v, or the plate is in the copy", err)
	}
	must(Restore(dir, path, false))
	restored := openedBy(t, openerFor(dir, "north")).Tally()
	if !must(s.Holds(restored.Head)) || restored.Inside != 60 || restored.Cloud.N != 7 || restored.Rebuild.ID != uuid.Nil {
		t.Errorf("the restored store has %+v", restored)
	}
	if err := os.WriteFile(path, bytes.ReplaceAll(copied, []byte("CAR7"), []byte("CAR8")), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := Verify(path); err == nil || !strings.Contains(err.Error(), "fails its checksum") {
		t.Errorf("a damaged copy got %v", err)
	}
}
