// Package gpio drives relays and senses loops through a Linux GPIO chip. It
// needs Linux 5.10 or later.
package gpio

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/device"
)

// chip is the part of the kernel's interface that the driver uses. Its levels
// are logical: polarity is applied below it.
type chip interface {
	// output claims a line and makes it inactive in the same step.
	output(config.Output) (line, error)
	// input claims a line. onEdge is called from another goroutine.
	input(wired config.Input, onEdge func(edge)) (line, error)
	// close leaves claimed lines as they are.
	close()
}

type line interface {
	get() (active bool, err error)
	set(active bool) error
	release()
}

// edge is a debounced change of an input.
type edge struct {
	line   int
	active bool
	// number counts a line's edges from 1, including any that were dropped.
	number uint32
}

type board struct {
	name     string
	openChip func(name string) (chip, error)
	// held is nil while the chip is closed.
	held atomic.Pointer[relays]
}

// New returns a board for settings that [config.ParseGate] has checked.
func New(settings config.Board) drivers.Board {
	return &board{name: settings.Chip, openChip: openKernelChip}
}

func (b *board) Run(ctx context.Context, wiring drivers.Wiring, events drivers.BoardEvents) {
	health := device.NewHealth(events.Health)
	device.KeepOpen(ctx, health, func() error {
		chip, err := b.openChip(b.name)
		if err != nil {
			return err
		}
		defer chip.close()
		return fmt.Errorf("GPIO chip %s: %w", b.name, b.hold(ctx, chip, wiring, events, health))
	})
}

// hold works the wired lines until one fails or ctx ends.
func (b *board) hold(ctx context.Context, chip chip, wiring drivers.Wiring, events drivers.BoardEvents, health *device.Health) error {
	relays := newRelays()
	defer relays.release()
	if err := relays.claim(chip, wiring.Outputs); err != nil {
		return err
	}
	loops := newLoops(events.Input)
	defer loops.release()
	if err := loops.claim(chip, wiring.Inputs); err != nil {
		return err
	}
	b.held.Store(relays)
	defer b.held.Store(nil)
	if err := loops.readAll(); err != nil {
		return err
	}
	health.Set(nil)
	return watch(ctx, relays, loops)
}

func (b *board) Pulse(ctx context.Context, output config.Output) error {
	return b.drive(ctx, output, func(r *relays) error { return r.pulse(output) })
}

func (b *board) Hold(ctx context.Context, output config.Output, closed bool) error {
	return b.drive(ctx, output, func(r *relays) error { return r.hold(output.Line, closed) })
}

func (b *board) drive(ctx context.Context, output config.Output, change func(*relays) error) error {
	relays := b.held.Load()
	switch {
	case ctx.Err() != nil:
		return device.NotPulsed(ctx.Err())
	case relays == nil:
		return device.NotPulsed(errClosed)
	}
	return relays.drive(output.Line, change)
}

var errClosed = errors.New("the GPIO chip is not open")
