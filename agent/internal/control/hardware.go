package control

import (
	"context"
	"fmt"
	"sync"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// WiringOf lists the lines of one board that a gate's lanes use.
func WiringOf(gate *config.Gate, board string) (wiring drivers.Wiring) {
	for _, l := range gate.Lanes {
		if l.Open.Board == board {
			wiring.Outputs = append(wiring.Outputs, l.Open)
		}
		for _, loop := range []*config.Input{l.ArmingLoop, l.SafetyLoop} {
			if loop != nil && loop.Board == board {
				wiring.Inputs = append(wiring.Inputs, *loop)
			}
		}
	}
	return wiring
}

// boardEvents routes a board's reports. The channel closes at its first word on health.
func (c *Control) boardEvents(ctx context.Context, board string) (drivers.BoardEvents, <-chan struct{}) {
	tried := make(chan struct{})
	markTried := sync.OnceFunc(func() { close(tried) })
	return drivers.BoardEvents{
		Input: func(line int, active bool) {
			state := lane.Clear
			if active {
				state = lane.Occupied
			}
			c.setLoops(ctx, state, func(loop *config.Input) bool { return loop.Board == board && loop.Line == line })
		},
		Health: func(err error) {
			defer markTried()
			if err == nil {
				c.Alarms.Clear(alarm.Board, board)
				return
			}
			c.setLoops(ctx, lane.NoLoop, func(loop *config.Input) bool { return loop.Board == board })
			c.Alarms.Raise(alarm.Alarm{Code: alarm.Board, Subject: board, Severity: alarm.Critical,
				Text: fmt.Sprintf("The relay board %q is not working, so its arms cannot be lifted from here (%v).", board, err)})
		},
	}, tried
}

func (c *Control) setLoops(ctx context.Context, state lane.Loop, affected func(*config.Input) bool) {
	for _, r := range c.runners {
		for loop, input := range map[*config.Input]lane.Input{r.wiring.ArmingLoop: lane.Arming(state), r.wiring.SafetyLoop: lane.Safety(state)} {
			if loop != nil && affected(loop) {
				select {
				case r.loops <- input:
				case <-ctx.Done():
				}
			}
		}
	}
}

func (r *runner) cameraEvents(ctx context.Context) drivers.CameraEvents {
	markTried := sync.OnceFunc(func() { close(r.cameraTried) })
	return drivers.CameraEvents{
		Read: func(reported drivers.Read) {
			markTried()
			read := identify(reported, r.wiring.Camera.MinConfidence)
			r.Metrics.read(r.wiring.ID, read)
			// Waiting for the lane leaves later reads in the port's buffer, where none is dropped.
			select {
			case r.reads <- read:
			case <-ctx.Done():
			}
		},
		Health: func(err error) {
			defer markTried()
			if err == nil {
				r.Alarms.Clear(alarm.Camera, r.wiring.ID)
				return
			}
			r.Alarms.Raise(alarm.Alarm{Code: alarm.Camera, Subject: r.wiring.ID, Severity: alarm.Critical,
				Text: fmt.Sprintf("The camera in lane %s is not working. Use Open to let cars through (%v).", r.wiring.ID, err)})
		},
	}
}

// identify turns what is not a plate, or is not surely one, into a car with no plate.
func identify(reported drivers.Read, minConfidence float64) lane.Read {
	p, err := plate.Parse(reported.Text)
	if err != nil || reported.NoPlate || reported.Confidence < minConfidence {
		return lane.Read{}
	}
	return lane.Read{Plate: p, Text: reported.Text}
}
