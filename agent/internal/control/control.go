// Package control carries out what the lanes decide: one goroutine for each
// lane commits its facts and then pulses its arm. Nothing here waits for the network.
package control

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/paycodes"
	"github.com/boomgate/boomgate/agent/internal/prompt"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/wake"
)

// Options wires the lanes to the rest of the gate.
type Options struct {
	Gate *config.Gate
	// Cameras holds a driver for each lane id, Signs for those that have one, and Boards for each board.
	Signs   map[string]drivers.Sign
	Cameras map[string]drivers.Camera
	Boards  map[string]drivers.Board
	// CodeReaders holds each lane's by name. Codes is nil for a gate that takes no pay codes.
	CodeReaders map[string]map[string]drivers.CodeReader
	Codes       *paycodes.Desk

	Journal  *journal.Journal
	Pictures *evidence.Pictures
	Clock    *clock.Clock
	Policy   func() *policy.Policy
	Cloud    Cloud
	Alarms   *alarm.Set
	Metrics  *Metrics
	Log      *slog.Logger
	// Landed rings when facts or settings change. Shown is rung when a lane looks different.
	Landed, Shown *wake.Bells
}

// Cloud is what the lanes need of the uplink. Its methods do not block.
type Cloud interface {
	// OfflineFor says whether the gate has a cloud that it cannot reach, and for how long.
	OfflineFor() (time.Duration, bool)
	// Hasten sends those facts that a driver may be waiting for ahead of the feed.
	Hasten([]fact.Fact)
}

// Control runs a gate's lanes and hardware.
type Control struct {
	Options
	runners []*runner
	// till is held while staff change a stay.
	till sync.Mutex
	// fire is nil until the fire input has been heard from.
	fire atomic.Pointer[bool]
	// awaited is how many bays were last kept for booked cars.
	awaited atomic.Int64
}

func New(options Options) *Control {
	c := &Control{Options: options}
	for _, wiring := range options.Gate.Lanes {
		c.runners = append(c.runners, newRunner(c, wiring))
	}
	for _, r := range c.runners {
		if r.opposite = c.runner(r.wiring.SharesWith); r.opposite != nil {
			r.stepping = r.opposite.stepping
		}
	}
	return c
}

// runner returns nil for a lane that the gate does not have.
func (c *Control) runner(laneID string) *runner {
	if i := slices.IndexFunc(c.runners, func(r *runner) bool { return r.wiring.ID == laneID }); i >= 0 {
		return c.runners[i]
	}
	return nil
}

// Run works until ctx ends, and returns once the outputs are inactive.
func (c *Control) Run(ctx context.Context) {
	// Boards outlive lanes, so that a car whose passage is committed gets its pulse.
	boardsCtx, stopBoards := context.WithCancel(context.WithoutCancel(ctx))
	var boards, lanes sync.WaitGroup
	tried := map[string]<-chan struct{}{}
	for name, board := range c.Boards {
		events, first := c.boardEvents(ctx, name)
		tried[name] = first
		boards.Go(func() { board.Run(boardsCtx, WiringOf(c.Gate, name), events) })
	}
	for _, r := range c.runners {
		r.boardTried = tried[r.wiring.Open.Board]
		lanes.Go(func() { r.run(ctx) })
		lanes.Go(func() { c.Cameras[r.wiring.ID].Run(ctx, r.cameraEvents(ctx)) })
		for name, reader := range c.CodeReaders[r.wiring.ID] {
			lanes.Go(func() { r.readCodes(ctx, name, reader) })
		}
		if sign := c.Signs[r.wiring.ID]; sign != nil {
			lanes.Go(func() { sign.Run(ctx, r.signHealth) })
		}
	}
	if c.Gate.Fire != nil {
		lanes.Go(func() { c.watchFire(ctx) })
	}
	lanes.Wait()
	stopBoards()
	boards.Wait()
}

// Started waits until every device has been opened or found missing, and gives up on one that says neither.
func (c *Control) Started(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, deviceStart)
	defer cancel()
	for _, r := range c.runners {
		select {
		case <-r.started:
		case <-ctx.Done():
		}
	}
}

// Lanes returns each lane's state, in the order of the gate file.
func (c *Control) Lanes() []lane.State {
	states := make([]lane.State, len(c.runners))
	for i, r := range c.runners {
		states[i] = *r.shown.Load()
	}
	return states
}

// Prompt returns what a lane tells its driver now.
func (c *Control) Prompt(laneID string) (prompt.Prompt, error) {
	r := c.runner(laneID)
	if r == nil {
		return prompt.Prompt{}, ErrNoLane
	}
	lot := prompt.Lot{Language: c.Policy().Language, Zone: c.Policy().Zone, Free: c.free(c.Policy(), c.Clock.Now().Wall), Fire: c.burning()}
	return prompt.For(*r.shown.Load(), r.wiring.CodeButton != nil, lot), nil
}

// Stalest is how long the slowest lane has gone without finishing a step. An idle lane still steps.
func (c *Control) Stalest() time.Duration {
	now, stalest := c.Clock.Now().Uptime, time.Duration(0)
	for _, r := range c.runners {
		stalest = max(stalest, now-time.Duration(r.steppedAt.Load()))
	}
	return stalest
}

func (c *Control) author(p *policy.Policy) journal.Author {
	return journal.Author{Gate: c.Gate.ID, Lot: p.ID, Clock: c.Clock.Now()}
}
