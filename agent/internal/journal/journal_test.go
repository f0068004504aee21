package journal_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func full() error { return syscall.ENOSPC }

func batch(facts ...fact.Fact) store.Batch { return store.Batch{Facts: facts} }

func TestFactsWaitInMemoryWhileTheDiskIsBad(t *testing.T) {
	for name, test := range map[string]struct {
		trouble func() error
		wait    time.Duration
	}{
		"full":    {full, 0},
		"stalled": {func() error { time.Sleep(time.Minute); return nil }, journal.Patience},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				core, began := gatetest.Start(t, t.TempDir()), time.Now()
				j, car, stranger := core.Journal, gatetest.NewVisit("A1"), gatetest.NewVisit("B2")
				gatetest.Check(t, j.Write(batch(car.Entered(began))))

				core.Spoil(test.trouble)
				j.Keep(car.Paid(began, 500))
				j.Keep(car.Exited(began), stranger.Exited(began))
				if j.Write(batch(gatetest.NewVisit("C3").Entered(began))) == nil {
					t.Error("an entry was acknowledged")
				}
				if waited := time.Since(began); waited != test.wait {
					t.Errorf("three writers waited %v in all, want %v", waited, test.wait)
				}
				core.ExpectAlarms(t, alarm.Store)
				for _, s := range []stay.Stay{*j.Latest("A1"), gatetest.Must(j.Stay(car.ID)), gatetest.Must(j.Search("A1", 1))[0]} {
					if s.Paid != 500 || s.State() != stay.Left {
						t.Errorf("held facts do not show in %+v", s)
					}
				}
				if j.Latest("B2") == nil || j.Latest("C3") != nil {
					t.Error("want the held exit to show, and the refused entry not to")
				}

				core.Spoil(nil)
				time.Sleep(2 * time.Minute)
				core.ExpectAlarms(t)
				if tally := core.Store.Tally(); j.Held() != 0 || tally.Head.N != 4 || tally.Inside != 0 {
					t.Errorf("%d facts are held and %d stored, with %d inside", j.Held(), tally.Head.N, tally.Inside)
				}
			})
		})
	}
}

func TestTheAlarmClearsByItselfWithNothingHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core := gatetest.Start(t, t.TempDir())
		core.Spoil(full)
		if err := core.Journal.Write(batch(gatetest.Tariff(time.Now()))); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v", err)
		}
		time.Sleep(time.Minute)
		core.ExpectAlarms(t, alarm.Store)
		core.Spoil(nil)
		time.Sleep(2 * time.Second)
		core.ExpectAlarms(t)
	})
}

func TestWritersThatWaitShareACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, began := gatetest.Start(t, t.TempDir()), time.Now()
		core.Spoil(func() error { time.Sleep(100 * time.Millisecond); return nil })
		var writers sync.WaitGroup
		for range 10 {
			writers.Go(func() { core.Journal.Keep(gatetest.NewVisit("A1").Entered(began)) })
		}
		writers.Wait()
		if took, stored := time.Since(began), core.Store.Tally().Head.N; took > 200*time.Millisecond || stored != 10 {
			t.Errorf("%d facts took %v", stored, took)
		}
	})
}

func TestHeldFactsAtShutdown(t *testing.T) {
	for _, takes := range []string{"commits", "only a small file", "nothing"} {
		dir, car := t.TempDir(), gatetest.NewVisit("A1")
		core := gatetest.Start(t, dir)
		core.Spoil(full)
		repeated := car.Entered(time.Now())
		core.Journal.Hold([]fact.Fact{repeated, repeated, car.Paid(time.Now(), 1), car.Exited(time.Now())}, 2)
		switch takes {
		case "commits":
			core.Spoil(nil)
		case "nothing":
			gatetest.Check(t, os.Mkdir(filepath.Join(dir, store.FileName+".held"), 0o700))
		}
		err := core.Stop()
		stored := gatetest.Start(t, dir).Store.Tally().Head.N
		if takes != "nothing" && (err != nil || stored != 2) {
			t.Errorf("on a disk that takes %s, %d facts were saved, with %v", takes, stored, err)
		}
		if takes == "nothing" && (err == nil || !strings.Contains(err.Error(), "2 facts that waited in memory are lost")) {
			t.Errorf("the loss was reported as %v", err)
		}
	}
}

func TestWhatTheLastRunLeftShowsThoughTheDiskHangs(t *testing.T) {
	t.Parallel()
	dir, car, now := t.TempDir(), gatetest.NewVisit("A1"), time.Now()
	core := gatetest.Start(t, dir)
	core.Journal.Keep(car.Entered(now))
	gatetest.Check(t, core.Journal.Write(store.Batch{LotFile: &store.LotFile{Text: []byte("lot")}}))
	gatetest.Check(t, errors.Join(core.Store.Bequeath([]fact.Fact{car.Paid(now, 500)}), core.Stop()))

	// Nobody answers at the other end of this file, which the store looks after before it commits.
	hung := filepath.Join(dir, store.FileName+".lot")
	gatetest.Check(t, errors.Join(os.Remove(hung), syscall.Mkfifo(hung, 0o600)))
	stored := gatetest.Must(store.Open(dir, "north"))
	defer stored.Close()
	j := journal.New(journal.Options{Store: stored, Alarms: core.Alarms})
	if paid := j.Latest("A1").Paid; paid != 500 || j.Held() != 1 {
		t.Errorf("the car has paid %d, and %d facts are held", paid, j.Held())
	}
}
