package control

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// contact is one of a lane's inputs, and what a change of it means to the lane. That is nil for none.
type contact struct {
	wired   *config.Input
	meaning func(was, is lane.Contact) lane.Input
}

var loopStates = map[lane.Contact]lane.Loop{lane.Released: lane.Clear, lane.Pressed: lane.Occupied}

// button ignores one that is already down when it is first heard from.
func button(press lane.Input) func(was, is lane.Contact) lane.Input {
	return func(was, is lane.Contact) lane.Input {
		if was == lane.Released && is == lane.Pressed {
			return press
		}
		return nil
	}
}

func contactsOf(l config.Lane) []contact {
	return slices.DeleteFunc([]contact{
		{l.ArmingLoop, func(_, is lane.Contact) lane.Input { return lane.Arming(loopStates[is]) }},
		{l.SafetyLoop, func(_, is lane.Contact) lane.Input { return lane.Safety(loopStates[is]) }},
		{l.ArmUp, func(_, is lane.Contact) lane.Input { return lane.UpLimit(is) }},
		{l.ArmDown, func(_, is lane.Contact) lane.Input { return lane.DownLimit(is) }},
		{l.HelpButton, button(lane.Help{})},
		{l.CodeButton, button(lane.CodeButton{})},
	}, func(c contact) bool { return c.wired == nil })
}

// WiringOf lists the lines of one board that a gate uses, each once.
func WiringOf(gate *config.Gate, board string) (wiring drivers.Wiring) {
	input := func(wired *config.Input) {
		if wired != nil && wired.Board == board && !slices.Contains(wiring.Inputs, *wired) {
			wiring.Inputs = append(wiring.Inputs, *wired)
		}
	}
	for _, l := range gate.Lanes {
		if l.Open.Board == board && !slices.Contains(wiring.Outputs, l.Open) {
			wiring.Outputs = append(wiring.Outputs, l.Open)
		}
		for _, c := range contactsOf(l) {
			input(c.wired)
		}
	}
	input(gate.Fire)
	return wiring
}

// boardEvents routes a board's reports. The channel closes at its first word on health.
func (c *Control) boardEvents(ctx context.Context, board string) (drivers.BoardEvents, <-chan struct{}) {
	tried := make(chan struct{})
	markTried := sync.OnceFunc(func() { close(tried) })
	lines, away := map[int]lane.Contact{}, false
	set := func(line int, is lane.Contact) {
		c.route(ctx, config.Input{Board: board, Line: line}, lines[line], is)
		lines[line] = is
	}
	return drivers.BoardEvents{
		Input: func(line int, active bool) {
			if active {
				set(line, lane.Pressed)
			} else {
				set(line, lane.Released)
			}
		},
		Health: func(err error) {
			defer markTried()
			for line := range lines {
				if err != nil {
					set(line, lane.NoContact)
				}
			}
			if away || err != nil {
				c.reportReset(ctx, board)
			}
			away = err != nil
			c.health(err, alarm.Alarm{Code: alarm.Board, Subject: board, Severity: alarm.Critical,
				Text: fmt.Sprintf("The relay board %q is not working, so its arms cannot be lifted from here", board)})
		},
	}, tried
}

// health raises an alarm with the error as its cause, or clears it.
func (c *Control) health(err error, a alarm.Alarm) {
	if err == nil {
		c.Alarms.Clear(a.Code, a.Subject)
		return
	}
	a.Text += fmt.Sprintf(" (%v).", err)
	c.Alarms.Raise(a)
}

func (c *Control) route(ctx context.Context, from config.Input, was, is lane.Contact) {
	matches := func(wired *config.Input) bool {
		return wired != nil && wired.Board == from.Board && wired.Line == from.Line
	}
	// A fire that takes the board with it is still a fire.
	if matches(c.Gate.Fire) && is != lane.NoContact {
		c.setFire(is == lane.Pressed)
	}
	for _, r := range c.runners {
		for _, contact := range r.contacts {
			if input := contact.meaning(was, is); input != nil && matches(contact.wired) {
				r.tell(ctx, input)
			}
		}
	}
}

func (c *Control) reportReset(ctx context.Context, board string) {
	for _, r := range c.runners {
		if r.wiring.Open.Board == board {
			r.tell(ctx, lane.BoardReset{})
		}
	}
}

func (r *runner) tell(ctx context.Context, input lane.Input) {
	select {
	case r.inputs <- input:
	case <-ctx.Done():
	}
}

func (r *runner) cameraEvents(ctx context.Context) drivers.CameraEvents {
	markTried := sync.OnceFunc(func() { close(r.cameraTried) })
	// Waiting for the lane leaves later reads in the port's buffer, where none is dropped.
	report := func(s sighting) {
		select {
		case r.sightings <- s:
		case <-ctx.Done():
		}
	}
	return drivers.CameraEvents{
		Read: func(reported drivers.Read) {
			markTried()
			read := identify(reported, r.wiring.Camera.MinConfidence)
			r.Metrics.read(r.wiring.ID, read)
			report(sighting{read: read, picture: reported.Picture})
		},
		Picture: func(track string, jpeg []byte) {
			report(sighting{read: lane.Read{Track: track}, picture: jpeg, late: true})
		},
		Health: func(err error) {
			defer markTried()
			r.health(err, alarm.Alarm{Code: alarm.Camera, Subject: r.wiring.ID, Severity: alarm.Critical,
				Text: fmt.Sprintf("The camera in lane %q may be missing cars. Type plates, or use Open", r.wiring.ID)})
		},
	}
}

// identify turns what is not a plate, or is not surely one, into a car with no plate.
func identify(reported drivers.Read, minConfidence float64) lane.Read {
	read := lane.Read{Track: reported.Track, Leaving: reported.Leaving}
	// A code held up to the camera is no plate.
	if p, err := plate.Parse(reported.Text); err == nil && !reported.NoPlate && reported.Confidence >= minConfidence && p.CodeDigits() == "" {
		read.Plate, read.Text, read.Confidence = p, reported.Text, reported.Confidence
	}
	return read
}
