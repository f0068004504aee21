package contract

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
)

// BoardDevice is the far side of a board driver. Its lines are active when high.
type BoardDevice interface {
	Pluggable
	SetInput(line int, active bool)
	// SetRelay leaves an output as a crashed program might have.
	SetRelay(line int, active bool)
	Active(line int) bool
	Pulses(line int) int
}

var (
	shortArm = config.Output{Line: 0, Pulse: 100 * time.Millisecond, Active: config.ActiveHigh}
	longArm  = config.Output{Line: 9, Pulse: 10 * time.Second, Active: config.ActiveHigh}
	spareArm = config.Output{Line: 1, Pulse: 100 * time.Millisecond, Active: config.ActiveHigh}
	highLoop = config.Input{Line: 2, Active: config.ActiveHigh, Debounce: 30 * time.Millisecond}
	lowLoop  = config.Input{Line: 11, Active: config.ActiveLow}
	wiring   = drivers.Wiring{Outputs: []config.Output{shortArm, longArm}, Inputs: []config.Input{highLoop, lowLoop}}
)

type boardTest struct {
	*testing.T
	driver drivers.Board
	device BoardDevice
}

// Board tests a board driver. setUp makes a new driver and its device.
func Board(t *testing.T, setUp func(*testing.T) (drivers.Board, BoardDevice)) {
	for name, test := range map[string]func(boardTest){
		"turns wired outputs off at start":   boardTest.startsOff,
		"turns wired outputs off at stop":    boardTest.stopsOff,
		"pulses once, for the pulse time":    boardTest.pulsesOnce,
		"lets a pulse finish before it ends": boardTest.finishesPulse,
		"pulses from several goroutines":     boardTest.pulsesTogether,
		"says when it has not pulsed":        boardTest.refusesPulses,
		"holds a contact until told":         boardTest.holds,
		"reports inputs and their changes":   boardTest.reportsInputs,
		"waits for a missing device":         boardTest.comesLate,
		"queues no pulse while unplugged":    boardTest.comesBack,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver, device := setUp(t)
			test(boardTest{t, driver, device})
		})
	}
}

func (t boardTest) start() *Running {
	running := RunBoard(t, t.driver, wiring)
	running.AwaitHealthy()
	return running
}

func (t boardTest) expect(output config.Output, active bool, pulses int) {
	t.Helper()
	if is, count := t.device.Active(output.Line), t.device.Pulses(output.Line); is != active || count != pulses {
		t.Fatalf("output %d: active %v after %d pulses, want %v after %d", output.Line, is, count, active, pulses)
	}
}

func (t boardTest) expectNotPulsed(ctx context.Context, output config.Output) {
	t.Helper()
	if err := t.driver.Pulse(ctx, output); !errors.Is(err, drivers.ErrNotPulsed) {
		t.Fatalf("Pulse gave %v, want ErrNotPulsed", err)
	}
}

func (t boardTest) startsOff() {
	for _, output := range []config.Output{shortArm, longArm, spareArm} {
		t.device.SetRelay(output.Line, true)
	}
	running := t.start()
	t.expect(shortArm, false, 0)
	t.expect(longArm, false, 0)
	running.Stop()
	t.expect(spareArm, true, 0)
}

func (t boardTest) stopsOff() {
	running := t.start()
	Must(t, t.driver.Pulse(t.Context(), longArm))
	t.expect(longArm, true, 1)
	running.Stop()
	t.expect(longArm, false, 1)
}

func (t boardTest) pulsesOnce() {
	t.start()
	began := time.Now()
	Must(t, t.driver.Pulse(t.Context(), shortArm))
	Eventually(t, "the pulse ends", func() bool { return !t.device.Active(shortArm.Line) })
	t.expectWholePulse(began)
}

