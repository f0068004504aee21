package drivers

import (
	"context"
	"errors"

	"github.com/boomgate/boomgate/config"
)

// Board drives the relays that open arms, and senses loops.
type Board interface {
	// Run holds the wired lines and reports to events until ctx ends. Outputs
	// are made inactive before the board is reported healthy, and again before
	// Run returns.
	Run(ctx context.Context, wiring Wiring, events BoardEvents)

	// Pulse closes a wired output's contact for its pulse time, and returns once
	// the contact has closed. It may be called from several goroutines.
	//
	// A second pulse lowers some arms and admits another car on others, so a
	// pulse is never queued for a device that is away, nor sent again on a guess.
	// An error that wraps [ErrNotPulsed] means that the contact did not close;
	// after any other error it may have.
	Pulse(ctx context.Context, output config.Output) error
}

// Holder is a Board that can keep a contact closed. Supervisors can hold a lane open only on such a board.
type Holder interface {
	// Hold closes a wired output's contact until it is told otherwise, or opens it. Unlike a
	// pulse it may be repeated. The contact also opens whenever the board's outputs are made
	// inactive, and does not close again by itself. Errors are as for Pulse.
	Hold(ctx context.Context, output config.Output, closed bool) error
}

// ErrNotPulsed marks a failed pulse that is known not to have reached the barrier.
var ErrNotPulsed = errors.New("the relay was not pulsed")

// Wiring lists the lines of one board that lanes use.
type Wiring struct {
	Outputs []config.Output
	Inputs  []config.Input
}

// BoardEvents is where a board reports. Its functions are called one at a
// time, never after Run has returned, and they return promptly.
type BoardEvents struct {
	// Input gives a wired input's debounced state: once each time the device is
	// opened, and then on each change.
	Input func(line int, active bool)
	// Health is called with nil once the device works, and with an error that
	// an installer can act on whenever it stops working.
	Health func(error)
}
