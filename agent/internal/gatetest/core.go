package gatetest

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lotfile"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/wake"
)

// Core is gate "north" without its lanes and uplink, on a real store whose disk a test can spoil.
type Core struct {
	Store         *store.Store
	Journal       *journal.Journal
	LotFile       *lotfile.Keeper
	Alarms        *alarm.Set
	Clock         *clock.Clock
	Log           *slog.Logger
	Landed, Shown wake.Bells
	// Stop ends the journal and closes the store. It is called when the test ends.
	Stop func() error

	trouble atomic.Pointer[func() error]
	skipped atomic.Int64
}

// Start opens the store in dir and runs its journal. No lot file is loaded yet.
func Start(t *testing.T, dir string) *Core { return StartAs(t, dir, "north") }

// StartAs is Start for a gate of any id.
func StartAs(t *testing.T, dir, gate string) *Core {
	began := time.Now()
	c := &Core{
		Store:  Must(store.Open(dir, gate)),
		Alarms: alarm.NewSet(func(alarm.Alarm, bool) {}),
		Log:    slog.New(slog.DiscardHandler),
	}
	c.Clock = clock.New(func() clock.Reading {
		return clock.Reading{Wall: time.Now().Add(time.Duration(c.skipped.Load())), Uptime: time.Since(began)}
	}, time.Time{})
	c.Journal = journal.New(journal.Options{Store: c.Store, Commit: c.commit, Alarms: c.Alarms, Changed: c.Landed.Ring})
	c.LotFile = &lotfile.Keeper{Gate: gate, Journal: c.Journal, Clock: c.Clock, Alarms: c.Alarms, Log: c.Log, Changed: c.Landed.Ring}
	ctx, stop := context.WithCancel(context.Background())
	written := make(chan error)
	go func() { written <- c.Journal.Run(ctx) }()
	c.Stop = sync.OnceValue(func() error {
		defer c.Store.Close()
		stop()
		return <-written
	})
	t.Cleanup(func() { _ = c.Stop() })
	return c
}

// Skip moves the wall clock on, with no time for the lanes to live through.
func (c *Core) Skip(d time.Duration) { c.skipped.Add(int64(d)) }

// Spoil has trouble run before each commit, which fails if that does. Nil mends the disk.
func (c *Core) Spoil(trouble func() error) { c.trouble.Store(&trouble) }

func (c *Core) commit(batches ...store.Batch) error {
	if trouble := c.trouble.Load(); trouble != nil && *trouble != nil {
		if err := (*trouble)(); err != nil {
			return err
		}
	}
	return c.Store.Commit(batches...)
}

// ExpectAlarms checks which alarms stand, critical ones first.
func (c *Core) ExpectAlarms(t *testing.T, want ...alarm.Code) {
	t.Helper()
	var got []alarm.Code
	for _, a := range c.Alarms.List() {
		got = append(got, a.Code)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the alarms are %v, want %v", c.Alarms.List(), want)
	}
}

// Check stops a test at an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