func (t boardTest) holds() {
	running, holder := t.start(), t.driver.(drivers.Holder)
	// The second pulse outlasts the first, whose end must not open the held contact.
	Must(t, t.driver.Pulse(t.Context(), shortArm))
	Must(t, holder.Hold(t.Context(), shortArm, true))
	Must(t, t.driver.Pulse(t.Context(), config.Output{Line: longArm.Line, Pulse: 3 * shortArm.Pulse, Active: config.ActiveHigh}))
	Eventually(t, "the other pulse ends", func() bool { return !t.device.Active(longArm.Line) })
	for _, closed := range []bool{true, false, true} {
		if closed != t.device.Active(shortArm.Line) {
			t.Fatalf("the contact is closed: %v", !closed)
		}
		Must(t, holder.Hold(t.Context(), shortArm, !closed))
	}
	Must(t, holder.Hold(t.Context(), shortArm, true))
	if running.Stop(); t.device.Active(shortArm.Line) {
		t.Fatal("the contact is held after the driver has stopped")
	}
	if err := holder.Hold(t.Context(), shortArm, true); !errors.Is(err, drivers.ErrNotPulsed) {
		t.Fatalf("Hold gave %v, want ErrNotPulsed", err)
	}
}

func (t boardTest) finishesPulse() {
	running := t.start()
	began := time.Now()
	Must(t, t.driver.Pulse(t.Context(), shortArm))
	running.Stop()
	t.expectWholePulse(began)
}

func (t boardTest) expectWholePulse(began time.Time) {
	t.Helper()
	if lasted := time.Since(began); lasted < shortArm.Pulse {
		t.Errorf("the pulse was over after %v", lasted)
	}
	t.expect(shortArm, false, 1)
	t.expect(longArm, false, 0)
}

func (t boardTest) pulsesTogether() {
	running := t.start()
	var lanes sync.WaitGroup
	for _, output := range wiring.Outputs {
		lanes.Go(func() {
			for range 50 {
				if err := t.driver.Pulse(t.Context(), output); err != nil {
					t.Error(err)
				}
			}
		})
	}
	lanes.Wait()
	running.Stop()
	t.expect(shortArm, false, 50)
	t.expect(longArm, false, 50)
}

func (t boardTest) refusesPulses() {
	t.expectNotPulsed(t.Context(), shortArm)
	running := t.start()
	t.expectNotPulsed(t.Context(), spareArm)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	t.expectNotPulsed(ended, shortArm)
	running.Stop()
	t.expectNotPulsed(t.Context(), shortArm)
	t.expect(shortArm, false, 0)
	t.expect(spareArm, false, 0)
}

func (t boardTest) reportsInputs() {
	t.device.SetInput(highLoop.Line, true)
	t.device.SetInput(lowLoop.Line, true)
	running := t.start()
	running.ExpectLevels(highLoop.Line, true)
	running.ExpectLevels(lowLoop.Line, false)
	t.device.SetInput(highLoop.Line, false)
	running.ExpectLevels(highLoop.Line, true, false)
	t.device.SetInput(lowLoop.Line, false)
	running.ExpectLevels(lowLoop.Line, false, true)
	t.device.SetInput(highLoop.Line, true)
	running.ExpectLevels(highLoop.Line, true, false, true)
}

func (t boardTest) comesLate() {
	Must(t, t.device.Unplug())
	running := RunBoard(t, t.driver, wiring)
	running.AwaitTrouble("cannot open")
	Must(t, t.device.Plug())
	running.AwaitHealthy()
	Must(t, t.driver.Pulse(t.Context(), longArm))
	t.expect(longArm, true, 1)
}

func (t boardTest) comesBack() {
	running := t.start()
	Must(t, t.device.Unplug())
	running.AwaitTrouble("cannot open")
	t.expectNotPulsed(t.Context(), shortArm)
	t.device.SetRelay(longArm.Line, true)
	Must(t, t.device.Plug())
	running.AwaitHealthy()
	running.ExpectLevels(highLoop.Line, false, false)
	t.expect(longArm, false, 0)
	Must(t, t.driver.Pulse(t.Context(), longArm))
	t.expect(longArm, true, 1)
	t.expect(shortArm, false, 0)
}
