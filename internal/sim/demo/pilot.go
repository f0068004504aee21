package demo

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	moveEvery = 250 * time.Millisecond
	// spaces is how many cars the pilot lets in before it waits for one to leave.
	spaces = 8
)

// pilot drives cars by itself while it is on.
type pilot struct {
	on    atomic.Bool
	moves int
}

func (d *demo) fly(ctx context.Context) {
	for rig.Pause(ctx, moveEvery) {
		if !d.pilot.on.Load() {
			continue
		}
		// A driver whom the cloud has not heard of yet, say, simply tries again later.
		if err := d.move(ctx); err != nil {
			slog.Debug("a simulated driver must wait", "reason", err)
		}
	}
}

// move takes turns: a car enters, a parked one pays, one drives to the exit, and one that waits there pays.
func (d *demo) move(ctx context.Context) error {
	d.pilot.moves++
	cars := slices.DeleteFunc(d.park.all(), func(c car) bool { return c.Place == gone })
	unpaid := slices.IndexFunc(cars, func(c car) bool { return c.Paid == 0 })
	// Every third driver forgets to pay before reaching the exit.
	forgetful := d.pilot.moves/4%3 == 2
	switch turn := d.pilot.moves % 4; {
	case turn == 0 && len(cars) < spaces, len(cars) < 2:
		return d.park.enter(ctx, "")
	case turn == 1 && unpaid >= 0 && !forgetful:
		return d.park.pay(ctx, cars[unpaid].Plate)
	case turn == 2:
		return d.park.leave(cars[0].Plate)
	case turn == 3 && unpaid >= 0 && cars[unpaid].Place == atExit:
		return d.park.pay(ctx, cars[unpaid].Plate)
	}
	return nil
}

// outage cuts the network for a while in the middle of a run.
func (d *demo) outage(ctx context.Context, run time.Duration) {
	if rig.Pause(ctx, run*2/5) {
		d.setCut(true)
		rig.Pause(ctx, min(run/5, 10*time.Second))
		d.setCut(false)
	}
}
