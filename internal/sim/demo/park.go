package demo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/wake"
)

const (
	enterWithin = 10 * time.Second
	// armUp is how long an arm is drawn lifted.
	armUp = 1200 * time.Millisecond
)

type place string

const (
	outside place = "outside"
	parked  place = "parked"
	atExit  place = "at the exit"
	gone    place = "gone"
)

// car is one visit as it really went, against which both stores are checked.
type car struct {
	Plate plate.Plate
	Place place
	// Paid is what was paid by phone.
	Paid money.Amount
}

// arm is one barrier. Only a pulse moves it, and with it the car that stands there.
type arm struct {
	camera   *hardware.Camera
	car      *car
	passed   plate.Plate
	liftedAt time.Time
}

// park is the world outside the computers.
type park struct {
	cloud   rig.Cloud
	changed *wake.Bells

	mu          sync.Mutex
	cars        []*car
	entry, exit arm
}

func newPark(booth *rig.Booth, cloud rig.Cloud, changed *wake.Bells) *park {
	p := &park{cloud: cloud, changed: changed, entry: arm{camera: booth.In}, exit: arm{camera: booth.Out}}
	booth.Board.OnPulse(p.pulsed)
	return p
}

func (p *park) pulsed(relay int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	a, beyond := &p.entry, parked
	if relay == rig.ExitRelay {
		a, beyond = &p.exit, gone
	}
	a.liftedAt, a.passed = time.Now(), ""
	if a.car != nil {
		a.car.Place, a.passed, a.car = beyond, a.car.Plate, nil
	}
	p.changed.Ring()
	time.AfterFunc(armUp, p.changed.Ring)
}

// visiting returns the car with this plate that has not gone, or nil.
func (p *park) visiting(wanted plate.Plate) *car {
	if i := slices.IndexFunc(p.cars, func(c *car) bool { return c.Plate == wanted && c.Place != gone }); i >= 0 {
		return p.cars[i]
	}
	return nil
}

// enter drives a car in. With no plate given, it makes one up.
func (p *park) enter(ctx context.Context, text string) error {
	if text == "" {
		text = fmt.Sprintf("%c%c%c%04d", 'A'+rand.N(26), 'A'+rand.N(26), 'A'+rand.N(26), rand.N(10000))
	}
	id, err := plate.Parse(text)
	if err != nil {
		return err
	}
	arriving := &car{Plate: id, Place: outside}
	err = p.change(func() error {
		switch {
		case p.visiting(id) != nil:
			return fmt.Errorf("%s is already in the car park", id)
		case p.entry.car != nil:
			return errors.New("another car is at the entry")
		}
		p.cars, p.entry.car = append(p.cars, arriving), arriving
		return p.entry.camera.Send(string(id))
	})
	if err != nil {
		return err
	}
	return rig.Await(context.WithoutCancel(ctx), enterWithin, func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if arriving.Place == outside {
			return errors.New("the entry arm has not lifted")
		}
		return nil
	})
}

// leave drives a car up to the exit. Whether it gets out is the gate's affair.
func (p *park) leave(id plate.Plate) error {
	return p.change(func() error {
		leaving := p.visiting(id)
		switch {
		case leaving == nil || leaving.Place != parked:
			return fmt.Errorf("%.30q is not parked", id)
		case p.exit.car != nil:
			return fmt.Errorf("%s is in the way at the exit", p.exit.car.Plate)
		}
		leaving.Place, p.exit.car = atExit, leaving
		return p.exit.camera.Send(string(id))
	})
}

// pay pays by phone, which has a network even when the gate has none.
func (p *park) pay(ctx context.Context, id plate.Plate) error {
	p.mu.Lock()
	paying := p.visiting(id)
	p.mu.Unlock()
	if paying == nil {
		return fmt.Errorf("%.30q is not in the car park", id)
	}
	// A payment that is broken off halfway could not be checked afterwards.
	order, err := p.cloud.Pay(context.WithoutCancel(ctx), lot.Name(), string(id))
	if err != nil {
		return err
	}
	return p.change(func() error {
		paying.Paid += order.Amount
		return nil
	})
}

func (p *park) change(do func() error) error {
	defer p.changed.Ring()
	p.mu.Lock()
	defer p.mu.Unlock()
	return do()
}

// all returns the visits, oldest first.
func (p *park) all() (cars []car) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.cars {
		cars = append(cars, *c)
	}
	return cars
}
