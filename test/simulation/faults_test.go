package simulation

import (
	"time"
)

// beginFaults gives each part of a node its own run of faults, so that they overlap. Each run ends with its part mended.
func (n *node) beginFaults() {
	last := n.backUp()
	n.afflict("computer", 50*time.Second, func(d dice) { last = n.computerFault(d, last) })
	n.afflict("uplink", 40*time.Second, n.uplinkFault)
	if n.isGate() && n.hasLAN {
		n.afflict("LAN", 70*time.Second, n.lanFault)
	}
}

// afflict deals faults that are about so far apart. One part in four is spared, or no seed would try a few faults alone.
func (n *node) afflict(part string, apart time.Duration, fault func(dice)) {
	d := newDice(n.seed, n.name+" "+part)
	if d.chance(0.25) {
		return
	}
	n.actors.Go(func() {
		for {
			rest := d.between(5*time.Second, 2*apart)
			if time.Since(opening)+rest > stormLasts || n.failed() {
				return
			}
			time.Sleep(rest)
			fault(d)
		}
	})
}

// computerFault returns the copy that the next restore may use.
func (n *node) computerFault(d dice, last backup) backup {
	if n.isGate() && d.chance(0.2) {
		n.clockFault(d)
		return last
	}
	next := last
	if d.chance(0.5) {
		next = n.backUp()
		time.Sleep(d.between(0, 20*time.Second))
	}
	at := pick(d, sending, acknowledging, answering)
	if n.isGate() && d.chance(0.4) {
		at = pulsing
	}
	n.crashAt(at, d.chance(0.6), d.between(time.Second, 30*time.Second))
	if d.chance(0.35) {
		n.restore(pick(d, last, next))
	}
	time.Sleep(d.between(time.Second, 15*time.Second))
	n.start()
	return next
}

func (n *node) uplinkFault(d dice) {
	w := pick(d,
		cutOff,
		weather{name: "silent, though connected", loss: 1},
		weather{name: "lossy", loss: 0.3, repeats: 0.2, delay: 300 * time.Millisecond},
		weather{name: "slow and out of order", loss: 0.05, repeats: 0.4, delay: 4 * time.Second},
	)
	n.setWeather(w)
	time.Sleep(d.between(3*time.Second, 60*time.Second))
	n.setWeather(fair)
}
