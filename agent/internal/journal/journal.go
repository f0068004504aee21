// Package journal is the one writer of a gate's store. It keeps a failing or
// stalled disk from trapping cars: nobody waits on it for longer than Patience,
// and facts that must not be dropped wait in memory, where readers see them.
package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/wake"
)

const (
	// Patience is the longest that anyone waits for a commit.
	Patience = disk.Patience
	// retryEvery paces the attempts to store held facts.
	retryEvery = time.Second
)

var errStalled = fmt.Errorf("the disk has not answered for %v", Patience)

// Options wires a journal.
type Options struct {
	Store  *store.Store
	Alarms *alarm.Set
	// Changed is called whenever readers would see more. It must not block.
	Changed func()
	// Commit is Store.Commit, or a stand-in that plays a bad disk.
	Commit func(...store.Batch) error
}

// Journal is safe for concurrent use.
type Journal struct {
	Options
	asked wake.Bell

	mu    sync.Mutex
	queue []*request
	held  heldFacts
	// busySince is when the running commit began, or zero.
	busySince time.Time
}

type request struct {
	batch store.Batch
	done  chan error
}

func New(options Options) *Journal {
	j := &Journal{Options: options, asked: wake.NewBell()}
	for _, f := range j.Store.Inherited() {
		j.held.add(f)
	}
	j.noteRebuild()
	if cause := j.Store.Unwritable(); cause != nil {
		j.raise(cause)
	}
	return j
}

// Write commits a batch, together with any others that are waiting. After an error it may or may not be stored.
func (j *Journal) Write(batch store.Batch) error {
	r := &request{batch: batch, done: make(chan error, 1)}
	j.mu.Lock()
	if !j.busySince.IsZero() && time.Since(j.busySince) >= Patience {
		j.mu.Unlock()
		j.raise(errStalled)
		return errStalled
	}
	j.queue = append(j.queue, r)
	j.mu.Unlock()
	j.asked.Ring()

	timeout := time.NewTimer(Patience)
	defer timeout.Stop()
	select {
	case err := <-r.done:
		return err
	case <-timeout.C:
		j.mu.Lock()
		j.queue = slices.DeleteFunc(j.queue, func(queued *request) bool { return queued == r })
		j.mu.Unlock()
		j.raise(errStalled)
		return errStalled
	}
}

// Keep commits facts or, failing that, holds them in memory until they can be. It reports whether they are stored.
func (j *Journal) Keep(facts ...fact.Fact) (stored bool) {
	if stored = j.Write(store.Batch{Facts: facts}) == nil; !stored {
		j.Hold(facts, maxHeld)
	}
	return stored
}

// Run writes until ctx ends, and then tries once more. Its error says what is lost.
func (j *Journal) Run(ctx context.Context) error {
	retry := time.NewTicker(retryEvery)
	defer retry.Stop()
	for {
		select {
		case <-j.asked:
			_ = j.commit() // Those who asked are told, and the alarm is raised.
		case <-retry.C:
			if j.Held() > 0 || j.Alarms.Stands(alarm.Store, subject) {
				_ = j.commit() // The alarm stands until one succeeds.
			}
		case <-ctx.Done():
			if err := j.commit(); err != nil && j.Held() > 0 && !j.bequeath() {
				return errors.Join(fmt.Errorf("%d facts that waited in memory are lost", j.Held()), err)
			}
			return nil
		}
	}
}

func (j *Journal) commit() error {
	j.mu.Lock()
	requests, held := j.queue, slices.Clip(j.held.facts)
	j.queue, j.busySince = nil, time.Now()
	j.mu.Unlock()

	// While the alarm stands, only a real write can show that the disk is well again.
	batches := []store.Batch{{Facts: held, Probe: j.Alarms.Stands(alarm.Store, subject)}}
	for _, r := range requests {
		batches = append(batches, r.batch)
	}
	err := j.Commit(batches...)

	j.mu.Lock()
	late := time.Since(j.busySince) >= Patience
	j.busySince = time.Time{}
	if err == nil {
		j.held.release(len(held))
	}
	j.mu.Unlock()
	if err != nil {
		j.raise(err)
	} else {
		if !late {
			j.Alarms.Clear(alarm.Store, subject)
		}
		_ = j.noteDamage(j.Store.Damage()) // The commit itself succeeded.
		j.noteRebuild()
		j.Changed()
	}
	// Go runs first the goroutine that was woken last, and that should be a lane with an arm to lift.
	for _, r := range requests {
		r.done <- err
	}
	return err
}

// subject tells trouble in writing from damage found in reading, which a good write does not mend.
const subject = "write"

func (j *Journal) raise(cause error) {
	j.Alarms.Raise(alarm.Alarm{Code: alarm.Store, Subject: subject, Severity: alarm.Critical, Text: fmt.Sprintf(
		"Records cannot be saved (%v). Cars can leave but not enter. Do not switch this computer off.", cause)})
}
