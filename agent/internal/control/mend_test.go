package control_test

import (
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// wiredGate adds to the exit a help button on input 1, and to the gate a fire contact on input 2.
const (
	wiredGate = `fire = { io = "board", line = 2, active = "high" }
` + gatetest.GateFile + `help_button = { io = "board", line = 1 }`
	helpLine, fireLine = 1, 2
)

func refused(t *testing.T, want error) func(stay.Summary, error) {
	return func(_ stay.Summary, err error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestStaffCorrectAPlate(t *testing.T) {
	run(t, func(t *testing.T, g *gate) {
		g.Journal.Keep(gatetest.NewVisit("B2").Entered(time.Now()))
		refused(t, control.ErrRefused)(g.lanes.Correct(t.Context(), g.car.ID, "B2"))
		refused(t, control.ErrNoStay)(g.lanes.Correct(t.Context(), ids.New(), "C3"))
		g.Spoil(func() error { return syscall.ENOSPC })
		refused(t, syscall.ENOSPC)(g.lanes.Correct(t.Context(), g.car.ID, "XYZ789"))
		g.Spoil(nil)

		g.read(exit, "XYZ789")
		g.expect(exit, verdict.NoEntry, lane.Down, 0)
		gatetest.Must(g.lanes.Correct(t.Context(), g.car.ID, "XYZ789"))
		g.expect(exit, verdict.Unpaid, lane.Down, 0)
		if old := g.Journal.Latest("A1"); old != nil {
			t.Errorf("the old plate still has %+v", old)
		}
	})
}

func TestStaffUndoAMatch(t *testing.T) {
	for cameBack, want := range map[bool]stay.State{false: stay.Inside, true: stay.Left} {
		run(t, func(t *testing.T, g *gate) {
			wronged := gatetest.NewVisit("ABC123")
			g.Journal.Keep(wronged.Entered(time.Now().Add(-time.Hour)), wronged.Paid(time.Now(), 500))
			refused(t, control.ErrRefused)(g.lanes.Unmatch(t.Context(), wronged.ID))
			g.read(exit, "A8C123")
			g.expect(exit, verdict.Paid, lane.Lifted, 1)
			if time.Sleep(time.Minute); cameBack {
				g.Journal.Keep(gatetest.NewVisit("ABC123").Entered(time.Now()))
			}
			gatetest.Must(g.lanes.Unmatch(t.Context(), wronged.ID))
			refused(t, control.ErrRefused)(g.lanes.Unmatch(t.Context(), wronged.ID))
			if s, left := g.Journal.Listed(wronged.ID), g.Journal.Latest("A8C123"); s.State() != want || s.Paid != 500 || !left.LacksEntry() {
				t.Errorf("the stay is %+v, and the car that left has %+v", s, left)
			}
			g.expect(exit, "", lane.Down, 1)
		})
	}
}

func TestStaffReviewAMissedExit(t *testing.T) {
	runWith(t, gatetest.GateFile, `review_over = "9.99"`, func(t *testing.T, g *gate) {
		refused(t, control.ErrRefused)(g.lanes.Review(t.Context(), g.car.ID, 0))
		g.read(entry, "A1")
		g.expect(entry, verdict.Admitted, lane.Lifted, 1)
		refused(t, control.ErrInvalid)(g.lanes.Review(t.Context(), g.car.ID, 1001))
		refused(t, control.ErrInvalid)(g.lanes.Review(t.Context(), g.car.ID, -1))
		gatetest.Must(g.lanes.Review(t.Context(), g.car.ID, 600))
		refused(t, control.ErrRefused)(g.lanes.Review(t.Context(), g.car.ID, 600))
		if due := g.Journal.Listed(g.car.ID).Due(time.Now()); due != 600 {
			t.Errorf("it owes %d", due)
		}
	})
}

func TestStaffsCountFillsAndFreesTheLot(t *testing.T) {
	runWith(t, gatetest.GateFile, "capacity = 3", func(t *testing.T, g *gate) {
		if err := g.lanes.Count(t.Context(), -1); !errors.Is(err, control.ErrInvalid) {
			t.Errorf("a negative count gave %v", err)
		}
		gatetest.Check(t, g.lanes.Count(t.Context(), 7))
		g.read(entry, "B2")
		g.expect(entry, verdict.Full, lane.Down, 0)
		gatetest.Check(t, g.lanes.Count(t.Context(), 0))
		g.read(entry, "B2")
		g.expect(entry, verdict.Admitted, lane.Lifted, 1)
		time.Sleep(time.Minute)
		if shown := gatetest.Must(g.lanes.Prompt("in")); shown.Advice != "Spaces: 2" {
			t.Errorf("the entry says %+v", shown)
		}
	})
}

func TestAFireOutlastsItsBoardAndEndsInACount(t *testing.T) {
	runWith(t, wiredGate, "capacity = 9", func(t *testing.T, g *gate) {
		g.board.Input(fireLine, false)
		g.read(exit, "A1")
		g.expect(exit, verdict.Unpaid, lane.Down, 0)
		g.ExpectAlarms(t)

		g.board.Input(fireLine, true)
		g.expect(exit, verdict.Evacuated, lane.Lifted, 1)
		g.board.Health(errors.New("burnt"))
		g.read(entry, "B2")
		g.expect(entry, verdict.Closed, lane.Down, 0)
		if s := g.Journal.Listed(g.car.ID); s.Exit.Reason != fact.ReasonFire || s.Due(time.Now()) != 0 || !g.Store.Tally().Fire.Active {
			t.Errorf("the exit is %+v, and the fire %+v", s.Exit, g.Store.Tally().Fire)
		}
		g.board.Health(nil)
		g.ExpectAlarms(t, alarm.Fire)

		g.board.Input(fireLine, false)
		time.Sleep(time.Second)
		g.ExpectAlarms(t, alarm.Count)
		gatetest.Check(t, g.lanes.Count(t.Context(), 0))
		synctest.Wait()
		g.ExpectAlarms(t)
	})
}

func TestHelpTakesAPressAndNotAHeldButton(t *testing.T) {
	runWith(t, wiredGate, "", func(t *testing.T, g *gate) {
		g.board.Input(helpLine, true)
		synctest.Wait()
		g.ExpectAlarms(t)
		g.board.Input(helpLine, false)
		g.board.Input(helpLine, true)
		synctest.Wait()
		g.ExpectAlarms(t, alarm.Help)
		gatetest.Check(t, g.lanes.Command(t.Context(), "out", lane.Acknowledge{}))
		g.ExpectAlarms(t)
		g.expect(exit, "", lane.Down, 0)
	})
}

const jpegStart = "\xff\xd8\xff"

func (g *gate) expectPicture(of plate.Plate, side evidence.Side, want string) {
	g.t.Helper()
	synctest.Wait()
	var got []byte
	if picture, err := g.lanes.Pictures.Open(g.Journal.Latest(of).ID, side); err == nil {
		got = gatetest.Must(io.ReadAll(picture))
		picture.Close()
	}
	if strings.TrimPrefix(string(got), jpegStart) != want {
		g.t.Errorf("the picture of %s is %q, want %q", of, got, want)
	}
}

func TestAPictureIsFiledUnderItsOwnCarsStay(t *testing.T) {
	run(t, func(t *testing.T, g *gate) {
		g.cameras[entry].Read(drivers.Read{Text: "B2", Confidence: 1, Track: "b"})
		g.cameras[entry].Picture("b", []byte(jpegStart+"late"))
		g.cameras[entry].Read(drivers.Read{Text: "C3", Confidence: 1, Track: "c", Picture: []byte(jpegStart + "prompt")})
		g.cameras[entry].Picture("b", []byte(jpegStart+"too late"))
		g.expectPicture("B2", evidence.Entry, "late")
		g.expectPicture("C3", evidence.Entry, "prompt")

		g.board.Input(0, true)
		g.cameras[exit].Read(drivers.Read{Text: "A1", Confidence: 1, Picture: []byte(jpegStart + "waiting")})
		g.cameras[exit].Read(drivers.Read{Text: "B2", Confidence: 1, Picture: []byte(jpegStart + "behind")})
		g.expectPicture("A1", evidence.Exit, "")
		if shown := g.lanes.CarPicture("out", g.lanes.Lanes()[exit].Car.Serial); string(shown) != jpegStart+"waiting" {
			t.Errorf("the booth is shown %q", shown)
		}
		gatetest.Must(g.lanes.TakeCash(t.Context(), g.car.ID, 1000))
		g.expectPicture("A1", evidence.Exit, "waiting")
	})
}
