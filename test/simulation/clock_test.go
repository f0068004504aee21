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
	ahead atomic.Int64
	// lost says that the gate has booted in 1970, and foundAt when its clock was then put right.
	lost    bool
	foundAt time.Time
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
	})
}

func (n *node) clockFault(d dice) {
	if d.chance(0.5) {
		n.powerCut(d)
		return
	}
	// The computer was synchronised, so the gate must ignore this, and no check allows for it.
	n.setClock(pick(d, -26*time.Hour, -time.Hour, time.Hour, 26*time.Hour))
	time.Sleep(d.between(10*time.Second, 50*time.Second))
	n.setClock(0)
}

// powerCut boots a gate in 1970, ahead of its router. The time that it counts on from may be behind by more than the tolerance, or by less.
func (n *node) powerCut(d dice) {
	n.crashAt(sending, true, time.Second)
	time.Sleep(d.between(time.Second, 2*tolerance))
	n.setWeather(cutOff)
	n.locked(func() {
		n.counts[lostClock]++
		n.clock.lost = true
	})
	n.setClock(time.Until(time.Unix(0, 0)))
	n.start()
	time.Sleep(d.between(5*time.Second, 30*time.Second))
	n.setWeather(fair)
	// Either the cloud or the time service may be heard first.
	time.Sleep(d.between(0, 2*redialEvery))
	n.setClock(0)
	n.locked(func() { n.clock.lost, n.clock.foundAt = false, time.Now() })
}

func (c *car) lostTheTime(gate *node) bool {
	return gate.clock.lost || !gate.clock.foundAt.Before(c.arrived)
}

// mayBeRetimed reports whether the stay may have been shortened, which a jump at any gate of the lot can do.
func (c *car) mayBeRetimed() bool { return slices.ContainsFunc(c.gates, c.lostTheTime) }

// leeway is how far a time may be out against the driver. Only a gate that the car uses can do that.
func (c *car) leeway() time.Duration {
	if slices.ContainsFunc(c.uses, c.lostTheTime) {
		return tolerance
	}
	return 0
}

// mostFor is the most that a stay may cost.
func (c *car) mostFor(stayed time.Duration) int { return price(stayed + c.leeway()) }
