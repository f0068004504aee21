package drivers_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/axis"
	"github.com/boomgate/boomgate/drivers/dahua"
	"github.com/boomgate/boomgate/drivers/hikvision"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/drivers/jsoncamera"
	"github.com/boomgate/boomgate/drivers/platerecognizer"
	"github.com/boomgate/boomgate/drivers/vzenith"
	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

var constructors = map[string]func(config.Camera, string) drivers.Camera{
	"vzenith": vzenith.New, "hikvision": hikvision.New, "axis": axis.New,
	"dahua": dahua.New, "platerecognizer": platerecognizer.New, "json": jsoncamera.New,
}

// station is a network camera's driver, and what is needed to post to it.
type station struct {
	drivers.Camera
	hardware.Target
	t                    *testing.T
	driver, passwordFile string
}

func freeAddress(t *testing.T) string {
	address, err := rig.FixedAddress()
	contract.Must(t, err)
	return address
}

// newStation is named after its driver, and has a password of its own.
func newStation(t *testing.T, driver, address, keys string) *station {
	dir := t.TempDir()
	s := &station{t: t, driver: driver, passwordFile: filepath.Join(dir, "password")}
	s.Target = hardware.Target{Address: address, Username: driver, Password: "password-of-" + driver}
	contract.Must(t, os.WriteFile(s.passwordFile, []byte(s.Password+"\n"), 0o600))
	settings := contract.Settings(t, fmt.Sprintf("driver = %q\nusername = %[1]q\nlisten = %q\npassword_file = %q\nmax_age = '1m'\n%s", driver, address, s.passwordFile, keys))
	s.Camera = constructors[driver](settings, filepath.Join(dir, "seen"))
	return s
}

func (s *station) run() *contract.Running {
	running := contract.RunCamera(s.t, s.Camera)
	running.AwaitHealthy()
	return running
}

func (s *station) switchOn() *hardware.NetworkCamera {
	device, err := hardware.NewNetworkCamera(s.driver, s.Target)
	contract.Must(s.t, err)
	s.t.Cleanup(func() {
		contract.Must(s.t, device.Close())
		if device.OpenedItself() {
			s.t.Error("a reply told the camera to open its relay")
		}
	})
	return device
}

func eachProtocol(t *testing.T, keys string, test func(*testing.T, *station)) {
	t.Parallel()
	for _, driver := range hardware.NetworkDrivers() {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			test(t, newStation(t, driver, freeAddress(t), keys))
		})
	}
}

func jpeg(size int) []byte {
	return append([]byte{0xFF, 0xD8, 0xFF}, bytes.Repeat([]byte{0xE0}, size)...)
}

func TestContract(t *testing.T) {
	t.Parallel()
	for _, driver := range hardware.NetworkDrivers() {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			contract.Camera(t, func(t *testing.T) (drivers.Camera, contract.CameraDevice) {
				s := newStation(t, driver, freeAddress(t), "silent_after = '1s'")
				return s.Camera, s.switchOn()
			})
		})
	}
}

func TestReplaysAreNeverReads(t *testing.T) {
	eachProtocol(t, "", func(t *testing.T, s *station) {
		first, device := s.run(), s.switchOn()
		// This camera's clock is fast, so its record still looks new after the restart.
		contract.Must(t, device.See(hardware.Sighting{Plate: "AB123", Age: -50 * time.Second}))
		contract.Must(t, device.Repeat())
		first.ExpectPlates("AB123")
		first.Stop()

		second := s.run()
		contract.Must(t, device.Repeat())
		contract.Must(t, device.See(hardware.Sighting{Plate: "NEXT1", Age: -time.Hour}))
		second.AwaitTrouble("in the future")
		contract.Must(t, device.See(hardware.Sighting{Plate: "OLD1", Age: time.Hour}))
		second.AwaitTrouble("in the past")
		contract.Must(t, device.Send("CD456"))
		second.ExpectPlates("CD456")
		second.AwaitHealthy()
	})
}

func TestRecordMarkedAsStoredIsNoReadHoweverNew(t *testing.T) {
	t.Parallel()
	for _, driver := range []string{"vzenith", "hikvision", "json"} {
		s := newStation(t, driver, freeAddress(t), "")
		running, device := s.run(), s.switchOn()
		contract.Must(t, device.See(hardware.Sighting{Plate: "OLD1", Stored: true}))
		contract.Must(t, device.Send("AB123"))
		running.ExpectPlates("AB123")
	}
}

func TestSceneIsPassedOnOnce(t *testing.T) {
	eachProtocol(t, "", func(t *testing.T, s *station) {
		running, device := s.run(), s.switchOn()
		scene := jpeg(600_000)
		contract.Must(t, device.See(hardware.Sighting{Plate: "AB123", Picture: scene}))
		contract.Must(t, device.Repeat())
		running.ExpectPlates("AB123")
		read := running.Reads()[0]
		if pictures := running.PicturesOf(read); !reflect.DeepEqual(pictures, [][]byte{scene}) || read.Confidence != 0.95 {
			t.Errorf("got %d pictures and confidence %v, want the scene once and 0.95", len(pictures), read.Confidence)
		}
	})
}

func TestWrongPasswordIsRefusedAndNotQuoted(t *testing.T) {
	eachProtocol(t, "", func(t *testing.T, s *station) {
		running := s.run()
		s.Password += "-wrong"
		if err := s.switchOn().Send("AB123"); err == nil || !strings.Contains(err.Error(), "401") {
			t.Errorf("got %v, want a refusal", err)
		}
		running.AwaitTrouble("wrong password")
		if reports := fmt.Sprint(running.Health()); len(running.Reads()) > 0 || strings.Contains(reports, "password-of") {
			t.Errorf("got the reads %v and the reports %s", running.Reads(), reports)
		}
	})
}

func TestCamerasShareAnAddress(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	var stations []*station
	var runs []*contract.Running
	for _, driver := range hardware.NetworkDrivers() {
		s := newStation(t, driver, address, "")
		stations, runs = append(stations, s), append(runs, s.run())
	}
	// Each stops in turn, and the rest carry on.
	for i, s := range stations {
		plate := fmt.Sprint("AB", i)
		contract.Must(t, s.switchOn().Send(plate))
		runs[i].ExpectPlates(plate)
		runs[i].Stop()
	}
}
