package gatetest

import (
	"context"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
)

// GateFile has an entry on output 0, and an exit on output 1 with an arming loop on input 0.
const GateFile = `gate = "north"
lot_file = "lot.toml"
listen = "127.0.0.1:0"
io.board.driver = "external"

[[lane]]
id = "in"
direction = "entry"
camera = { driver = "external", min_confidence = 0.5 }
open = { io = "board", line = 0 }

[[lane]]
id = "out"
direction = "exit"
camera = { driver = "external" }
open = { io = "board", line = 1 }
arming_loop = { io = "board", line = 0 }
`

// Camera is a driver that hands the test its events to call.
type Camera chan drivers.CameraEvents

func (c Camera) Run(ctx context.Context, events drivers.CameraEvents) {
	events.Health(nil)
	c <- events
	<-ctx.Done()
}

// Board is a driver that hands the test its events to call, and its pulses to answer.
type Board struct {
	Events  chan drivers.BoardEvents
	OnPulse func(ctx context.Context, line int) error
	OnHold  func(line int, closed bool) error
}

func (b Board) Run(ctx context.Context, _ drivers.Wiring, events drivers.BoardEvents) {
	events.Health(nil)
	b.Events <- events
	<-ctx.Done()
}

func (b Board) Pulse(ctx context.Context, output config.Output) error {
	return b.OnPulse(ctx, output.Line)
}

func (b Board) Hold(_ context.Context, output config.Output, closed bool) error {
	return b.OnHold(output.Line, closed)
}
