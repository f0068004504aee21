package simulation

import (
	"time"
)

// moment is a kind of output, at which a process can be made to die.
type moment string

const (
	sending       moment = "sends facts"
	acknowledging moment = "acknowledges facts"
	pulsing       moment = "pulses"
	answering     moment = "answers a payment"
)

// trap is a crash that waits for its moment.
type trap struct {
	at moment
	// escapes says that the output itself still gets out.
	escapes bool
	sprung  chan struct{}
}

// emit reports whether an output reaches the world. It needs the lock.
func (p *process) emit(m moment) bool {
	if p.dead() {
		return false
	}
	t := p.trap
	if t == nil || t.at != m {
		return true
	}
	p.note(p.name, "CRASHES as it %s (which gets out: %t)", m, t.escapes)
	p.counts[event("crash as it "+m)]++
	p.crash()
	close(t.sprung)
	return t.escapes
}

// crashAt waits a while for the moment, and crashes the node all the same if that does not come.
func (n *node) crashAt(m moment, escapes bool, within time.Duration) {
	t := &trap{at: m, escapes: escapes, sprung: make(chan struct{})}
	n.locked(func() { n.trap = t })
	select {
	case <-t.sprung:
	case <-time.After(within):
	}
	n.locked(func() {
		if n.process != nil {
			n.note(n.name, "CRASHES")
			n.crash()
		}
		n.checkWordKept()
	})
}

// crash goes on from the files as they are at this instant, so that nothing done while shutting down counts.
func (n *node) crash() {
	n.counts[n.either(gateCrash, cloudCrash)]++
	n.changeDisk(n.image())
	n.kill()
}

func (n *node) kill() {
	if n.process != nil {
		n.process.end()
	}
	n.process, n.trap = nil, nil
	n.dropFromBroker()
}

func (n *node) image() image {
	files, err := imageOf(n.dir)
	must(n.t, err)
	return files
}

// backup is a copy of a node's files, taken while it ran.
type backup struct {
	files image
	at    time.Time
}

func (n *node) backUp() backup {
	return get(n.world, func() backup {
		n.note(n.name, "is copied")
		return backup{n.image(), time.Now()}
	})
}

// restore puts an earlier copy on a node that is off. What is then on no disk at all may be lost, and nothing else.
func (n *node) restore(b backup) {
	n.locked(func() {
		n.note(n.name, "is RESTORED from its copy of %.3f", b.at.Sub(opening).Seconds())
		n.counts[n.either(gateRestore, cloudRestore)]++
		gone := n.stored()
		n.changeDisk(b.files)
		for _, other := range n.nodes() {
			for id := range other.stored() {
				delete(gone, id)
			}
		}
		n.witness.excuse(n, gone)
	})
}

func (n *node) either(ofGate, ofCloud event) event {
	if n.isGate() {
		return ofGate
	}
	return ofCloud
}
