package baypage

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/internal/web"
)

const (
	// A page that is refused a stream asks for the map every few seconds instead.
	maxWatchers, maxWatchersPerClient = 10_000, 50
	// pace gathers a burst of sales into one event.
	pace = 250 * time.Millisecond
	// heartbeat lets a page tell a quiet slot from a dead connection.
	heartbeat    = 15 * time.Second
	writeTimeout = 10 * time.Second
)

// sendMap answers with a map or, to an EventSource, with its changes too.
func (v *visit) sendMap(m *bays.Map) error {
	if v.R.Header.Get("Accept") != "text/event-stream" {
		web.JSON(v.W, m)
		return nil
	}
	show, leave := v.audience.join(m.Slot.ID, holder(web.Client(v.R)))
	if show == nil {
		web.Problem(v.W, http.StatusTooManyRequests, "too many are watching; ask for the map as JSON instead")
		return nil
	}
	defer leave()
	v.W.Header().Set("Content-Type", "text/event-stream")
	v.W.Header().Set("X-Accel-Buffering", "no") // Or nginx holds events back.
	control := http.NewResponseController(v.W)
	send := func(event []byte) bool {
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // Not every writer has deadlines.
		_, err := v.W.Write(event)
		return err == nil && control.Flush() == nil
	}
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for seen := show.opening; ; {
		select {
		case <-seen.over:
			next := show.latest.Load()
			if next == seen || !send(next.after(seen)) {
				return nil
			}
			seen = next
		case <-beat.C:
			if !send([]byte("event: beat\ndata:\n\n")) {
				return nil
			}
		case <-v.Ctx.Done():
			return nil
		case <-web.Stopping(v.R):
			return nil
		}
	}
}

// scene is one state of a map, encoded once for all who watch.
type scene struct {
	number         int
	whole, changes []byte
	// over closes when there is a later scene, or will be none.
	over chan struct{}
}

// after is the event for a watcher who last saw another scene. One who is slow skips scenes, so nothing queues.
func (s *scene) after(seen *scene) []byte {
	if s.number == seen.number+1 {
		return s.changes
	}
	return s.whole
}

// event has an empty text for each row that is as it was.
func event(m, was *bays.Map) []byte {
	sent := *m
	if was != nil && was.Revision == m.Revision {
		sent.Rows = make([]string, len(m.Rows))
		for r, row := range m.Rows {
			if row != was.Rows[r] {
				sent.Rows[r] = row
			}
		}
	}
	data, _ := json.Marshal(sent) // It has only texts and numbers.
	return fmt.Appendf(nil, "data: %s\n\n", data)
}

// show follows one slot for as long as anyone watches it.
type show struct {
	// opening is what a watcher has seen on joining: nothing.
	opening  *scene
	latest   atomic.Pointer[scene]
	watchers int
	stop     context.CancelFunc
}

func (s *show) play(maps iter.Seq2[*bays.Map, error]) {
	current := s.opening
	defer func() { close(current.over) }()
	var was *bays.Map
	for m, err := range maps {
		if err != nil {
			return
		}
		next := &scene{current.number + 1, event(m, nil), event(m, was), make(chan struct{})}
		s.latest.Store(next)
		close(current.over)
		if current, was = next, m; m.State != bays.SlotOnSale {
			return
		}
		time.Sleep(pace)
	}
}

// audience is all who watch maps.
type audience struct {
	watch func(context.Context, uuid.UUID) iter.Seq2[*bays.Map, error]

	mu       sync.Mutex
	shows    map[uuid.UUID]*show
	byClient map[string]int
	total    int
}

func newAudience(watch func(context.Context, uuid.UUID) iter.Seq2[*bays.Map, error]) *audience {
	return &audience{watch: watch, shows: map[uuid.UUID]*show{}, byClient: map[string]int{}}
}

// join returns nil if there is no room.
func (a *audience) join(slot uuid.UUID, client string) (_ *show, leave func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.total >= maxWatchers || a.byClient[client] >= maxWatchersPerClient {
		return nil, nil
	}
	s := a.shows[slot]
	if s == nil {
		s = a.open(slot)
	}
	s.watchers++
	a.byClient[client]++
	a.total++
	return s, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.total--
		if a.byClient[client]--; a.byClient[client] == 0 {
			delete(a.byClient, client)
		}
		if s.watchers--; s.watchers == 0 {
			a.close(slot, s)
		}
	}
}

func (a *audience) open(slot uuid.UUID) *show {
	ctx, stop := context.WithCancel(context.Background())
	s := &show{opening: &scene{over: make(chan struct{})}, stop: stop}
	s.latest.Store(s.opening)
	a.shows[slot] = s
	go func() {
		s.play(a.watch(ctx, slot))
		a.mu.Lock()
		defer a.mu.Unlock()
		a.close(slot, s)
	}()
	return s
}

func (a *audience) close(slot uuid.UUID, s *show) {
	if s.stop(); a.shows[slot] == s {
		delete(a.shows, slot)
	}
}
