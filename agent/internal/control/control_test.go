package control_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

const entry, exit = 0, 1

// gate is two running lanes, with A1 inside for 90 minutes and owing 10.00.
type gate struct {
	*gatetest.Core
	t       *testing.T
	lanes   *control.Control
	car     gatetest.Visit
	cameras [2]drivers.CameraEvents
	board   drivers.BoardEvents
	pulses  [2]atomic.Int32
	onPulse atomic.Pointer[func(context.Context) error]
	// holding is the contact that holds an arm up, which cannot be changed while the board is away.
	holding, boardAway atomic.Bool
	offline            atomic.Bool
	urgent             atomic.Int32
}

func (g *gate) OfflineFor() (time.Duration, bool) { return time.Hour, g.offline.Load() }
func (g *gate) Hasten(facts []fact.Fact)          { g.urgent.Add(int32(len(facts))) }

func run(t *testing.T, test func(*testing.T, *gate)) { runWith(t, gatetest.GateFile, "", test) }

func runWith(t *testing.T, gateFile, lotKeys string, test func(*testing.T, *gate)) {
	lot := gatetest.Must(policy.Parse("lot.toml", []byte(gatetest.LotFile(1, "5.00", lotKeys))))
	synctest.Test(t, func(t *testing.T) {
		g := &gate{t: t, Core: gatetest.Start(t, t.TempDir()), car: gatetest.NewVisit("A1")}
		g.Journal.Keep(gatetest.Tariff(time.Now()), g.car.Entered(time.Now().Add(-90*time.Minute)))
		g.onPulse.Store(new(func(context.Context) error { return nil }))
		in, out := make(gatetest.Camera), make(gatetest.Camera)
		board := gatetest.Board{Events: make(chan drivers.BoardEvents), OnPulse: func(ctx context.Context, line int) error {
			g.pulses[line].Add(1)
			return (*g.onPulse.Load())(ctx)
		}}
		board.OnHold = func(_ int, closed bool) error {
			if g.boardAway.Load() {
				return drivers.ErrNotPulsed
			}
			g.holding.Store(closed)
			return nil
		}
		g.lanes = control.New(control.Options{
			Gate:    gatetest.Must(config.ParseGate("gate.toml", []byte(gateFile))),
			Cameras: map[string]drivers.Camera{"in": in, "out": out}, Boards: map[string]drivers.Board{"board": board},
			Journal: g.Journal, Clock: g.Clock, Policy: func() *policy.Policy { return lot }, Cloud: g,
			Pictures: evidence.New(t.TempDir(), 1<<20, func(error) {}),
			Alarms:   g.Alarms, Metrics: control.NewMetrics(), Log: g.Log, Landed: &g.Landed, Shown: &g.Shown,
		})
		var running sync.WaitGroup
		t.Cleanup(running.Wait)
		running.Go(func() { g.lanes.Run(t.Context()) })
		g.cameras, g.board = [2]drivers.CameraEvents{<-in, <-out}, <-board.Events
		test(t, g)
	})
}

func (g *gate) read(side int, text string) {
	g.cameras[side].Read(drivers.Read{Text: text, Confidence: 1})
}

func (g *gate) expect(side int, v verdict.Verdict, arm lane.Arm, pulses int32) {
	g.t.Helper()
	synctest.Wait()
	if car, got := g.lanes.Lanes()[side].Car, g.pulses[side].Load(); car.Verdict != v || car.Arm != arm || got != pulses {
		g.t.Fatalf("%q with the arm %q after %d pulses; want %q, %q, %d", car.Verdict, car.Arm, got, v, arm, pulses)
	}
}

func TestTheFactIsCommittedBeforeThePulse(t *testing.T) {
	run(t, func(t *testing.T, g *gate) {
		g.Spoil(func() error { time.Sleep(time.Second); return nil })
		g.Journal.Keep(g.car.Paid(time.Now(), 1000))
		for side, test := range []struct {
			text string
			want verdict.Verdict
		}{entry: {"b-2", verdict.Admitted}, exit: {"a 1", verdict.Paid}} {
			g.read(side, test.text)
			time.Sleep(time.Second - 1)
			if g.pulses[side].Load() != 0 {
				t.Fatal("the arm moved before the commit ended")
			}
			time.Sleep(time.Nanosecond)
			g.expect(side, test.want, lane.Lifted, 1)
		}
	})
}

