package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/wake"
)

type place string

const (
	outside  place = "outside"
	queueing place = "in the queue"
	parked   place = "parked"
	atExit   place = "at the exit"
	gone     place = "gone"
)

// car is one visit as it really went, against which both stores are checked.
type car struct {
	Plate plate.Plate
	Place place
	// Bay is the one that it has booked, if any.
	Bay string
	// EnteredAs and LeftAs are what the cameras read when the arm rose and it drove through. They are empty where it did not.
	EnteredAs, LeftAs plate.Plate
	// Paid is what was paid by phone, and Stay what for.
	Paid money.Amount
	Stay uuid.UUID
}

func (c *car) note(reached place, as plate.Plate) {
	if reached == parked {
		c.EnteredAs = as
	} else {
		c.LeftAs = as
	}
}

func (c car) over() bool { return c.Place == gone || c.Place == outside }

// Mishaps counts what was made to go wrong.
type Mishaps struct {
	Misreads   int `json:"misreads"`
	BackedOut  int `json:"backed_out"`
	Tailgaters int `json:"tailgaters"`
	Unseen     int `json:"unseen"`
}

// park is the world outside the computers.
type park struct {
	cloud       rig.Cloud
	board       *hardware.Board
	changed     *wake.Bells
	entry, exit *lane

	mu    sync.Mutex
	cars  []*car
	tally Mishaps
	// booked are the event's cars that have yet to come.
	booked []car
}

func newPark(booth *rig.Booth, cloud rig.Cloud, changed *wake.Bells) *park {
	p := &park{cloud: cloud, board: booth.Board, changed: changed}
	p.entry = &lane{id: "in", name: "entry", camera: booth.In, arming: rig.EntryLoop, safety: rig.EntrySafety, from: outside, beyond: parked}
	p.exit = &lane{id: "out", name: "exit", camera: booth.Out, arming: rig.ExitLoop, safety: rig.ExitSafety, from: parked, beyond: gone}
	byRelay := map[int]*lane{rig.EntryRelay: p.entry, rig.ExitRelay: p.exit}
	for _, l := range byRelay {
		l.park, l.queue, l.pulsed, l.turn = p, make(chan trip, queueRoom), wake.NewBell(), wake.NewBell()
	}
	booth.Board.OnPulse(func(relay int) { byRelay[relay].pulsed.Ring() })
	return p
}

func (p *park) change(do func()) {
	defer p.changed.Ring()
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

// visiting returns the car with this plate whose visit is not over, or nil.
func (p *park) visiting(wanted plate.Plate) *car {
	if i := slices.IndexFunc(p.cars, func(c *car) bool { return c.Plate == wanted && !c.over() }); i >= 0 {
		return p.cars[i]
	}
	return nil
}

func anyPlate() plate.Plate {
	return plate.Plate(fmt.Sprintf("%c%c%c%04d", 'A'+rand.N(26), 'A'+rand.N(26), 'A'+rand.N(26), rand.N(10000)))
}

// followerFrom finds a car to tailgate with, or nil.
func (p *park) followerFrom(from place) *car {
	if from == outside {
		p.cars = append(p.cars, &car{Plate: anyPlate(), Place: outside})
		return p.cars[len(p.cars)-1]
	}
	if i := slices.IndexFunc(p.cars, func(c *car) bool { return c.Place == parked }); i >= 0 {
		return p.cars[i]
	}
	return nil
}

// join is called with the lock held.
func (l *lane) join(c *car, m mishap) error {
	select {
	case l.queue <- trip{c, m}:
		c.Place, l.busy = queueing, l.busy+1
		return nil
	default:
		return errors.New("the queue is too long already")
	}
}

// enter sends a car to the entry. With no plate given, it makes one up.
func (p *park) enter(text string, m mishap) error {
	id, err := plate.Parse(cmp.Or(text, string(anyPlate())))
	if err != nil {
		return err
	}
	p.change(func() { err = p.send(car{Plate: id}, m) })
	return err
}

// send is called with the lock held.
func (p *park) send(arriving car, m mishap) error {
	if p.visiting(arriving.Plate) != nil {
		return fmt.Errorf("%s is already in the car park", arriving.Plate)
	}
	err := p.entry.join(&arriving, m)
	if err == nil {
		p.cars = append(p.cars, &arriving)
	}
	return err
}

// leave sends a car to the exit. Whether it gets out is the gate's affair.
func (p *park) leave(id plate.Plate, m mishap) (err error) {
	p.change(func() {
		if leaving := p.visiting(id); leaving == nil || leaving.Place != parked {
			err = fmt.Errorf("%.30q is not parked", id)
		} else {
			err = p.exit.join(leaving, m)
		}
	})
	return err
}

// pay pays by phone, which has a network even when the gate has none.
func (p *park) pay(ctx context.Context, id plate.Plate) error {
	p.mu.Lock()
	paying, knownAs := p.visiting(id), plate.Plate("")
	if paying != nil {
		knownAs = paying.EnteredAs
	}
	p.mu.Unlock()
	if knownAs == "" {
		return fmt.Errorf("%.30q has no stay to pay for", id)
	}
	// A payment that is broken off halfway could not be checked afterwards.
	stay, paid, err := p.cloud.PayOnPage(context.WithoutCancel(ctx), lotID, string(knownAs))
	if err == nil {
		p.change(func() { paying.Paid, paying.Stay = paying.Paid+paid, stay })
	}
	return err
}

// scene is the park at one moment.
type scene struct {
	// cars run from the oldest.
	cars                []car
	mishaps             Mishaps
	entryBusy, exitBusy bool
}

func (p *park) look() scene {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := scene{mishaps: p.tally, entryBusy: p.entry.busy > 0, exitBusy: p.exit.busy > 0}
	for _, c := range p.cars {
		s.cars = append(s.cars, *c)
	}
	return s
}
