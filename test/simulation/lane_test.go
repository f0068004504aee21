package simulation

import (
	"context"
	"slices"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
)

// lane is the tarmac: one car at the arm, and a queue behind it.
type lane struct {
	gate *node
	id   string
	turn chan struct{}
	// news tells the driver at the arm to look whether it should have risen.
	news  chan struct{}
	atArm *passage
}

// passage is one car's time at an arm.
type passage struct {
	car     *car
	arrived time.Time
	// seenBy is the process whose camera last read the car.
	seenBy     *process
	staffAsked bool
	// interrupted says that the gate died with the car's reason recorded and its pulse unsent.
	interrupted bool
	opened      chan struct{}
}

func newLane(gate *node, id string) *lane {
	return &lane{gate: gate, id: id, turn: make(chan struct{}, 1), news: make(chan struct{}, 1)}
}

func (l *lane) String() string { return l.gate.name + "/" + l.id }

func (l *lane) nudge() {
	select {
	case l.news <- struct{}{}:
	default:
	}
}

type camera struct {
	*process
	lane string
}

func (c camera) Run(ctx context.Context, events drivers.CameraEvents) {
	c.locked(func() { c.cameras[c.lane] = events })
	events.Health(nil)
	<-ctx.Done()
}

func (p *process) read(l *lane, c *car) {
	get(p.world, func() drivers.CameraEvents { return p.cameras[l.id] }).Read(drivers.Read{Text: c.plate, Confidence: 1})
}

type board struct{ *process }

func (board) Run(ctx context.Context, _ drivers.Wiring, events drivers.BoardEvents) {
	events.Health(nil)
	<-ctx.Done()
}

// Pulse is where the third promise is checked, while the lane's goroutine waits.
func (b board) Pulse(_ context.Context, output config.Output) error {
	b.locked(func() {
		if b.dead() {
			return
		}
		l := []*lane{b.entry, b.exit}[output.Line]
		p := l.atArm
		if !b.require(p != nil && p.seenBy == b.process, pulseUnasked, "%s was pulsed with no car that this run of the gate had read and not yet let through", l) {
			return
		}
		reason, found := l.reasonFor(p.car)
		if !b.require(found, pulseUnrecorded, "%s was pulsed for %s, and its disk has no unused reason", l, p.car.plate) {
			return
		}
		b.require(l.justifies(reason, p), pulseUnjustified, "%s was pulsed for %s", l, reason)
		b.witness.vouch(b.node, reason)
		p.car.recorded(reason)
		if !b.emit(pulsing) {
			p.interrupted = true
			return
		}
		b.note(b.name, "lifts %s for %s", l.id, reason)
		b.counts[event("pulse for "+reason.Kind+" "+reason.Body.Reason)]++
		l.atArm = nil
		close(p.opened)
	})
	return nil
}

// reasonFor returns the latest fact on the gate's disk that opens this lane for a car, and has not yet done so.
func (l *lane) reasonFor(c *car) (record, bool) {
	for _, r := range slices.Backward(l.gate.stored().about(c, "entered", "exited", "opened")) {
		if r.Gate == l.gate.name && r.Body.Lane == l.id && !c.reasons.has(r) {
			return r, true
		}
	}
	return record{}, false
}

// justifies compares a recorded reason with what really happened.
func (l *lane) justifies(r record, p *passage) bool {
	c, gate := p.car, l.gate
	switch r.Body.Reason {
	case "":
		return l == gate.entry
	case "read_again":
		// A crash at another moment can also fall between a commit and its pulse.
		return p.interrupted || gate.upSince.After(p.arrived)
	case "staff":
		return p.staffAsked
	case "paid":
		return len(c.payments) > 0
	case "free":
		return price(p.arrived.Sub(c.admitted)) == 0 || c.mayBeRetimed()
	case "offline":
		return gate.releases && time.Since(p.arrived) >= releaseAfter && (!gate.online(mendsWithin) || !gate.cloud.online(mendsWithin))
	}
	return false
}
