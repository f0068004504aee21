// Package serialcamera reads plates from a camera that writes one frame of text
// for each car to a serial port.
package serialcamera

import (
	"context"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/device"
	"github.com/boomgate/boomgate/drivers/internal/serialport"
)

const (
	// staleAfter is the silence that ends an unfinished frame: far longer than
	// any adapter holds bytes back, and shorter than the time between two cars.
	staleAfter = 750 * time.Millisecond
	// wakeEvery bounds how long a stop or a removed device goes unnoticed.
	wakeEvery = staleAfter / 5
)

type camera struct {
	settings config.Camera
}

// New returns a camera for settings that [config.ParseGate] has checked. A frame
// that it cannot use is reported as ill health, which the next clean frame clears.
func New(settings config.Camera) drivers.Camera {
	return &camera{settings: settings}
}

func (c *camera) Run(ctx context.Context, events drivers.CameraEvents) {
	health := device.NewHealth(events.Health)
	device.KeepOpen(ctx, health, func() error { return c.listen(ctx, events.Read, health) })
}

func (c *camera) listen(ctx context.Context, read func(drivers.Read), health *device.Health) error {
	frames, err := newScanner(c.settings, read, func(problem error) {
		if problem != nil {
			problem = fmt.Errorf("the camera on %s %w", c.settings.Port, problem)
		}
		health.Set(problem)
	})
	if err != nil {
		return err
	}
	port, err := serialport.Open(c.settings.Serial)
	if err != nil {
		return err
	}
	defer port.Close()
	health.Set(nil)

	buffer := make([]byte, maxFrame)
	// Silence is counted in empty reads, so a stalled process splits no frame.
	var silence time.Duration
	for ctx.Err() == nil {
		n, err := port.Read(buffer, wakeEvery)
		if err != nil {
			return err
		}
		if n > 0 {
			silence = 0
			frames.feed(buffer[:n])
			continue
		}
		if silence += wakeEvery; silence >= staleAfter {
			frames.abandon()
		}
		if limit := c.settings.SilentAfter; limit > 0 && silence >= limit {
			health.Set(fmt.Errorf("the camera on %s has sent nothing for %v; check its power and cable", c.settings.Port, limit))
		}
		if err := port.CheckPath(); err != nil {
			return err
		}
	}
	return ctx.Err()
}
