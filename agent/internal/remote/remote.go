// Package remote answers what the cloud asks of a gate's lanes: how they look, their pictures, and commands.
// It has goroutines of its own, so neither the feed nor a lane ever waits for it.
package remote

import (
	"context"
	"math/rand/v2"
	"reflect"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	maxWatch = time.Minute
	// reportEvery gathers the many small changes of one passage into a few messages.
	reportEvery = 100 * time.Millisecond
	// fetchBacklog is ample, since the cloud asks for one chunk at a time and repeats what is dropped.
	fetchBacklog = 8
	// maxFirstTurn keeps turns within what JSON readers hold exactly.
	maxFirstTurn = 1 << 48
)

// Remote is one run's side of the conversation.
type Remote struct {
	lanes *control.Control
	send  func(wire.Message)
	// firstTurn is added to turns and serials, so that those of an earlier run match nothing in this one.
	firstTurn uint64

	// These belong to Run's goroutine.
	watchedUntil time.Time
	reported     []wire.LiveLane
	nonces       map[uuid.UUID]*nonce
	working      sync.WaitGroup
}

// New takes a send that never blocks, and is safe for concurrent use.
func New(lanes *control.Control, send func(wire.Message)) *Remote {
	return &Remote{lanes: lanes, send: send, firstTurn: 1 + rand.Uint64N(maxFirstTurn), nonces: map[uuid.UUID]*nonce{}}
}

// Run answers requests until ctx ends.
func (r *Remote) Run(ctx context.Context, requests <-chan wire.Message) {
	shown, stop := r.lanes.Shown.Listen()
	defer stop()
	defer r.working.Wait()
	fetches := make(chan wire.Fetch, fetchBacklog)
	defer close(fetches)
	r.working.Go(func() {
		for fetch := range fetches {
			r.send(wire.Message{Chunk: r.chunk(fetch)})
		}
	})
	var due <-chan time.Time
	for {
		select {
		case m := <-requests:
			r.receive(ctx, m, fetches)
		case <-shown:
			if due == nil && time.Now().Before(r.watchedUntil) {
				due = time.After(reportEvery)
			}
		case <-due:
			due = nil
			r.report()
		case <-ctx.Done():
			return
		}
	}
}

func (r *Remote) receive(ctx context.Context, m wire.Message, fetches chan<- wire.Fetch) {
	switch {
	case m.Watch != nil:
		r.watchedUntil, r.reported = time.Now().Add(upTo(m.Watch.ForMS, maxWatch)), nil
		r.report()
	case m.Prepare != nil:
		r.send(r.prepare(*m.Prepare))
	case m.Command != nil:
		r.obey(ctx, *m.Command)
	case m.Fetch != nil:
		select {
		case fetches <- *m.Fetch:
		default:
		}
	}
}

func upTo(milliseconds int64, limit time.Duration) time.Duration {
	return time.Duration(max(0, min(milliseconds, limit.Milliseconds()))) * time.Millisecond
}

func (r *Remote) report() {
	var lanes []wire.LiveLane
	for _, state := range r.lanes.Lanes() {
		lanes = append(lanes, r.view(state))
	}
	if !reflect.DeepEqual(lanes, r.reported) {
		r.reported = lanes
		r.send(wire.Message{Live: &wire.LiveLanes{Lanes: lanes}})
	}
}

func (r *Remote) view(s lane.State) wire.LiveLane {
	view := wire.LiveLane{
		ID: s.ID, Direction: string(s.Direction), Turn: r.firstTurn + s.Turn, Help: s.Troubles.Help, HeldUntil: s.Hold.Until.UTC(),
		ArmingLoop: string(s.Arming), SafetyLoop: string(s.Safety), ArmPosition: string(s.Position),
	}
	if car := s.Car; car.Verdict != "" {
		view.Car = &wire.LiveCar{
			Serial: r.firstTurn + car.Serial, Plate: string(car.Plate), Stay: car.Stay, Verdict: string(car.Verdict), Waiting: car.Waiting(),
			Due: int64(car.Due), Currency: string(car.Currency), Arm: string(car.Arm), HasPicture: r.lanes.CarPicture(s.ID, car.Serial) != nil,
		}
	}
	return view
}
