package simulation

import (
	"context"
	"fmt"
	"net"
	"time"
)

// lanPort is a gate's cable to the lot's switch.
type lanPort struct {
	cut       bool
	soundFrom time.Time
	// listener is that of the running process, once it listens.
	listener *listener
}

func lanAddress(gate *node) string { return gate.name + ".invalid:7946" }

func (n *node) lanTable() string {
	if !n.hasLAN {
		return ""
	}
	return fmt.Sprintf("lan = { listen = %q, neighbours = [%q, %q, %q], identity_file = %q }",
		lanAddress(n), lanAddress(n.gates[0]), lanAddress(n.gates[1]), lanAddress(n.gates[2]), n.authority.IdentityFile(n.name))
}

// onLAN reports whether the node has run, with its cable in, for all of the last while.
func (n *node) onLAN(while time.Duration) bool {
	return n.hasLAN && n.isGate() && n.upFor(while) && !n.lan.cut && time.Since(n.lan.soundFrom) >= while
}

func (n *node) lanFault(d dice) {
	n.locked(func() {
		n.note(n.name, "LAN is cut")
		n.counts[lanCut]++
		n.lan.cut = true
	})
	time.Sleep(d.between(3*time.Second, 60*time.Second))
	n.locked(func() {
		n.note(n.name, "LAN is well")
		n.lan.cut, n.lan.soundFrom = false, time.Now()
	})
}

// lanNetwork is a process's link.Network.
type lanNetwork struct{ *process }

func (l lanNetwork) Listen(context.Context, string) (net.Listener, error) {
	listening := newListener()
	l.locked(func() {
		if !l.dead() {
			l.lan.listener = listening
		}
	})
	return listening, nil
}

func (l lanNetwork) Dial(ctx context.Context, address string) (net.Conn, error) {
	var peer *process
	var listening *listener
	l.locked(func() {
		for _, g := range l.gates {
			if lanAddress(g) == address && g.process != nil && !g.lan.cut && !l.lan.cut && !l.dead() {
				peer, listening = g.process, g.lan.listener
			}
		}
	})
	if listening == nil {
		return nil, errUnreachable
	}
	ours, ourPlug := net.Pipe()
	theirs, theirPlug := net.Pipe()
	l.programs.Go(func() { l.relay(ourPlug, theirPlug, peer) })
	l.programs.Go(func() { lanNetwork{peer}.relay(theirPlug, ourPlug, l.process) })
	if err := listening.offer(ctx, theirs); err != nil {
		ours.Close()
		theirs.Close()
		return nil, err
	}
	return ours, nil
}

// relay carries one direction of a connection as TCP would: late, in order, and held up for as long as a cable is out.
// Its buffer keeps a writer from blocking with a lock held, which would stop virtual time.
func (l lanNetwork) relay(from, to net.Conn, peer *process) {
	chunks := make(chan []byte, 4096)
	l.programs.Go(func() {
		defer close(chunks)
		buffer := make([]byte, 16<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			if !l.dead() {
				chunks <- append([]byte(nil), buffer[:n]...)
			}
		}
	})
	defer to.Close()
	defer from.Close()
	for chunk := range chunks {
		time.Sleep(time.Millisecond)
		for get(l.world, func() bool { return l.lan.cut || peer.lan.cut }) {
			if !pause(peer.alive, time.Second) {
				return
			}
		}
		if _, err := to.Write(chunk); err != nil {
			return
		}
	}
}
