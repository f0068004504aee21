package modbus

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/drivers/internal/serialport"
	"github.com/boomgate/boomgate/internal/sim/hardware"
)

var (
	arm      = config.Output{Line: 3, Pulse: 10 * time.Second}
	blink    = config.Output{Line: 4, Pulse: 100 * time.Millisecond}
	armsOnly = drivers.Wiring{Outputs: []config.Output{arm, blink}}
	withLoop = drivers.Wiring{Outputs: armsOnly.Outputs, Inputs: []config.Input{{Line: 1}}}
	reads    = []hardware.Function{hardware.ReadCoils, hardware.ReadInputs}
)

func setUp(t testing.TB, faults hardware.Faults) (config.Board, *hardware.Board) {
	path := filepath.Join(t.TempDir(), "board")
	device, err := hardware.NewBoard(path)
	contract.Must(t, err)
	t.Cleanup(func() { contract.Must(t, device.Close()) })
	device.SetFaults(faults)
	line := config.Serial{Port: path, Baud: 9600, DataBits: 8, Parity: config.ParityNone, StopBits: 1}
	return config.Board{Driver: config.BoardModbus, Serial: line, Unit: 1}, device
}

// patience is for a board that always answers. It is simulated, so on a busy computer it is later than any real one.
const patience = 20 * time.Second

func driverFor(settings config.Board, faults hardware.Faults) drivers.Board {
	if faults.Dead || faults.Mute || faults.MissPulses || faults.LosePulseReplies || faults.Ignore != nil {
		return New(settings)
	}
	return &board{settings: settings, turnaround: patience}
}

func run(t testing.TB, faults hardware.Faults, wiring drivers.Wiring) (drivers.Board, *hardware.Board, *contract.Running) {
	settings, device := setUp(t, faults)
	driver := driverFor(settings, faults)
	return driver, device, contract.RunBoard(t, driver, wiring)
}

func TestContract(t *testing.T) {
	for name, faults := range map[string]hardware.Faults{
		"sound board":        {},
		"echoing noisy line": {Echo: true, Noise: []byte{0xFF, 0x01, 0x05, 0x01}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			contract.Board(t, func(t *testing.T) (drivers.Board, contract.BoardDevice) {
				settings, device := setUp(t, faults)
				return driverFor(settings, faults), device
			})
		})
	}
}

func TestPulseIsSentOnceAndReportedTruly(t *testing.T) {
	const done, notPulsed, unknown = "done", "not pulsed", "unknown"
	for _, test := range []struct {
		name   string
		faults hardware.Faults
		output config.Output
		want   string
		pulses int
	}{
		{"reply in pieces", hardware.Faults{Trickle: true, Echo: true}, arm, done, 1},
		{"only function 05", hardware.Faults{Ignore: reads}, arm, done, 1},
		{"only function 05, with echo", hardware.Faults{Ignore: reads, Echo: true}, arm, done, 1},
		{"reads refused", hardware.Faults{Refuse: map[hardware.Function]byte{hardware.ReadCoils: 1}}, arm, done, 1},
		{"reply lost", hardware.Faults{LosePulseReplies: true}, arm, done, 1},
		{"reply lost, too short to check", hardware.Faults{LosePulseReplies: true}, blink, unknown, 1},
		{"reply lost, no way to check", hardware.Faults{LosePulseReplies: true, Ignore: reads}, arm, unknown, 1},
		{"request lost", hardware.Faults{MissPulses: true}, arm, notPulsed, 0},
		{"request lost, but echoed", hardware.Faults{MissPulses: true, Echo: true}, arm, notPulsed, 0},
		{"no timed pulse", hardware.Faults{RefusePulses: 2}, arm, notPulsed, 0},
		{"no timed pulse, with echo", hardware.Faults{RefusePulses: 2, Echo: true, Trickle: true}, arm, notPulsed, 0},
		{"device failure", hardware.Faults{RefusePulses: 4}, arm, unknown, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			driver, device, running := run(t, test.faults, armsOnly)
			running.AwaitHealthy()
			err := driver.Pulse(t.Context(), test.output)
			got := unknown
			if err == nil {
				got = done
			} else if errors.Is(err, drivers.ErrNotPulsed) {
				got = notPulsed
			}
			running.Stop()
			if pulses := device.Pulses(test.output.Line); got != test.want || pulses != test.pulses {
				t.Errorf("%s (%v) after %d pulses, want %s after %d", got, err, pulses, test.want, test.pulses)
			}
			if polls := device.Requests(hardware.ReadInputs); polls != 0 {
				t.Errorf("%d polls with no input wired", polls)
			}
		})
	}
}

func TestSilentBoardIsReportedUntilItAnswers(t *testing.T) {
	for name, test := range map[string]struct {
		echo   bool
		wiring drivers.Wiring
	}{"no inputs": {false, armsOnly}, "inputs": {false, withLoop}, "echo": {true, armsOnly}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dead := hardware.Faults{Dead: true, Echo: test.echo}
			_, device, running := run(t, dead, test.wiring)
			for range 2 {
				device.SetFaults(dead)
				running.AwaitTrouble("check its power")
				device.SetRelay(arm.Line, true)
				device.SetFaults(hardware.Faults{Echo: test.echo})
				running.AwaitHealthy()
				if device.Active(arm.Line) || device.Pulses(arm.Line) != 0 {
					t.Fatal("the relay is on, or was pulsed")
				}
			}
		})
	}
}

