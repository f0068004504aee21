package simulation

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/sync/link"
)

const (
	latency = 5 * time.Millisecond
	// latestRepeat is long enough for a copy to reach a process that has since been restarted or restored.
	latestRepeat = 30 * time.Second
	redialEvery  = 2 * time.Second
)

// weather is what a node's link to the broker does to messages, both ways.
type weather struct {
	name          string
	cut           bool
	loss, repeats float64
	delay         time.Duration
}

var fair, cutOff = weather{name: "well"}, weather{name: "cut", cut: true}

type uplink struct {
	weather
	fairSince time.Time
	dice      dice
	// connection is nil while there is none.
	connection *connection
}

type connection struct {
	session link.Session
	will    *link.Message
	inbox   chan link.Message
	broken  chan struct{}
}

func newUplink(seed uint64, name string) uplink {
	return uplink{weather: fair, dice: newDice(seed, name+" messages")}
}

func (n *node) setWeather(w weather) {
	n.locked(func() {
		n.note(n.name, "uplink is %s", w.name)
		n.uplink.weather, n.uplink.fairSince = w, time.Now()
		if w.cut {
			n.counts[uplinkCut]++
			n.dropFromBroker()
		}
	})
}

// online reports whether the node has run, with a sound uplink, for all of the last while.
func (n *node) online(while time.Duration) bool {
	return n.upFor(while) && n.uplink.weather == fair && time.Since(n.uplink.fairSince) >= while
}

func (n *node) upFor(while time.Duration) bool {
	return n.running() != nil && time.Since(n.upSince) >= while
}

func (n *node) dropFromBroker() {
	c := n.uplink.connection
	if c == nil {
		return
	}
	n.uplink.connection = nil
	close(c.broken)
	if c.will != nil {
		n.publish(*c.will)
	}
}

// carry has arrive called, under the lock, once for each copy of a message that gets over the node's uplink.
func (n *node) carry(arrive func()) {
	u := &n.uplink
	after := func(d time.Duration) { time.AfterFunc(latency+d, func() { n.locked(arrive) }) }
	if u.dice.chance(u.loss) {
		n.counts[messageLost]++
		return
	}
	after(u.dice.between(0, u.delay))
	if u.dice.chance(u.repeats) {
		n.counts[messageRepeat]++
		after(u.dice.between(0, latestRepeat))
	}
}

func (w *world) publish(m link.Message) {
	if m.Retain {
		w.retained[m.Topic] = m.Payload
	}
	// Only what a new subscriber is given from the broker's store is marked as retained.
	m.Retain = false
	for _, n := range w.nodes() {
		if c := n.uplink.connection; c != nil && c.wants(m.Topic) {
			n.carry(func() { n.deliver(m) })
		}
	}
}

func (c *connection) wants(topic string) bool {
	return slices.ContainsFunc(c.session.Topics, func(filter string) bool {
		matched, _ := path.Match(strings.ReplaceAll(filter, "+", "*"), topic) // Topics hold no other pattern's signs.
		return matched
	})
}

func (n *node) deliver(m link.Message) {
	if c := n.uplink.connection; c != nil {
		select {
		case c.inbox <- m:
		default:
		}
	}
}

// brokerLink is a process's link.Link.
type brokerLink struct{ *process }

var errUnreachable = errors.New("the network is unreachable")

func (l brokerLink) Run(ctx context.Context, session link.Session) {
	for {
		if c := l.connect(session); c != nil {
			session.Up()
			l.receive(ctx, c)
		}
		if ctx.Err() != nil {
			return
		}
		session.Down(errUnreachable)
		if !pause(ctx, redialEvery) {
			return
		}
	}
}

func (l brokerLink) connect(session link.Session) *connection {
	c := &connection{session: session, inbox: make(chan link.Message, 256), broken: make(chan struct{})}
	if session.Will != nil {
		c.will = new(session.Will())
	}
	return get(l.world, func() *connection {
		if l.dead() || l.uplink.cut {
			return nil
		}
		l.uplink.connection = c
		for _, topic := range slices.Sorted(maps.Keys(l.retained)) {
			if c.wants(topic) {
				l.deliver(link.Message{Topic: topic, Payload: l.retained[topic], Retain: true})
			}
		}
		return c
	})
}

func (l brokerLink) receive(ctx context.Context, c *connection) {
	for {
		select {
		case m := <-c.inbox:
			l.locked(func() { l.witness.received(l.node, m) })
			c.session.Receive(m)
			if l.isGate() && strings.Contains(string(m.Payload), `"kind":"paid"`) {
				l.exit.nudge()
			}
		case <-c.broken:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (l brokerLink) Send(m link.Message) {
	l.locked(func() {
		if l.dead() || l.uplink.connection == nil {
			return
		}
		if kind, vouched := l.witness.vouchedBy(l.node, m); l.emit(kind) {
			l.witness.vouch(l.node, vouched...)
			l.carry(func() { l.publish(m) })
		}
	})
}
