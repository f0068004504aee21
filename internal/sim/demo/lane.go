package demo

import (
	"context"
	"time"

	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/wake"
)

const (
	// roll is one move across the loops: long enough for the board's polls to see it.
	roll = 200 * time.Millisecond
	// headway is the gap before the next car, longer than a trailer's.
	headway = 900 * time.Millisecond
	// reversing is how long a car takes to get out of the way once the arm is up.
	reversing = 6500 * time.Millisecond
	queueRoom = 8
)

// motion is how a lane's car is drawn. It is a class in the style sheet.
type motion string

const (
	standing motion = "standing"
	forwards motion = "forwards"
	back     motion = "back"
)

// lane is a road with a camera, two loops and an arm. Only a pulse lets its car through.
type lane struct {
	*park
	id, name       string
	camera         *hardware.Camera
	arming, safety int
	// from is where its cars come from, and beyond where they are once through.
	from, beyond place
	queue        chan trip
	pulsed, turn wake.Bell

	// These are guarded by the park's lock.
	car    *car
	motion motion
	up     bool
	busy   int
}

type trip struct {
	car    *car
	mishap mishap
}

func (l *lane) run(ctx context.Context) {
	for {
		select {
		case t := <-l.queue:
			l.drive(ctx, t)
			l.change(func() { l.car, l.up, l.busy = nil, false, l.busy-1 })
		case <-ctx.Done():
			return
		}
	}
}

func (l *lane) drive(ctx context.Context, t trip) {
	c := t.car
	if t.mishap == unseen {
		l.change(func() { c.Place, l.tally.Unseen = l.beyond, l.tally.Unseen+1 })
		return
	}
	text := c.Plate
	if t.mishap == misread {
		text = garble(c.Plate)
		l.change(func() { l.tally.Misreads++ })
	}
	lifted := l.arrive(ctx, c, text)
	if lifted && t.mishap != backsOut {
		l.change(func() { c.note(l.beyond, text) })
		l.cross(ctx, c)
		if t.mishap == tailgated {
			l.follow(ctx)
		}
		return
	}
	l.change(func() { l.motion, l.up, l.tally.BackedOut = back, lifted, l.tally.BackedOut+1 })
	rig.Pause(ctx, roll)
	l.board.SetInput(l.arming, false)
	l.change(func() { c.Place = l.from })
	if rig.Pause(ctx, headway); lifted {
		rig.Pause(ctx, reversing-headway)
	}
}

// arrive stops a car before the arm, and reports whether that rose before the driver turned back.
func (l *lane) arrive(ctx context.Context, c *car, text plate.Plate) bool {
	for _, stale := range []wake.Bell{l.pulsed, l.turn} {
		select {
		case <-stale:
		default:
		}
	}
	l.change(func() { l.car, l.motion, c.Place = c, standing, place("at the "+l.name) })
	l.board.SetInput(l.arming, true)
	if !rig.Pause(ctx, roll) || l.camera.Send(string(text)) != nil {
		return false
	}
	select {
	case <-l.pulsed:
		return true
	case <-l.turn:
	case <-ctx.Done():
	}
	return false
}

func (l *lane) cross(ctx context.Context, c *car) {
	l.change(func() { l.car, l.motion, l.up = c, forwards, true })
	for _, move := range []struct {
		loop     int
		occupied bool
	}{{l.safety, true}, {l.arming, false}, {l.safety, false}} {
		l.board.SetInput(move.loop, move.occupied)
		rig.Pause(ctx, roll)
	}
	l.change(func() { c.Place = l.beyond })
	rig.Pause(ctx, headway-roll)
}

// follow takes another car through before the arm comes down.
func (l *lane) follow(ctx context.Context) {
	var follower *car
	l.change(func() {
		if follower = l.followerFrom(l.from); follower != nil {
			follower.Place = queueing
			l.tally.Tailgaters++
		}
	})
	if follower != nil {
		l.board.SetInput(l.arming, true)
		rig.Pause(ctx, roll)
		l.cross(ctx, follower)
	}
}