func TestBoardThatOnlyHearsStillLiftsTheArm(t *testing.T) {
	t.Parallel()
	driver, device, running := run(t, hardware.Faults{Mute: true}, armsOnly)
	running.AwaitTrouble("no reply")
	if err := driver.Pulse(t.Context(), arm); err == nil || errors.Is(err, drivers.ErrNotPulsed) {
		t.Errorf("Pulse gave %v, want an unknown outcome", err)
	}
	// The driver now starts the board afresh, which must not cut the pulse short.
	probes := device.Requests(hardware.ReadCoils)
	contract.Eventually(t, "the board is tried again", func() bool { return device.Requests(hardware.ReadCoils) > probes })
	time.Sleep(2 * turnaround)
	if !device.Active(arm.Line) || device.Pulses(arm.Line) != 1 {
		t.Errorf("active %v after %d pulses", device.Active(arm.Line), device.Pulses(arm.Line))
	}
}

func TestBoardWithoutInputsIsReportedAndStillPulses(t *testing.T) {
	t.Parallel()
	driver, _, running := run(t, hardware.Faults{Refuse: map[hardware.Function]byte{hardware.ReadInputs: 2}}, withLoop)
	running.AwaitTrouble("refused a request for input 1: exception 2 (no such line)")
	contract.Must(t, driver.Pulse(t.Context(), arm))
}

func TestUnpluggingIsNoticedWithNothingToPoll(t *testing.T) {
	t.Parallel()
	_, device, running := run(t, hardware.Faults{Ignore: reads}, armsOnly)
	running.AwaitHealthy()
	contract.Must(t, device.Unplug())
	running.AwaitTrouble("check the cable")
}

func TestUnpluggingDuringAPulseLeavesItUnknown(t *testing.T) {
	t.Parallel()
	driver, device, running := run(t, hardware.Faults{LosePulseReplies: true, Ignore: reads}, armsOnly)
	running.AwaitHealthy()
	result := make(chan error)
	go func() { result <- driver.Pulse(t.Context(), arm) }()
	contract.Eventually(t, "the relay closes", func() bool { return device.Active(arm.Line) })
	contract.Must(t, device.Unplug())
	if err := <-result; err == nil || errors.Is(err, drivers.ErrNotPulsed) || !strings.Contains(err.Error(), "output 3") {
		t.Errorf("Pulse gave %v, want an unknown outcome", err)
	}
}

func TestWaitingPulsesGoAheadOfAPoll(t *testing.T) {
	t.Parallel()
	settings, device := setUp(t, hardware.Faults{})
	port, err := serialport.Open(settings.Serial)
	contract.Must(t, err)
	defer port.Close()
	const lanes = 20
	s := &session{bus: &bus{port: port, settings: settings, turnaround: patience}, ends: map[int]time.Time{}, orders: make(chan order, lanes)}
	for range lanes {
		s.orders <- func() error { return s.pulse(arm, make(chan error, 1)) }
	}
	device.OnPulse(func(int) {
		if device.Requests(hardware.ReadInputs) > 0 {
			t.Error("a poll went ahead of a waiting pulse")
		}
		// The poll's turn comes while pulses are still waiting.
		time.Sleep(s.frameGap())
	})
	_, err = s.read(t.Context(), readRequest(readInputs, 0))
	contract.Must(t, err)
	if pulses := device.Pulses(arm.Line); pulses != lanes {
		t.Errorf("%d pulses before the poll, want %d", pulses, lanes)
	}
}

// BenchmarkPulse times Pulse up to the board's reading of the command, beside a bare write.
func BenchmarkPulse(b *testing.B) {
	measure := func(b *testing.B, device *hardware.Board, send func()) {
		heard := make(chan time.Time, 1)
		device.OnPulse(func(int) { heard <- time.Now() })
		var total time.Duration
		for b.Loop() {
			began := time.Now()
			send()
			total += (<-heard).Sub(began)
		}
		b.ReportMetric(float64(total.Microseconds())/float64(b.N), "µs/command")
	}
	b.Run("driver", func(b *testing.B) {
		driver, device, running := run(b, hardware.Faults{}, withLoop)
		running.AwaitHealthy()
		measure(b, device, func() { contract.Must(b, driver.Pulse(b.Context(), blink)) })
	})
	b.Run("bare write", func(b *testing.B) {
		settings, device := setUp(b, hardware.Faults{Mute: true})
		port, err := os.OpenFile(settings.Port, os.O_WRONLY|unix.O_NOCTTY, 0)
		contract.Must(b, err)
		defer port.Close()
		frame := pulseRequest(blink.Line, blink.Pulse).encode(1)
		measure(b, device, func() {
			_, err := port.Write(frame)
			contract.Must(b, err)
		})
	})
}
