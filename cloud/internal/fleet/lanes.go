package fleet

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// A gate is asked for its lanes at most every renewWatch, however many look, and reports them for watchFor.
	renewWatch = 5 * time.Second
	watchFor   = 3 * renewWatch
	// firstLanesWithin is how long the first to look waits for them.
	firstLanesWithin = 1500 * time.Millisecond
	// maxLanes is more than a gate file allows.
	maxLanes = 256
)

// GateLanes is one gate's lanes as they are now.
type GateLanes struct {
	Gate   string          `json:"gate"`
	Online bool            `json:"online"`
	Lanes  []wire.LiveLane `json:"lanes" nullable:"false" doc:"Empty while the gate does not answer"`
}

// laneWatch is the cloud's copy of a gate's lanes, which all who look share.
type laneWatch struct {
	mu               sync.Mutex
	askedAt, heardAt time.Time
	lanes            []wire.LiveLane
	heard            wake.Bells
}

// Lanes returns the live lanes of a lot's gates, by gate. Changed rings when it is time to look again.
func (f *Fleet) Lanes(ctx context.Context, lot string) []GateLanes {
	sessions := f.sessionsOf(lot)
	all := make([]GateLanes, len(sessions))
	var looking sync.WaitGroup
	for i, s := range sessions {
		looking.Go(func() {
			lanes := s.lanes(ctx)
			all[i] = GateLanes{Gate: s.gate.ID, Online: s.online(), Lanes: append([]wire.LiveLane{}, lanes...)}
		})
	}
	looking.Wait()
	slices.SortFunc(all, func(a, b GateLanes) int { return strings.Compare(a.Gate, b.Gate) })
	return all
}

func (s *session) lanes(ctx context.Context) []wire.LiveLane {
	if !s.online() {
		return nil
	}
	heard, stop := s.watch.heard.Listen()
	defer stop()
	askedAt, due := s.watch.renew()
	if due {
		_ = s.send(wire.Message{Watch: &wire.Watch{ForMS: watchFor.Milliseconds()}}) // It holds no record, so it encodes.
		// Whoever is still looking then comes back, and so keeps the watch alive.
		time.AfterFunc(renewWatch, s.changed)
	}
	if lanes := s.watch.current(); lanes != nil {
		return lanes
	}
	select {
	case <-heard:
	case <-time.After(firstLanesWithin - time.Since(askedAt)):
	case <-ctx.Done():
	}
	return s.watch.current()
}

// renew reports whether it is time to ask the gate again.
func (w *laneWatch) renew() (askedAt time.Time, due bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.askedAt) >= watchFor {
		// The gate stopped reporting changes.
		w.lanes = nil
	}
	if due = time.Since(w.askedAt) >= renewWatch; due {
		w.askedAt = time.Now()
	}
	return w.askedAt, due
}

func (w *laneWatch) active() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return time.Since(w.askedAt) < watchFor
}

func (w *laneWatch) current() []wire.LiveLane {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.heardAt) >= watchFor {
		return nil
	}
	return w.lanes
}

func (w *laneWatch) hear(lanes []wire.LiveLane) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lanes, w.heardAt = lanes[:min(len(lanes), maxLanes)], time.Now()
	w.heard.Ring()
}

// forget is for a gate that has gone, and may come back knowing of no watch.
func (w *laneWatch) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lanes, w.askedAt = nil, time.Time{}
}
