package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const payEvery = 100 * time.Millisecond

// FlagTimes run from when a notice was due to be sent until its gate's API shows the payment.
type FlagTimes struct {
	P50   float64 `json:"p50_ms"`
	Max   float64 `json:"max_ms"`
	Flags int     `json:"flags"`
}

func (f FlagTimes) String() string {
	return fmt.Sprintf("p50 %.0f ms  max %.0f ms  of %d", f.P50, f.Max, f.Flags)
}

// payers are cars inside a lot that have orders, and have yet to pay.
type payers struct {
	cloud  rig.Cloud
	cars   []rig.Car
	orders []rig.Order
}

func parkPayers(ctx context.Context, cloud *rig.CloudProcess, lot rig.Lot, cars int) (payers, error) {
	p := payers{cloud: cloud.Cloud, orders: make([]rig.Order, cars)}
	history, err := rig.NewHistory("past", lot)
	if err != nil {
		return p, err
	}
	for n := range cars {
		p.cars = append(p.cars, history.Enter(scattered("P", n), time.Now().Add(-time.Minute)))
	}
	if err = cloud.SetUp(ctx, lot, "past"); err == nil {
		err = history.Send(ctx, cloud.Broker, patience)
	}
	for n := 0; err == nil && n < cars; n++ {
		p.orders[n], err = cloud.Order(ctx, p.cars[n].Stay)
	}
	return p, err
}

// during has cars pay for as long as work runs, to a timetable that no slow flag delays.
func (p *payers) during(ctx context.Context, gate rig.Gate, work func() error) (FlagTimes, error) {
	working, done := context.WithCancel(ctx)
	var all errgroup.Group
	all.Go(func() error {
		defer done()
		return work()
	})
	times, paid := make(samples, len(p.cars)), 0
	for due := time.Now(); paid < len(times) && rig.Pause(working, time.Until(due)); due = due.Add(payEvery) {
		car, order, took := p.cars[paid], p.orders[paid], &times[paid]
		all.Go(func() error {
			err := p.pay(ctx, gate, car, order)
			*took = time.Since(due)
			return err
		})
		paid++
	}
	err := all.Wait()
	if paid == len(times) {
		err = errors.Join(err, errors.New("every car had paid before the work was done"))
	}
	p.cars, p.orders, times = p.cars[paid:], p.orders[paid:], times[:paid]
	return FlagTimes{P50: times.ms(50), Max: times.ms(100), Flags: paid}, errors.Join(err, ctx.Err())
}

// pay returns once the gate shows the payment.
func (p *payers) pay(ctx context.Context, gate rig.Gate, car rig.Car, order rig.Order) error {
	if _, err := p.cloud.Notify(ctx, order.Paid().JSON()); err != nil {
		return err
	}
	return rig.Await(ctx, patience, func() error {
		stays, err := gate.Stays(ctx, string(car.Plate))
		if err == nil && (len(stays) != 1 || stays[0].Paid != order.Amount) {
			err = fmt.Errorf("the gate does not show %s as paid: %+v", car.Plate, stays)
		}
		return err
	})
}
