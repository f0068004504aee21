package gpio

import (
	"fmt"
	"io/fs"
	"sync"
	"syscall"

	"github.com/boomgate/boomgate/config"
)

// fakeChip keeps driving a released line at its last level, as a Raspberry Pi does.
type fakeChip struct {
	mu   sync.Mutex
	pins [32]pin
	gone bool
	// dropEdges is how many of the next edges overflow the kernel's buffer.
	dropEdges int
	// failSets is how many of the next writes fail.
	failSets int
}

type pin struct {
	high   bool
	pulses int
	holder *fakeLine
}

type fakeLine struct {
	chip      *fakeChip
	offset    int
	activeLow bool
	onEdge    func(edge)
	edges     uint32
}

func (c *fakeChip) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *fakeChip) open(name string) (opened chip, err error) {
	c.locked(func() {
		if opened = c; c.gone {
			opened, err = nil, openError(name, fs.ErrNotExist)
		}
	})
	return opened, err
}

func (c *fakeChip) output(wired config.Output) (line, error) {
	return c.claim(&fakeLine{chip: c, offset: wired.Line, activeLow: wired.Active == config.ActiveLow})
}

func (c *fakeChip) input(wired config.Input, onEdge func(edge)) (line, error) {
	return c.claim(&fakeLine{chip: c, offset: wired.Line, activeLow: wired.Active == config.ActiveLow, onEdge: onEdge})
}

func (c *fakeChip) claim(l *fakeLine) (line, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pin := &c.pins[l.offset]
	if pin.holder != nil {
		return nil, fmt.Errorf("line %d is in use", l.offset)
	}
	if pin.holder = l; l.onEdge == nil {
		pin.high = l.activeLow
	}
	return l, nil
}

func (c *fakeChip) close() {}

func (l *fakeLine) get() (bool, error) {
	l.chip.mu.Lock()
	defer l.chip.mu.Unlock()
	if l.chip.gone {
		return false, syscall.ENODEV
	}
	return l.chip.pins[l.offset].high != l.activeLow, nil
}

func (l *fakeLine) set(active bool) error {
	l.chip.mu.Lock()
	defer l.chip.mu.Unlock()
	pin := &l.chip.pins[l.offset]
	if l.chip.gone || pin.holder != l {
		return syscall.ENODEV
	}
	if l.chip.failSets > 0 {
		l.chip.failSets--
		return syscall.EIO
	}
	if pin.high = active != l.activeLow; active {
		pin.pulses++
	}
	return nil
}

func (l *fakeLine) release() { l.chip.locked(func() { l.chip.pins[l.offset].holder = nil }) }

func (c *fakeChip) SetInput(offset int, high bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	pin := &c.pins[offset]
	changed := pin.high != high
	pin.high = high
	l := pin.holder
	if l == nil || !changed {
		return
	}
	if l.edges++; c.dropEdges > 0 {
		c.dropEdges--
		return
	}
	l.onEdge(edge{line: offset, active: high != l.activeLow, number: l.edges})
}

func (c *fakeChip) SetRelay(offset int, high bool) { c.locked(func() { c.pins[offset].high = high }) }

func (c *fakeChip) Active(offset int) (high bool) {
	c.locked(func() { high = c.pins[offset].high })
	return high
}

func (c *fakeChip) Pulses(offset int) (count int) {
	c.locked(func() { count = c.pins[offset].pulses })
	return count
}

func (c *fakeChip) Unplug() error {
	c.locked(func() { c.gone = true })
	return nil
}

func (c *fakeChip) Plug() error {
	c.locked(func() { c.gone = false })
	return nil
}
