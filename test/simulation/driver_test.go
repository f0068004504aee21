package simulation

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	carsPerRun = 18
	// atOnce is far below the lanes' own tick, so an arm that waits for a timer is late.
	atOnce = 10 * time.Millisecond
	// patience is how long a driver waits at an exit before calling staff.
	patience = 45 * time.Second
)

// car is a driver, and the model's record of what they really did.
type car struct {
	*world
	dice  dice
	plate string
	// uses are the gates at which it enters, would pay ahead, and leaves.
	uses []*node
	// The car came to the entry at arrived, and was let in at admitted. It reached its exit at waited, and was let out at left.
	arrived, admitted, waited, left time.Time
	payments                        []*payment
	// reasons are the facts that arms were pulsed for, and stays the ids under which it has been seen.
	reasons records
	stays   []string
}

// newCar gives plates that no matching could take for each other.
func (w *world) newCar(i int) *car {
	plate := strings.Repeat(string("ACEFHJKLMNPRTUVWXY"[i]), 4) + fmt.Sprint(100+37*i)
	return &car{world: w, dice: newDice(w.seed, plate), plate: plate, reasons: records{}}
}

func (c *car) recorded(reason record) {
	c.reasons[reason.ID] = reason
	c.knownAs(reason.Stay)
}

func (c *car) knownAs(stay string) {
	if stay != "" && !slices.Contains(c.stays, stay) {
		c.stays = append(c.stays, stay)
	}
}

func (c *car) visit() {
	d := c.dice
	in, till, out := pick(d, c.gates...), pick(d, c.gates...), pick(d, c.gates...)
	c.uses = []*node{in, till, out}
	comes, parks, walks := d.between(0, 100*time.Second), d.between(10*time.Second, 70*time.Second), d.between(0, 15*time.Second)
	paysAhead, hasPhone := d.chance(0.5), d.chance(0.6)
	pay := func(booth *node) {
		if hasPhone {
			c.payByPhone()
		} else {
			c.payCash(booth)
		}
	}

	time.Sleep(comes)
	c.pass(in.entry, &c.arrived, &c.admitted, c.waitAtEntry)
	time.Sleep(parks)
	if paysAhead && !c.failed() {
		pay(till)
	}
	time.Sleep(walks)
	nextTry := time.Now().Add(d.between(time.Second, 8*time.Second))
	c.pass(out.exit, &c.waited, &c.left, func(l *lane, p *passage) {
		c.checkNotHeld(l, p)
		switch {
		case get(c.world, func() bool { return l.atArm != p }), time.Now().Before(nextTry):
		case time.Since(p.arrived) > patience:
			c.callStaff(l, p)
		case get(c.world, c.willPay):
			pay(out)
			nextTry = time.Now().Add(d.between(3*time.Second, 10*time.Second))
			c.checkNotHeld(l, p)
		}
	})
	c.locked(func() {
		c.counts[carVisit]++
		if n := len(c.payments); n > 0 && c.payments[n-1].stored.After(c.waited) {
			c.counts[flagAtArm]++
		}
	})
}

// pass takes the car through a lane. While a running gate has read it and the arm is down, the driver does what waiting says.
func (c *car) pass(l *lane, arrived, through *time.Time, waiting func(*lane, *passage)) {
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	p := &passage{car: c, arrived: time.Now(), opened: make(chan struct{})}
	c.locked(func() {
		l.atArm, *arrived = p, p.arrived
		c.note(c.plate, "comes to %s", l)
	})
	for !c.failed() {
		if c.present(l, p) {
			waiting(l, p)
		}
		select {
		case <-p.opened:
			c.locked(func() { *through = time.Now() })
			// Cameras report a car again as it drives off.
			time.Sleep(c.dice.between(0, time.Second))
			if get(c.world, l.gate.running) == p.seenBy {
				p.seenBy.read(l, c)
			}
			time.Sleep(time.Second)
			return
		case <-l.news:
		case <-time.After(time.Second):
		}
	}
}

// present reports whether the running gate has read the car. One that has just
// started is left blind for a while, in which a pulse could only come of the start.
func (c *car) present(l *lane, p *passage) bool {
	const blindFor = 3 * time.Second
	var fresh *process
	seen := get(c.world, func() bool {
		running := l.gate.running()
		if l.atArm == p && running != p.seenBy && running != nil && (l.gate.upFor(blindFor) || p.arrived.After(l.gate.upSince)) {
			p.seenBy, fresh = running, running
		}
		return l.atArm == p && running != nil && running == p.seenBy
	})
	if fresh != nil {
		fresh.read(l, c)
	}
	return seen
}

// stillShut gives the arm its moment, and reports whether the same run of the gate has left it down.
func (c *car) stillShut(l *lane, p *passage) bool {
	select {
	case <-p.opened:
		return false
	case <-time.After(atOnce):
		return get(c.world, func() bool { return l.atArm == p && !p.seenBy.dead() })
	}
}

func (c *car) waitAtEntry(l *lane, p *passage) {
	shut := c.stillShut(l, p)
	c.locked(func() { c.require(!shut, carKeptOut, "%s read %s and did not open", l, c.plate) })
}

// checkNotHeld is the first promise: the arm is up as soon as the gate has a payment, and it has it as soon as the links allow.
func (c *car) checkNotHeld(l *lane, p *passage) {
	var paid *payment
	if c.locked(func() { paid = c.goodPayment() }); paid == nil || !c.stillShut(l, p) {
		return
	}
	gate := l.gate
	known := get(c.world, func() bool {
		stored := gate.stored()
		known := len(stored.about(c, "entered")) > 0 && paid.in(stored)
		due := time.Since(paid.stored) >= mendsWithin && paid.to.reaches(gate, mendsWithin) && !c.witness.touched(c)
		c.require(!due || paid.in(stored), flagLate, "%s lacks %s, though it has been in touch with %s for %v", gate.name, paid, paid.to.name, mendsWithin)
		return known
	})
	shut := known && c.stillShut(l, p)
	c.locked(func() {
		c.require(!shut, paidCarHeld, "%s has %s on its disk, and %s is still down", gate.name, paid, l)
	})
}

// reaches reports whether facts have had a sound way from one node to a gate for all of the last while.
func (n *node) reaches(gate *node, while time.Duration) bool {
	byCloud := n.online(while) && n.cloud.online(while) && gate.online(while)
	return byCloud || n.onLAN(while) && gate.onLAN(while)
}

// callStaff looks at the arm first, since a gate that has just restarted may be about to lift it.
func (c *car) callStaff(l *lane, p *passage) {
	if !c.stillShut(l, p) {
		return
	}
	c.locked(func() {
		p.staffAsked = true
		c.note(c.plate, "calls staff")
	})
	l.gate.call(http.MethodPost, "/lanes/"+l.id+"/open", `{"reason":"it has waited long enough"}`, nil)
}
