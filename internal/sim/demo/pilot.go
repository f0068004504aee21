package demo

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	moveEvery = 100 * time.Millisecond
	// mostInside is how many cars the pilot lets in before it waits for one to leave.
	mostInside = 8
	// Every forgetful-th driver pays only when stopped at the exit.
	forgetful = 3
	// One car in bookedEvery, from the first, comes for the event, until all of those have.
	bookedEvery = 4
	// calmStart is how many passages go well in each lane before any can go wrong.
	calmStart = 2
)

// pilot drives cars by itself while it is on.
type pilot struct {
	on             atomic.Bool
	entries, exits int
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

func (d *demo) move(ctx context.Context) (err error) {
	now := d.park.look()
	cars := slices.DeleteFunc(now.cars, car.over)
	if !now.entryBusy && len(cars) < mostInside {
		booked := d.pilot.entries%bookedEvery == 0
		m := luck(&d.pilot.entries, entryChances)
		if !booked || d.park.enterBooked(m) != nil {
			err = d.park.enter("", m)
		}
	}
	if i := slices.IndexFunc(cars, func(c car) bool { return c.Place == atExit && c.Paid == 0 }); i >= 0 && rig.Pause(ctx, time.Second) {
		return errors.Join(err, d.park.pay(ctx, cars[i].Plate))
	}
	if i := slices.IndexFunc(cars, func(c car) bool { return c.Place == parked }); i >= 0 && !now.exitBusy {
		if cars[i].Paid == 0 && cars[i].Bay == "" && d.pilot.exits%forgetful != forgetful-1 {
			err = errors.Join(err, d.park.pay(ctx, cars[i].Plate))
		}
		err = errors.Join(err, d.park.leave(cars[i].Plate, luck(&d.pilot.exits, exitChances)))
	}
	return err
}

func luck(passages *int, chances []chance) mishap {
	if *passages++; *passages <= calmStart {
		return ""
	}
	return draw(chances)
}

// outage cuts the network for a while in the middle of a run.
func (d *demo) outage(ctx context.Context, run time.Duration) {
	if rig.Pause(ctx, run*2/5) {
		d.setCut(true)
		rig.Pause(ctx, min(run/5, 10*time.Second))
		d.setCut(false)
	}
}
