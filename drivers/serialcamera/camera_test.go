package serialcamera

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/internal/sim/hardware"
)

func settingsWith(t testing.TB, keys string) config.Camera {
	t.Helper()
	return contract.Settings(t, "driver = 'serial'\nport = '/dev/camera'\n"+keys)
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

func TestSilenceIsReportedWhereAskedFor(t *testing.T) {
	t.Parallel()
	settings, device := setUp(t)
	settings.SilentAfter = time.Second
	running := contract.RunCamera(t, New(settings))
	running.AwaitTrouble("has sent nothing for 1s")
	contract.Must(t, device.Send("AB123"))
	contract.Eventually(t, "the report is withdrawn", func() bool { return slices.Contains(running.Health()[1:], nil) })
}
