//go:build vm

package vm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// unpack returns a package's program, and installs nothing.
func unpack(t *testing.T, program, arch string) string {
	dir := t.TempDir()
	must(t, is("the architecture", run(t, "dpkg-deb", "--field", packageFile(program, arch), "Architecture"), arch))
	run(t, "dpkg-deb", "--extract", packageFile(program, arch), dir)
	return filepath.Join(dir, "usr/bin", program)
}

func TestARMProgramsRunTheDemosLanes(t *testing.T) {
	cloud := rig.Program{unpack(t, "boomgate-cloud", "amd64")}
	// These are the processors of the Raspberry Pi 3 and of the Zero.
	for arch, emulator := range map[string]rig.Program{"arm64": {"qemu-aarch64-static", "-cpu", "cortex-a53"}, "armhf": {"qemu-arm-static", "-cpu", "arm1176"}} {
		t.Run(arch, func(t *testing.T) { parkAndPayByPhone(t, append(emulator, unpack(t, "boomgate", arch)), cloud) })
	}
}

func TestGoInstallRunsWithoutItsClone(t *testing.T) {
	clone, bin := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	run(t, "git", "clone", "--quiet", moduleRoot, clone)
	commit := run(t, "git", "-C", clone, "describe", "--tags", "--always", "--abbrev=12")
	run(t, "env", "GOBIN="+bin, "go", "-C", clone, "install", "-trimpath", "-buildvcs=true", "./cmd/...")
	must(t, os.RemoveAll(clone))
	t.Chdir(t.TempDir())
	// It ends with a tag's last part, or else with the commit.
	must(t, holds(run(t, bin+"/boomgate", "--version"), commit[max(1, len(commit)-12):]))
	parkAndPayByPhone(t, rig.Program{bin + "/boomgate"}, rig.Program{bin + "/boomgate-cloud"})
	t.Log(run(t, bin+"/boomgate-sim", "demo", "--for", "10s", "--json"))
}

// parkAndPayByPhone has the demo's booth: two serial cameras, and a Modbus board with two relays and four loops.
func parkAndPayByPhone(t *testing.T, gateProgram, cloudProgram rig.Program) {
	const plate = "京AZ9X87"
	ctx, lot := t.Context(), rig.Lot{}
	cloudFile, err := rig.WriteCloudFile(t.TempDir(), rig.EmbeddedBroker(rig.AnyPort)+rig.TestCheckout)
	must(t, err)
	cloud, err := rig.StartCloud(ctx, cloudProgram, cloudFile)
	must(t, err)
	supervise(t, cloud.Process)
	must(t, cloud.SetUp(ctx, lot, "north"))
	booth, err := rig.NewBooth(t.TempDir(), rig.Wiring{Gate: "north", Lot: &lot, Loops: true, Uplink: rig.Uplink(cloud.Broker)})
	must(t, err)
	defer booth.Close()
	gate, err := rig.StartGate(ctx, gateProgram, booth.GateFile)
	must(t, err)
	supervise(t, gate.Process)
	eventually(t, func() error { return gate.Synced(ctx) })

	awaitLane := func(lane int, key, want string) {
		t.Helper()
		eventually(t, func() error {
			shown, err := rig.Get[struct{ Lanes []map[string]any }](ctx, gate.Client, "/lanes")
			if err != nil {
				return err
			}
			return holds(fmt.Sprint(shown.Lanes[lane][key]), want)
		})
	}
	cross := func(lane int, camera *hardware.Camera, relay, arming, safety int, atTheArm func()) {
		booth.Board.SetInput(arming, true)
		awaitLane(lane, "arming_loop", "occupied")
		must(t, camera.Send(plate))
		atTheArm()
		eventually(t, func() error { return is("pulses", booth.Board.Pulses(relay), "1") })
		booth.Board.SetInput(safety, true)
		awaitLane(lane, "safety_loop", "occupied")
		booth.Board.SetInput(arming, false)
		booth.Board.SetInput(safety, false)
		awaitLane(lane, "safety_loop", "clear")
	}
	cross(0, booth.In, rig.EntryRelay, rig.EntryLoop, rig.EntrySafety, func() {})
	cross(1, booth.Out, rig.ExitRelay, rig.ExitLoop, rig.ExitSafety, func() {
		awaitLane(1, "car", "unpaid")
		must(t, is("pulses before paying", booth.Board.Pulses(rig.ExitRelay), "0"))
		eventually(t, func() error {
			_, _, err := cloud.PayOnPage(ctx, lot.Name(), plate)
			return err
		})
	})
	ended := func(stays []stay.Summary, err error) error {
		if err != nil || len(stays) != 1 {
			return errors.Join(err, fmt.Errorf("there are %d stays", len(stays)))
		}
		s := stays[0]
		return is("the stay", fmt.Sprintf("%s %s %s %d", s.Plate, s.EntryPassage, s.ExitPassage, s.Paid), plate+" passed passed 500")
	}
	eventually(t, func() error {
		return errors.Join(ended(gate.Stays(ctx, "")), ended(cloud.Stays(ctx, lot.Name(), "")))
	})

	// A restart reads back what this processor has stored.
	must(t, gate.Stop())
	gate, err = rig.StartGate(ctx, gateProgram, booth.GateFile)
	must(t, err)
	supervise(t, gate.Process)
	must(t, ended(gate.Stays(ctx, "")))
	must(t, is("pulses in all", booth.Board.Pulses(rig.EntryRelay)+booth.Board.Pulses(rig.ExitRelay), "2"))
}
