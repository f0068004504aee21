package gpio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
)

var (
	arm     = config.Output{Line: 17, Pulse: 300 * time.Millisecond, Active: config.ActiveHigh}
	lowArm  = config.Output{Line: 18, Pulse: 300 * time.Millisecond, Active: config.ActiveLow}
	theLoop = config.Input{Line: 22, Active: config.ActiveHigh}
	wiring  = drivers.Wiring{Outputs: []config.Output{arm, lowArm}, Inputs: []config.Input{theLoop}}
)

func onFake(fake *fakeChip) drivers.Board { return &board{name: "fake", openChip: fake.open} }

func TestContract(t *testing.T) {
	contract.Board(t, func(*testing.T) (drivers.Board, contract.BoardDevice) {
		fake := &fakeChip{}
		return onFake(fake), fake
	})
}

// inFakeTime runs a test on a healthy board.
func inFakeTime(t *testing.T, test func(*testing.T, drivers.Board, *fakeChip, *contract.Running)) {
	synctest.Test(t, func(t *testing.T) {
		fake := &fakeChip{}
		driver := onFake(fake)
		running := contract.RunBoard(t, driver, wiring)
		running.AwaitHealthy()
		test(t, driver, fake, running)
	})
}

func expectHighAfter(t *testing.T, wait time.Duration, fake *fakeChip, line int, want bool) {
	t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	if got := fake.Active(line); got != want {
		t.Fatalf("line %d is high: %v, want %v", line, got, want)
	}
}

func TestActiveLowOutputRestsHigh(t *testing.T) {
	inFakeTime(t, func(t *testing.T, driver drivers.Board, fake *fakeChip, running *contract.Running) {
		expectHighAfter(t, 0, fake, lowArm.Line, true)
		contract.Must(t, driver.Pulse(t.Context(), lowArm))
		expectHighAfter(t, lowArm.Pulse-1, fake, lowArm.Line, false)
		expectHighAfter(t, 1, fake, lowArm.Line, true)
		running.Stop()
		expectHighAfter(t, 0, fake, lowArm.Line, true)
	})
}

func TestEarlierPulseDoesNotCutALaterOneShort(t *testing.T) {
	inFakeTime(t, func(t *testing.T, driver drivers.Board, fake *fakeChip, _ *contract.Running) {
		contract.Must(t, driver.Pulse(t.Context(), arm))
		time.Sleep(arm.Pulse / 2)
		contract.Must(t, driver.Pulse(t.Context(), arm))
		expectHighAfter(t, arm.Pulse-1, fake, arm.Line, true)
		expectHighAfter(t, 1, fake, arm.Line, false)
	})
}

func TestRelayThatFailsToDropIsReportedAndDropped(t *testing.T) {
	inFakeTime(t, func(t *testing.T, driver drivers.Board, fake *fakeChip, running *contract.Running) {
		contract.Must(t, driver.Pulse(t.Context(), arm))
		fake.locked(func() { fake.failSets = 3 })
		running.AwaitTrouble("line 17 failed")
		running.AwaitHealthy()
		expectHighAfter(t, 0, fake, arm.Line, false)
	})
}

func TestFailedWriteMayHavePulsed(t *testing.T) {
	inFakeTime(t, func(t *testing.T, driver drivers.Board, fake *fakeChip, running *contract.Running) {
		fake.locked(func() { fake.failSets = 1 })
		if err := driver.Pulse(t.Context(), arm); err == nil || errors.Is(err, drivers.ErrNotPulsed) {
			t.Errorf("Pulse gave %v, want an unknown outcome", err)
		}
		running.AwaitTrouble("line 17 failed")
	})
}

func TestLostEdgesAreMended(t *testing.T) {
	inFakeTime(t, func(t *testing.T, _ drivers.Board, fake *fakeChip, running *contract.Running) {
		began := time.Now()
		fake.locked(func() { fake.dropEdges = 2 })
		for _, level := range []bool{true, false, true} {
			fake.SetInput(theLoop.Line, level)
		}
		running.ExpectLevels(theLoop.Line, false, true)
		if time.Since(began) > checkEvery/2 {
			t.Error("a gap in the edges waited for the next check")
		}

		// No later edge reveals the loss of the last one.
		fake.locked(func() { fake.dropEdges = 1 })
		fake.SetInput(theLoop.Line, false)
		running.ExpectLevels(theLoop.Line, false, true, false)
	})
}

func TestBusyLineLeavesNoOtherRelayOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := &fakeChip{}
		other, err := fake.output(arm)
		contract.Must(t, err)
		running := contract.RunBoard(t, onFake(fake), wiring)
		running.AwaitTrouble("GPIO chip fake: line 17 is in use")
		expectHighAfter(t, 0, fake, lowArm.Line, true)
		other.release()
		running.AwaitHealthy()
	})
}

func TestFindChip(t *testing.T) {
	labels := map[string]string{"gpiochip0": "pinctrl-rp1", "gpiochip1": "mcp23017", "gpiochip2": "mcp23017"}
	labelOf := func(device string) (string, error) {
		if labels[device] == "" {
			return "", fs.ErrPermission
		}
		return labels[device], nil
	}
	link := filepath.Join(t.TempDir(), "relays")
	contract.Must(t, os.Symlink(os.DevNull, link))
	for _, test := range []struct{ name, devices, want string }{
		{"pinctrl-rp1", "gpiochip9 gpiochip1 gpiochip0", "gpiochip0"},
		{"gpiochip2", "gpiochip1 gpiochip2", "gpiochip2"},
		{link, "", os.DevNull},
		{"mcp23017", "gpiochip1 gpiochip2", "give one's path"},
		{"pinctrl", "gpiochip0 gpiochip1", `the labels on this computer are ["pinctrl-rp1" "mcp23017"]`},
		{"pinctrl", "gpiochip0 gpiochip9", "permission denied; add the user to the group that owns it, usually gpio"},
		{"pinctrl", "", "this computer has no GPIO chips"},
	} {
		got, err := findChip(test.name, strings.Fields(test.devices), labelOf)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasSuffix(got, test.want) {
			t.Errorf("%s among %q: got %q, want %q", test.name, test.devices, got, test.want)
		}
	}
}

func TestPathThatIsNoChipIsReported(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chip")
	running := contract.RunBoard(t, New(config.Board{Chip: path}), wiring)
	running.AwaitTrouble("no such device")
	contract.Must(t, os.WriteFile(path, nil, 0o600))
	running.AwaitTrouble("not a character device")
}
