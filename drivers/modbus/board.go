// Package modbus drives a Modbus RTU relay board that has Waveshare's timed-pulse
// command. The board ends each pulse itself, even if this computer dies.
package modbus

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/device"
	"github.com/boomgate/boomgate/drivers/internal/serialport"
)

type board struct {
	settings   config.Board
	turnaround time.Duration
	// open is nil while the port is closed.
	open atomic.Pointer[session]
}

// New returns a board for settings that [config.ParseGate] has checked.
func New(settings config.Board) drivers.Board {
	return &board{settings: settings, turnaround: turnaround}
}

func (b *board) Run(ctx context.Context, wiring drivers.Wiring, events drivers.BoardEvents) {
	health := device.NewHealth(events.Health)
	ends := device.PulseEnds{}
	device.KeepOpen(ctx, health, func() error {
		port, err := serialport.Open(b.settings.Serial)
		if err != nil {
			return err
		}
		defer port.Close()
		s := &session{
			bus:    &bus{port: port, settings: b.settings, turnaround: b.turnaround},
			wiring: wiring,
			loops:  newLoops(wiring.Inputs, events.Input),
			health: health,
			ends:   ends,
			orders: make(chan order),
			closed: make(chan struct{}),
		}
		b.open.Store(s)
		defer b.open.Store(nil)
		return s.run(ctx)
	})
}

// Pulse is tried whenever the port is open, even on a board that has stopped
// answering: it may still hear, and a car is waiting.
func (b *board) Pulse(ctx context.Context, output config.Output) error {
	return b.ask(ctx, output, func(s *session, result chan<- error) error { return s.pulse(output, result) })
}

func (b *board) Hold(ctx context.Context, output config.Output, closed bool) error {
	return b.ask(ctx, output, func(s *session, result chan<- error) error { return s.hold(output.Line, closed, result) })
}

// ask has the session's goroutine work an output, ahead of its polling.
func (b *board) ask(ctx context.Context, output config.Output, work func(*session, chan<- error) error) error {
	s := b.open.Load()
	switch {
	case ctx.Err() != nil:
		return device.NotPulsed(ctx.Err())
	case s == nil:
		return b.away()
	case !slices.ContainsFunc(s.wiring.Outputs, func(wired config.Output) bool { return wired.Line == output.Line }):
		return device.NotPulsed(fmt.Errorf("output %d is not wired", output.Line))
	}
	result := make(chan error, 1)
	select {
	case s.orders <- func() error { return work(s, result) }:
		// The answer is at most two timeouts away, and says more than ctx could.
		return <-result
	case <-s.closed:
		return b.away()
	case <-ctx.Done():
		return device.NotPulsed(ctx.Err())
	}
}

func (b *board) away() error {
	return device.NotPulsed(fmt.Errorf("%s is not open", b.settings.Port))
}
