// Package storebench is part of boomgate-sim, and exports nothing. It measures what a year of traffic does to a gate's disk.
//
// It drives the production store and trimming, and tells them that the time has passed.
package storebench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/boomgate/boomgate/agent/internal/boltfile"
	"github.com/boomgate/boomgate/agent/internal/history"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/internal/wear"
)

const (
	day = 24 * time.Hour
	// settledDay is the baseline: trimming has been at work for a month by then.
	settledDay, lastDay = 60, 365
)

func init() { wear.Year = year }

type gate struct {
	history.Keeper
	path    string
	traffic *traffic
	result  wear.Result
}

func year(ctx context.Context, dir string, carsPerDay int) (_ wear.Result, err error) {
	if _, err := os.Stat(filepath.Join(dir, store.FileName)); err == nil || carsPerDay < 1 {
		return wear.Result{}, errors.New("the benchmark needs a folder with no store in it, and at least one car a day")
	}
	stored, err := store.Open(dir, gateID)
	if err != nil {
		return wear.Result{}, err
	}
	g := &gate{path: filepath.Join(dir, store.FileName), traffic: newTraffic(carsPerDay)}
	g.Keeper = history.Keeper{
		Journal: journal.New(journal.Options{Store: stored, Commit: stored.Commit, Alarms: alarm.NewSet(func(alarm.Alarm, bool) {}), Changed: func() {}}),
		Policy:  func() *policy.Policy { return g.traffic.lot }, Log: slog.New(slog.DiscardHandler), Heard: wake.NewBell(),
		Space: func() disk.Space {
			space, _ := disk.Measure(dir) // With none, the store is not compacted.
			return space
		},
	}
	writing, stop := context.WithCancel(ctx)
	written := make(chan error, 1)
	go func() { written <- g.Journal.Run(writing) }()
	defer func() {
		stop()
		err = errors.Join(err, <-written, stored.Close())
	}()
	for today := 1; err == nil && today < lastDay; today++ {
		if err = g.live(ctx, history.TrimEvery, hurriedCommit); err == nil && today == settledDay {
			g.result.Day60, err = g.size()
		}
	}
	if err == nil {
		err = g.measureWear(ctx)
	}
	if err == nil {
		g.result.Day365, err = g.size()
	}
	return g.result, err
}

// hurriedCommit is how many facts share a commit on all days but the last.
const hurriedCommit = 200

func (g *gate) measureWear(ctx context.Context) error {
	facts := g.result.Facts
	before, err := bytesWritten()
	if err == nil {
		err = g.live(ctx, retention.Every, 1)
	}
	after, unread := bytesWritten()
	if err = errors.Join(err, unread); err == nil {
		g.result.PerCar, g.result.PerFact = (after-before)/int64(g.traffic.carsPerDay), (after-before)/int64(g.result.Facts-facts)
	}
	return err
}

func bytesWritten() (written int64, err error) {
	text, err := os.ReadFile("/proc/self/io")
	if err == nil {
		_, err = fmt.Sscanf(string(text), "rchar: %d\nwchar: %d", new(int64), &written)
	}
	return written, err
}

// live goes through one day, and advances the store's calendar after each step of it.
func (g *gate) live(ctx context.Context, step time.Duration, perCommit int) error {
	began := g.traffic.today
	facts, err := g.traffic.nextDay()
	g.result.Cars, g.result.Facts = g.result.Cars+g.traffic.carsPerDay, g.result.Facts+len(facts)
	for ran := step; err == nil && ran <= day; ran += step {
		due, _ := slices.BinarySearchFunc(facts, began.Add(ran), func(f fact.Fact, t time.Time) int { return f.At.Compare(t) })
		for some := range slices.Chunk(facts[:due], perCommit) {
			err = errors.Join(err, g.Journal.Write(store.Batch{Facts: some}))
		}
		if facts, err = facts[due:], errors.Join(err, g.age(step)); err == nil && ran%history.TrimEvery == 0 {
			err = errors.Join(g.Trim(ctx, 0), g.Compact(ctx), g.noteSize())
		}
	}
	return err
}

func (g *gate) age(elapsed time.Duration) error {
	stored := g.Journal.Store
	head := stored.Tally().Head.N
	stored.Confirm(head)
	calendar, err := stored.Calendar()
	if err != nil {
		return err
	}
	return g.Journal.Write(store.Batch{Aging: &store.Aging{Calendar: calendar.Advance(elapsed, head)}})
}

func (g *gate) noteSize() error {
	info, err := os.Stat(g.path)
	if err == nil {
		g.result.Largest = max(g.result.Largest, info.Size())
	}
	return err
}

// size also checks every page, which nothing is changing meanwhile.
func (g *gate) size() (size wear.Size, err error) {
	file, err := os.Open(g.path)
	if err != nil {
		return size, err
	}
	defer file.Close()
	if size.File, err = file.Seek(0, io.SeekEnd); err != nil {
		return size, err
	}
	survey := boltfile.Inspect(file, size.File, func(_ string, key, value []byte) error {
		size.Records += int64(len(key) + len(value))
		return nil
	})
	return size, survey.Damage
}
