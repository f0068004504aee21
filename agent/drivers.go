package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/axis"
	"github.com/boomgate/boomgate/drivers/dahua"
	"github.com/boomgate/boomgate/drivers/gpio"
	"github.com/boomgate/boomgate/drivers/hikvision"
	"github.com/boomgate/boomgate/drivers/jsoncamera"
	"github.com/boomgate/boomgate/drivers/ledsign"
	"github.com/boomgate/boomgate/drivers/modbus"
	"github.com/boomgate/boomgate/drivers/platerecognizer"
	"github.com/boomgate/boomgate/drivers/serialcamera"
	"github.com/boomgate/boomgate/drivers/vzenith"
)

var networkCameras = map[config.CameraDriver]func(config.Camera, string) drivers.Camera{
	config.CameraVzenith:         vzenith.New,
	config.CameraHikvision:       hikvision.New,
	config.CameraAxis:            axis.New,
	config.CameraDahua:           dahua.New,
	config.CameraPlateRecognizer: platerecognizer.New,
	config.CameraJSON:            jsoncamera.New,
}

// chooseDrivers gives every camera, board and sign a driver. It leaves the caller's maps alone.
func (o *Options) chooseDrivers() error {
	if o.Gate == nil {
		return errors.New("agent: Options.Gate is required")
	}
	cameras, boards := map[string]drivers.Camera{}, map[string]drivers.Board{}
	maps.Copy(cameras, o.Cameras)
	for _, lane := range o.Gate.Lanes {
		switch {
		case cameras[lane.ID] != nil:
		case lane.Camera.Driver == config.CameraSerial:
			cameras[lane.ID] = serialcamera.New(lane.Camera)
		case networkCameras[lane.Camera.Driver] != nil:
			cameras[lane.ID] = networkCameras[lane.Camera.Driver](lane.Camera, filepath.Join(o.Gate.DataDir, "camera-"+lane.ID+".seen"))
		default:
			return fmt.Errorf("lane %s: this program has no %q camera driver", lane.ID, lane.Camera.Driver)
		}
	}
	for name, board := range o.Gate.Boards {
		switch {
		case o.Boards[name] != nil:
			boards[name] = o.Boards[name]
		case board.Driver == config.BoardGPIO:
			boards[name] = gpio.New(board)
		case board.Driver == config.BoardModbus:
			boards[name] = modbus.New(board)
		default:
			return fmt.Errorf("io.%s: this program has no %q board driver", name, board.Driver)
		}
	}
	signs := map[string]drivers.Sign{}
	for _, lane := range o.Gate.Lanes {
		switch {
		case o.Signs[lane.ID] != nil:
			signs[lane.ID] = o.Signs[lane.ID]
		case lane.Sign == nil:
		case lane.Sign.Driver == config.SignLED:
			signs[lane.ID] = ledsign.New(*lane.Sign)
		default:
			return fmt.Errorf("lane %s: this program has no %q sign driver", lane.ID, lane.Sign.Driver)
		}
	}
	o.Cameras, o.Boards, o.Signs = cameras, boards, signs
	return nil
}

const releaseWithin = 3 * time.Second

// ReleaseOutputs drives every output inactive. Call it after the agent was
// killed, since a GPIO line can keep its level and hold an arm up.
func ReleaseOutputs(ctx context.Context, options Options) error {
	if err := options.chooseDrivers(); err != nil {
		return err
	}
	var failures []error
	for name, board := range options.Boards {
		// A board makes its outputs inactive before it reports itself healthy.
		ctx, stop := context.WithTimeout(ctx, releaseWithin)
		outcome := errors.New("it did not answer")
		board.Run(ctx, drivers.Wiring{Outputs: control.WiringOf(options.Gate, name).Outputs}, drivers.BoardEvents{
			Input:  func(int, bool) {},
			Health: func(err error) { outcome = err; stop() },
		})
		stop()
		if outcome != nil {
			failures = append(failures, fmt.Errorf("io.%s: %w", name, outcome))
		}
	}
	return errors.Join(failures...)
}
