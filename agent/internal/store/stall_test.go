package store

import (
	"errors"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

func TestADiskThatHangsBeforeARebuildLeavesAStoreThatCanBeRead(t *testing.T) {
	t.Parallel()
	sp := specimenOf(t, busyStore(t))
	synctest.Test(t, func(t *testing.T) {
		o, answering, began := sp.place(t, sp.withoutMetas()), make(chan struct{}), time.Now()
		o.makeDraft = func(name string, flag int, mode os.FileMode) (*os.File, error) {
			<-answering
			return os.OpenFile(name, flag, mode)
		}
		s := openedBy(t, o)
		if car := must(s.Latest("CAR7")); car == nil || car.Paid != 500 || time.Since(began) != probePatience || !errors.Is(s.Commit(Batch{Probe: true}), errHung) {
			t.Errorf("after %v a paid car reads as %+v, and the store is unwritable for %v", time.Since(began), car, s.Unwritable())
		}
		close(answering)
		time.Sleep(roomEvery)
		if err := s.Commit(Batch{Probe: true}); !errors.Is(err, ErrBroken) {
			t.Fatalf("once the disk answers, a commit got %v", err)
		}
		if rebuild := reopened(t, s).Tally().Rebuild; rebuild.Saved != uint64(len(sp.records)) {
			t.Errorf("the next start has %+v", rebuild)
		}
	})
}

func TestABequestOutlastsStartsThatCannotStoreIt(t *testing.T) {
	t.Parallel()
	sp := specimenOf(t, busyStore(t))
	var room atomic.Bool
	o := sp.place(t, sp.withoutMetas())
	o.makeDraft = func(name string, flag int, mode os.FileMode) (*os.File, error) {
		if !room.Load() {
			return nil, unix.ENOSPC
		}
		return os.OpenFile(name, flag, mode)
	}
	exits := []fact.Fact{about(7, "CAR7", 5, exit), about(8, "CAR8", 5, exit)}
	for run := range exits {
		s := openedBy(t, o)
		if got := len(s.Inherited()); got != run {
			t.Fatalf("start %d inherits %d facts", run, got)
		}
		if err := errors.Join(s.Bequeath(exits[:run+1]), s.Close()); err != nil || len(s.bequest()) != run+1 {
			t.Fatalf("start %d leaves %d facts, with %v", run, len(s.bequest()), err)
		}
	}
	room.Store(true)
	s := openedBy(t, o)
	if must(s.Latest("CAR7")).Exit == nil || must(s.Latest("CAR8")).Exit == nil || len(s.Inherited())+len(s.bequest()) > 0 {
		t.Error("an exit is lost, or is still waiting")
	}
}
