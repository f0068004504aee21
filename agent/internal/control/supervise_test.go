package control_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

func TestAHeldLaneIsNeverPulsedAndIsLetGoEvenIfItsBoardWasAway(t *testing.T) {
	run(t, func(t *testing.T, g *gate) {
		gatetest.Check(t, g.lanes.Hold(t.Context(), "out", lane.Hold{Until: time.Now().Add(time.Minute), By: "Sam", Reason: "concert"}))
		g.read(exit, "A1")
		g.expect(exit, verdict.HeldOpen, lane.Lifted, 0)
		if last := gatetest.Must(g.Store.Tail(1))[0]; last.Personal.By != "Sam" || gatetest.Must(g.Store.Stay(g.car.ID)).Exit.Waived != 1000 {
			t.Errorf("the exit is %s", last.Record())
		}
		g.boardAway.Store(true)
		time.Sleep(2 * time.Minute)
		held := g.holding.Swap(true)
		g.boardAway.Store(false)
		if time.Sleep(time.Second); !held || g.holding.Load() {
			t.Errorf("held while the board was away: %v, and after: %v", held, g.holding.Load())
		}
	})
}

func TestAWholeWaiverGivesTimeToLeaveAndAnExtensionWaivesTheOverstay(t *testing.T) {
	run(t, func(t *testing.T, g *gate) {
		g.Skip(20 * time.Minute)
		gatetest.Must(g.lanes.Waive(t.Context(), g.car.ID, control.Waiver{Amount: 1000, Due: 1000, Reason: "complaint"}))
		for _, step := range []struct {
			later time.Duration
			due   int
		}{{14 * time.Minute, 0}, {2 * time.Minute, 500}} {
			g.Skip(step.later)
			if due := g.Journal.Listed(g.car.ID).Due(g.Clock.Now().Wall); int(due) != step.due {
				t.Fatalf("it owes %d, want %d", due, step.due)
			}
		}
		if s := gatetest.Must(g.lanes.Extend(t.Context(), g.car.ID, g.Clock.Now().Wall.Add(time.Hour), "flat tyre")); s.Due != 0 || s.Waived != 1500 {
			t.Errorf("the stay is %+v", s)
		}
		g.Skip(time.Hour - time.Second)
		g.read(exit, "A1")
		g.expect(exit, verdict.Free, lane.Lifted, 1)
		if exit := g.Journal.Listed(g.car.ID).Exit; exit.Charged != 0 || exit.Waived != 1500 {
			t.Errorf("the exit is %+v", exit)
		}
	})
}
