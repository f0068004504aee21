package gpio

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers/internal/device"
)

// relays holds the outputs, and times their pulses.
type relays struct {
	// failed carries the first error met outside the driver's own goroutine.
	failed chan error

	mu       sync.Mutex
	lines    map[int]line
	ends     device.PulseEnds
	stopping bool
}

func newRelays() *relays {
	return &relays{failed: make(chan error, 1), lines: map[int]line{}, ends: device.PulseEnds{}}
}

// claim goes on past a line that fails, since a crash may have left any of the others active.
func (r *relays) claim(chip chip, outputs []config.Output) error {
	var first error
	for _, wired := range outputs {
		line, err := chip.output(wired)
		if err == nil {
			r.lines[wired.Line] = line
		}
		first = cmp.Or(first, err)
	}
	return first
}

// drive makes a change to a wired line, under the lock.
func (r *relays) drive(offset int, change func(*relays) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.stopping:
		return device.NotPulsed(errClosed)
	case r.lines[offset] == nil:
		return device.NotPulsed(fmt.Errorf("output %d is not wired", offset))
	}
	return change(r)
}

func (r *relays) hold(offset int, closed bool) error {
	// The timer of a pulse that is still running must not end the hold.
	delete(r.ends, offset)
	return r.set(offset, closed)
}

func (r *relays) pulse(output config.Output) error {
	if err := r.set(output.Line, true); err != nil {
		// An expander may have switched before its bus failed.
		return err
	}
	r.ends[output.Line] = time.Now().Add(output.Pulse)
	time.AfterFunc(output.Pulse, func() { r.endPulse(output.Line) })
	return nil
}

func (r *relays) endPulse(offset int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A later pulse on the same line has a timer of its own.
	if _, pulsed := r.ends[offset]; pulsed && r.lines[offset] != nil && !r.ends.Running(offset) {
		_ = r.set(offset, false)
	}
}

// set also has a failure reopen the chip, which makes every output inactive.
func (r *relays) set(offset int, active bool) error {
	err := r.lines[offset].set(active)
	if err == nil {
		return nil
	}
	err = lineFailed(offset, err)
	select {
	case r.failed <- err:
	default:
	}
	return err
}

func (r *relays) check() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for offset, line := range r.lines {
		if _, err := line.get(); err != nil {
			return lineFailed(offset, err)
		}
	}
	return nil
}

// release makes each line inactive first: a Raspberry Pi goes on driving a released line.
func (r *relays) release() {
	r.mu.Lock()
	r.stopping = true
	grace := r.ends.Grace()
	r.mu.Unlock()
	time.Sleep(grace)

	r.mu.Lock()
	defer r.mu.Unlock()
	for _, line := range r.lines {
		_ = line.set(false)
		line.release()
	}
	clear(r.lines)
}
