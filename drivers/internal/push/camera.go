package push

import (
	"context"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/device"
)

const tickEvery = 250 * time.Millisecond

type camera struct {
	protocol   Protocol
	settings   config.Camera
	memoryFile string
}

// New returns a camera that is also a [drivers.Checker].
func New(protocol Protocol, settings config.Camera, memoryFile string) drivers.Camera {
	return &camera{protocol, settings, memoryFile}
}

func (c *camera) Check() error {
	_, err := readPassword(c.settings.PasswordFile)
	return err
}

func (c *camera) Run(ctx context.Context, events drivers.CameraEvents) {
	health := device.NewHealth(events.Health)
	device.KeepOpen(ctx, health, func() error { return c.listen(ctx, events, health) })
}

func (c *camera) listen(ctx context.Context, events drivers.CameraEvents, health *device.Health) error {
	s, err := c.newSession(events, health)
	if err != nil {
		return err
	}
	server, err := join(c.settings.Listen, c.settings.Username, s)
	if err != nil {
		return err
	}
	defer server.leave(c.settings.Listen, c.settings.Username)
	defer s.stop()

	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for s.pass(0); ; s.pass(tickEvery) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-server.ended:
			return fmt.Errorf("stopped listening on %s; check the network", c.settings.Listen)
		case <-ticker.C:
		}
	}
}
