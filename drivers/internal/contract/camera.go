package contract

import (
	"fmt"
	"testing"

	"github.com/boomgate/boomgate/drivers"
)

// Pluggable is a device that a test can take away.
type Pluggable interface {
	Unplug() error
	Plug() error
}

// CameraDevice is the far side of a camera driver.
type CameraDevice interface {
	Pluggable
	Send(plate string) error
}

// Camera tests a camera driver. setUp makes a new driver and its device.
func Camera(t *testing.T, setUp func(*testing.T) (drivers.Camera, CameraDevice)) {
	for name, test := range map[string]func(*testing.T, drivers.Camera, CameraDevice){
		"reports each read once, in order": readsInOrder,
		"waits for a missing device":       cameraComesLate,
		"reopens an unplugged device":      cameraComesBack,
		"replays nothing after a restart":  cameraRestarts,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver, device := setUp(t)
			test(t, driver, device)
		})
	}
}

func readsInOrder(t *testing.T, driver drivers.Camera, device CameraDevice) {
	running := RunCamera(t, driver)
	running.AwaitHealthy()
	plates := []string{"京AZ9X87", "ZX42 QRT", "ZX42 QRT"}
	for i := range 500 {
		plates = append(plates, fmt.Sprintf("AB%04d", i))
	}
	for _, plate := range plates {
		Must(t, device.Send(plate))
	}
	running.ExpectPlates(plates...)
	running.Stop()
	if health := running.Health(); len(health) != 1 {
		t.Errorf("a sound camera reported %v", health)
	}
}

func cameraComesLate(t *testing.T, driver drivers.Camera, device CameraDevice) {
	Must(t, device.Unplug())
	running := RunCamera(t, driver)
	running.AwaitTrouble("check")
	Must(t, device.Plug())
	running.AwaitHealthy()
	Must(t, device.Send("AB123"))
	running.ExpectPlates("AB123")
}

func cameraComesBack(t *testing.T, driver drivers.Camera, device CameraDevice) {
	running := RunCamera(t, driver)
	var plates []string
	for _, plate := range []string{"AB123", "CD456", "EF789"} {
		Must(t, device.Plug())
		running.AwaitHealthy()
		Must(t, device.Send(plate))
		plates = append(plates, plate)
		running.ExpectPlates(plates...)
		Must(t, device.Unplug())
		running.AwaitTrouble("check")
	}
}

func cameraRestarts(t *testing.T, driver drivers.Camera, device CameraDevice) {
	first := RunCamera(t, driver)
	first.AwaitHealthy()
	first.Stop()
	Must(t, device.Send("GONE1"))
	second := RunCamera(t, driver)
	second.AwaitHealthy()
	Must(t, device.Send("HERE2"))
	second.ExpectPlates("HERE2")
}
