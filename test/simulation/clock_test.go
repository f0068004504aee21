package simulation

import (
	"slices"
	"sync/atomic"
	"time"
)

// tolerance is how far out a clock may be and never be put right, as docs/clocks.md says.
const tolerance = 30 * time.Second

// wallClock is a gate's idea of the time. It is synchronised exactly while it is right.
type wallClock struct {
	// ahead is read without the world's lock, since the gate asks the time with its own locks held.
	ahead   atomic.Int64
	rightAt time.Time
}

func (c *wallClock) now() (time.Time, bool) {
	ahead := time.Duration(c.ahead.Load())
	return time.Now().Add(ahead), ahead == 0
}

func (n *node) setClock(ahead time.Duration) {
	n.locked(func() {
		n.note(n.name, "CLOCK is now out by %v", ahead.Round(time.Second))
		n.counts[clockJump]++
		n.clock.ahead.Store(int64(ahead))
		n.clock.rightAt = time.Now()
	})
}

func (n *node) clockFault(d dice) {
	if d.chance(0.3) {
		n.crashAt(sending, true, time.Second)
		time.Sleep(d.between(time.Second, 15*time.Second))
		n.setClock(time.Until(time.Unix(0, 0)))
		n.start()
	} else {
		n.setClock(pick(d, -26*time.Hour, -time.Hour, time.Hour, 26*time.Hour))
	}
	time.Sleep(d.between(10*time.Second, 50*time.Second))
	n.setClock(0)
}

// clockInDoubt reports whether any gate's clock was wrong during the visit, since a jump at one can retime every stay of the lot.
func (c *car) clockInDoubt() bool {
	return slices.ContainsFunc(c.gates, func(g *node) bool { return g.clock.ahead.Load() != 0 || !g.clock.rightAt.Before(c.arrived) })
}

// mostFor is the most that a stay may cost.
func (c *car) mostFor(stayed time.Duration) int {
	if c.clockInDoubt() {
		stayed += tolerance
	}
	return price(stayed)
}
