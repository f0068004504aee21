package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	cameraPassword = "lane-in-password"
	serialEntry    = `camera = { driver = "serial", port = "camera-in" }`
)

// gateWithNetworkCamera has one at its entry, and starts nothing.
func gateWithNetworkCamera(t *testing.T, driver string) (*gate, hardware.Target) {
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}})
	target := hardware.Target{Address: fixedAddress(t), Username: "in", Password: cameraPassword}
	writeFile(t, filepath.Join(g.Dir, "camera-password"), cameraPassword+"\n")
	editFile(t, g.GateFile, serialEntry, fmt.Sprintf(`camera = { driver = %q, listen = %q, password_file = "camera-password", max_age = "1m" }`, driver, target.Address))
	return g, target
}

func switchOnCamera(t *testing.T, driver string, target hardware.Target) *hardware.NetworkCamera {
	camera, err := hardware.NewNetworkCamera(driver, target)
	must(t, err)
	t.Cleanup(func() { camera.Close() })
	return camera
}

func TestNetworkCameraOpensOnlyForLiveReads(t *testing.T) {
	t.Parallel()
	for _, driver := range hardware.NetworkDrivers() {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			g, target := gateWithNetworkCamera(t, driver)
			g.start()
			camera := switchOnCamera(t, driver, target)
			eventually(t, func() error { return same("heartbeats heard", camera.Heartbeats() > 0, true) })
			must(t, camera.Send("京AZ9X87"))
			g.awaitCar("in", "京AZ9X87", "admitted")
			must(t, camera.Repeat())
			g.wantPulses(1, 0)

			g.Kill()
			log := g.Log()
			must(t, camera.Send("GONE1"))
			g.start()
			must(t, camera.See(hardware.Sighting{Plate: "OLD2", Age: time.Hour}))
			target.Password += "-wrong"
			must(t, contains("the answer", fmt.Sprint(switchOnCamera(t, driver, target).Send("FORGED3")), "401"))
			must(t, camera.Send("CD456"))
			g.awaitCar("in", "CD456", "admitted")
			g.wantPulses(2, 0)
			must(t, same("stays", len(g.stays("")), 2))
			must(t, same("the camera opened its own relay", camera.OpenedItself(), false))

			must(t, g.Stop())
			log += g.Log()
			must(t, contains("the log", log, "wrong password"))
			for _, password := range []string{cameraPassword, hardware.OwnPassword} {
				must(t, same("the log holds "+password, strings.Contains(log, password), false))
			}
		})
	}
}

func TestCheckReadsCameraPasswords(t *testing.T) {
	t.Parallel()
	g, _ := gateWithNetworkCamera(t, "hikvision")
	check := func() string {
		output, err := program("boomgate").Command("check", "--config", g.GateFile).CombinedOutput()
		return fmt.Sprint(string(output), err)
	}
	must(t, contains("check", check(), "no faults"))
	path := filepath.Join(g.Dir, "camera-password")
	writeFile(t, path, "s3cr3t")
	output := check()
	must(t, contains("check", output, "lane in: camera.password_file: ", "must hold 12 to 64", "exit status 1"))
	must(t, same("check shows the password", strings.Contains(output, "s3cr3t"), false))
	must(t, os.Remove(path))
	must(t, contains("check", check(), "no such file", "exit status 1"))
}

func TestSignShowsThePlate(t *testing.T) {
	t.Parallel()
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}})
	sign, err := hardware.NewSign(filepath.Join(g.Dir, "sign"))
	must(t, err)
	t.Cleanup(func() { sign.Close() })
	editFile(t, g.GateFile, `port = "camera-out" }`, `port = "camera-out" }`+"\n"+`sign = { driver = "led", port = "sign" }`)
	g.start()
	g.enter("鲁A12345")
	g.drive("out", "鲁A12345", "unpaid")
	eventually(t, func() error { return contains("the sign", strings.Join(sign.Lines(), "\n"), "鲁A12345", "5.00") })
}
