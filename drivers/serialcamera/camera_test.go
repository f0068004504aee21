package serialcamera

import (
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/internal/sim/hardware"
)

// settingsWith reads a camera's keys as a gate file gives them.
func settingsWith(t testing.TB, keys string) config.Camera {
	t.Helper()
	gate, err := config.ParseGate("gate.toml", []byte(`
gate = "north"
lot_file = "lot.toml"
io.board = { driver = "external" }
[[lane]]
id = "in"
direction = "entry"
open = { io = "board", line = 0 }
[lane.camera]
driver = "serial"
port = "/dev/camera"
`+keys))
	contract.Must(t, err)
	return gate.Lanes[0].Camera
}

func plugIn(t *testing.T, path string) *hardware.Camera {
	t.Helper()
	device, err := hardware.NewCamera(path)
	contract.Must(t, err)
	t.Cleanup(func() { contract.Must(t, device.Close()) })
	return device
}

func setUp(t *testing.T) (config.Camera, *hardware.Camera) {
	settings := settingsWith(t, "")
	settings.Port = filepath.Join(t.TempDir(), "camera")
	return settings, plugIn(t, settings.Port)
}

func TestContract(t *testing.T) {
	contract.Camera(t, func(t *testing.T) (drivers.Camera, contract.CameraDevice) {
		settings, device := setUp(t)
		return New(settings), device
	})
}

func TestHalfFrameIsNotJoinedToTheNextCar(t *testing.T) {
	t.Parallel()
	settings, device := setUp(t)
	running := contract.RunCamera(t, New(settings))
	running.AwaitHealthy()
	_, err := device.Write([]byte("AB1"))
	contract.Must(t, err)
	running.AwaitTrouble(`the camera on ` + settings.Port + ` sent "AB1" and no terminator`)
	contract.Must(t, device.Send("CD456"))
	running.ExpectPlates("CD456")
	running.AwaitHealthy()
}

func TestFollowsItsLinkToAnotherDevice(t *testing.T) {
	t.Parallel()
	settings, _ := setUp(t)
	running := contract.RunCamera(t, New(settings))
	running.AwaitHealthy()
	replacement := plugIn(t, settings.Port)
	contract.Eventually(t, "the old device is given up", func() bool { return len(running.Health()) > 1 })
	running.AwaitHealthy()
	contract.Must(t, replacement.Send("AB123"))
	running.ExpectPlates("AB123")
}
