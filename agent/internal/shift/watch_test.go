package shift_test

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/shift"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// computer runs a gate's watch again and again, on a clock that can be wrong.
type computer struct {
	booth
	t      *testing.T
	dir    string
	bootID string
	booted time.Time
	// slow is how far behind the clock is. It is synchronised at 0.
	slow atomic.Int64
}

func (c *computer) reboot(id string) {
	c.bootID, c.booted = id, time.Now()
	time.Sleep(20 * time.Second)
}

// run returns the two ways in which a run can end.
func (c *computer) run() (stop, cut func()) {
	c.Desk.Clock = clock.New(func() clock.Reading {
		slow := time.Duration(c.slow.Load())
		return clock.Reading{Wall: time.Now().Add(-slow), Trusted: slow == 0}
	}, time.Time{})
	w := &shift.Watch{Desk: c.Desk, Dir: c.dir, Log: c.Log, Boot: func() shift.Boot { return shift.Boot{ID: c.bootID, Age: time.Since(c.booted)} }}
	ctx, cancel := context.WithCancel(c.t.Context())
	w.Begin(ctx)
	go w.Run(ctx)
	stop = func() { cancel(); synctest.Wait() }
	return stop, func() {
		alive := filepath.Join(c.dir, "alive")
		last := gatetest.Must(os.ReadFile(alive))
		stop()
		gatetest.Check(c.t, os.WriteFile(alive, last, 0o600))
	}
}

func (c *computer) gaps() []fact.Gap {
	synctest.Wait()
	return gatetest.Must(c.Report(boss, uuid.Nil)).Gaps
}

func TestEachTimeThatTheGateWasNotRunningIsRecorded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &computer{t: t, dir: t.TempDir()}
		c.booth = start(t, c.dir)
		c.reboot("first")
		stop, _ := c.run()
		time.Sleep(time.Hour + time.Second)
		expect(t, c.Store.Tally().Head.N, 0)

		stop()
		stopped := time.Now()
		time.Sleep(5 * time.Second)
		_, cut := c.run()
		want := []fact.Gap{{From: stopped, Until: time.Now(), Length: 5 * time.Second, Sure: true, Clean: true}}
		expect(t, c.gaps(), want)

		// A crash is dated from the last beat.
		time.Sleep(90 * time.Second)
		cut()
		_, cut = c.run()
		want = append(want, fact.Gap{From: time.Now().Add(-30 * time.Second), Until: time.Now(), Length: 30 * time.Second, Sure: true})
		expect(t, c.gaps(), want)

		// The power is off for three hours, which a clock with no battery misses until it is synchronised.
		cut()
		failed := time.Now()
		time.Sleep(3 * time.Hour)
		c.slow.Store(int64(3 * time.Hour))
		c.reboot("second")
		back := time.Now()
		stop, _ = c.run()
		time.Sleep(150 * time.Second)
		expect(t, c.gaps(), append(want, fact.Gap{From: failed, Until: back.Add(-3 * time.Hour), Length: 20 * time.Second, Rebooted: true}))
		c.slow.Store(0)
		time.Sleep(time.Hour)
		want = append(want, fact.Gap{From: failed, Until: back, Length: 3*time.Hour + 20*time.Second, Sure: true, Rebooted: true})
		expect(t, c.gaps(), want)
		expect(t, c.Store.Tally().Head.N, 4)

		stop()
		gatetest.Check(t, os.WriteFile(filepath.Join(c.dir, "alive"), make([]byte, 256), 0o600))
		stop, _ = c.run()
		expect(t, c.gaps(), append(want, fact.Gap{Until: time.Now()}))
		stop()
	})
}