func TestWithABadDiskCarsLeaveButDoNotEnter(t *testing.T) {
	for name, trouble := range map[string]func() error{
		"full":    func() error { return syscall.ENOSPC },
		"stalled": func() error { time.Sleep(time.Minute); return syscall.EIO },
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(t *testing.T, g *gate) {
				g.Spoil(trouble)
				g.read(entry, "B2")
				g.read(exit, "A1")
				time.Sleep(journal.Patience)
				g.expect(entry, verdict.Unrecorded, lane.Down, 0)
				gatetest.Must(g.lanes.TakeCash(t.Context(), g.car.ID, 1000))
				g.expect(exit, verdict.Paid, lane.Lifted, 1)
				g.ExpectAlarms(t, alarm.Store)

				g.Spoil(nil)
				time.Sleep(2 * time.Minute)
				if s := gatetest.Must(g.Store.Stay(g.car.ID)); s.Paid != 1000 || s.Exit == nil {
					t.Errorf("the stay is stored as %+v", s)
				}
				g.read(entry, "B2")
				g.expect(entry, verdict.Admitted, lane.Lifted, 1)
			})
		})
	}
}

func TestCashIsTakenOnce(t *testing.T) {
	run(t, func(t *testing.T, g *gate) {
		if _, err := g.lanes.TakeCash(t.Context(), g.car.ID, 500); !errors.Is(err, control.ErrNotDue) || !strings.Contains(err.Error(), "10.00 CNY") {
			t.Errorf("an old fee gave %v", err)
		}
		var taps sync.WaitGroup
		for range 5 {
			taps.Go(func() { _, _ = g.lanes.TakeCash(t.Context(), g.car.ID, 1000) })
		}
		taps.Wait()
		if s := g.Journal.Latest("A1"); s.Paid != 1000 || !s.LeaveBy.Equal(time.Now().Add(15*time.Minute)) || g.urgent.Load() != 1 {
			t.Errorf("the stay is %+v, and %d facts were hastened", s, g.urgent.Load())
		}
		g.expect(exit, "", lane.Down, 0)
	})
}

func TestAFailedPulseIsNeverRetried(t *testing.T) {
	for arm, failure := range map[lane.Arm]func(context.Context) error{
		lane.Failed: func(context.Context) error { return drivers.ErrNotPulsed },
		lane.Unsure: func(hung context.Context) error { <-hung.Done(); return hung.Err() },
	} {
		run(t, func(t *testing.T, g *gate) {
			working := g.onPulse.Swap(&failure)
			g.read(entry, "B2")
			time.Sleep(time.Minute)
			g.onPulse.Store(working)
			g.board.Health(nil)
			g.expect(entry, verdict.Admitted, arm, 1)
			g.ExpectAlarms(t, alarm.Pulse)

			gatetest.Check(t, g.lanes.Open(t.Context(), "in", lane.Open{Reason: "arm is down"}))
			g.expect(entry, verdict.ByStaff, lane.Lifted, 2)
			g.ExpectAlarms(t)
		})
	}
}

func TestAnOfflineExitReleasesOnTime(t *testing.T) {
	run(t, func(_ *testing.T, g *gate) {
		g.offline.Store(true)
		g.board.Input(0, true)
		g.read(exit, "A1")
		time.Sleep(20*time.Second - 1)
		g.expect(exit, verdict.Unpaid, lane.Down, 0)
		time.Sleep(time.Second)
		g.expect(exit, verdict.Released, lane.Lifted, 1)
	})
}

func TestWhatIsNotSurelyAPlateAdmitsNobody(t *testing.T) {
	run(t, func(_ *testing.T, g *gate) {
		for _, read := range []drivers.Read{{Text: "B2", Confidence: 0.49}, {Text: "NONE", NoPlate: true, Confidence: 1}, {Text: "??", Confidence: 1}} {
			g.cameras[entry].Read(read)
			g.expect(entry, verdict.Unread, lane.Down, 0)
		}
	})
}

func TestDevicesThatComeAndGoMoveNoArm(t *testing.T) {
	run(t, func(t *testing.T, g *gate) {
		g.Journal.Keep(g.car.Paid(time.Now(), 1000))
		g.board.Input(0, true)
		g.board.Health(errors.New("unplugged"))
		g.cameras[exit].Health(errors.New("unplugged"))
		synctest.Wait()
		g.ExpectAlarms(t, alarm.Board, alarm.Camera)
		if loop := g.lanes.Lanes()[exit].Arming; loop != lane.NoLoop {
			t.Errorf("the loop of a board that is away is %q", loop)
		}
		g.board.Health(nil)
		g.board.Input(0, true)
		g.cameras[exit].Health(nil)
		time.Sleep(time.Minute)
		g.ExpectAlarms(t)
		g.expect(exit, "unread", lane.Down, 0)
	})
}

func TestAHungLaneShowsAsStale(t *testing.T) {
	run(t, func(t *testing.T, g *gate) {
		g.onPulse.Store(new(func(ignored context.Context) error { time.Sleep(time.Minute); return ignored.Err() }))
		g.read(entry, "B2")
		time.Sleep(30 * time.Second)
		hung := g.lanes.Stalest()
		time.Sleep(time.Minute)
		if idle := g.lanes.Stalest(); hung != 30*time.Second || idle > time.Second {
			t.Errorf("stale for %v when hung, and %v when idle", hung, idle)
		}
	})
}
