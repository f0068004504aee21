package lane_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

// withUnpaidCar has A1 waiting at an exit and owing 5.00, a minute short of its second hour.
func withUnpaidCar(t *testing.T, first ...lane.Input) (*yard, gatetest.Visit) {
	t.Helper()
	y := newYard(t, config.Exit)
	for _, input := range first {
		y.expect(input, "")
	}
	visit := y.parked("A1", 59*time.Minute)
	y.expect(read("A1"), "waiting:500")
	return y, visit
}

func TestAPaidCarLeavesOnce(t *testing.T) {
	y := newYard(t, config.Exit)
	visit := y.parked("A1", 3*time.Hour)
	y.pay(visit, 500) // Less than this gate would ask: the flag is honoured all the same.
	y.expect(look, "")
	y.expect(read("A1"), "exited:paid pulse")
	y.expect(read("A1"), "")
	y.expect(look, "")
	if exit := y.stay(visit.ID).Exit; exit.Charged != 500 || exit.Unseen {
		t.Errorf("the exit is %+v", exit)
	}
}

func TestARetimedEntryDoesNotMakeALaneForgetItsWaitingCar(t *testing.T) {
	for moved, want := range map[bool]string{true: "exited:paid pulse", false: ""} {
		y := newYard(t, config.Exit)
		y.expect(read("A1"), "")
		y.pass(time.Minute)
		// News of an entry comes from another gate. Unless it was moved here, the car has driven round and come in again.
		visit, at := gatetest.NewVisit("A1"), y.world.Now.Add(-time.Second)
		if moved {
			y.land(visit.Entered(at.Add(-time.Hour)))
			y.land(visit.Fact(at, fact.Retimed{Entry: fact.Move{From: at.Add(-time.Hour), To: at}}))
		} else {
			y.land(visit.Entered(at))
		}
		y.pay(visit, 500)
		y.expect(look, want)
	}
}

func TestAnOverstayOwesTheDifference(t *testing.T) {
	y := newYard(t, config.Exit)
	y.pay(y.parked("A1", 50*time.Minute), 500)
	y.pass(15*time.Minute + time.Second)
	y.expect(read("A1"), "waiting:500")
}

func TestTheArmOpensByItselfWhenTheFlagLands(t *testing.T) {
	y, visit := withUnpaidCar(t)
	y.expect(read("A1"), "")
	y.expect(lane.Read{}, "")
	y.expect(look, "")
	y.expectCar("A1", verdict.Unpaid, 500)
	y.pay(visit, 500)
	y.expect(look, "exited:paid pulse")
	y.expect(look, "")
	y.expect(read("A1"), "")
}

func TestTheFeeIsFrozenForTenMinutes(t *testing.T) {
	y, _ := withUnpaidCar(t, loopOn)
	y.pass(stay.Freeze - time.Second)
	y.expect(look, "")
	y.expectCar("A1", verdict.Unpaid, 500)
	y.pass(time.Second)
	y.expect(look, "waiting:1000")
}

func TestAFlagOpensNothingForACarThatIsNoLongerThere(t *testing.T) {
	for name, leave := range map[string]func(*yard){
		"another car was read":            func(y *yard) { y.expect(read("B2"), "") },
		"it was not seen for ten minutes": func(y *yard) { y.pass(10 * time.Minute); y.expect(look, "") },
		"it backed off the loop":          func(y *yard) { y.play("A+ A- 1s A+ => backed_out") },
		"the agent restarted":             func(y *yard) { y.restart(); y.expect(loopOn, "") },
	} {
		t.Run(name, func(t *testing.T) {
			y, visit := withUnpaidCar(t)
			leave(y)
			y.pay(visit, 500)
			y.expect(look, "")
			y.expect(read("A1"), "exited:paid pulse")
		})
	}
}

func TestBackingOutEndsTheFreeze(t *testing.T) {
	y, _ := withUnpaidCar(t, loopOn)
	y.play("A- 800ms => backed_out")
	y.pass(2 * time.Minute)
	y.expect(read("A1"), "waiting:1000")
}

func TestAFlagWaitsForTheCarToReachTheLoop(t *testing.T) {
	y, visit := withUnpaidCar(t, loopOff)
	y.pay(visit, 500)
	y.expect(look, "")
	y.expect(loopOn, "exited:paid pulse")
}

func TestABoardThatGoesAwayIsNoBackOut(t *testing.T) {
	y, visit := withUnpaidCar(t, loopOn)
	y.expect(lane.Arming(lane.NoLoop), "")
	y.expect(loopOn, "")
	y.pay(visit, 500)
	y.expect(look, "exited:paid pulse")
}

func TestAPaidCarBehindDoesNotOpenForTheOneAhead(t *testing.T) {
	for name, test := range map[string]struct {
		moveUp time.Duration
		want   string
	}{"it moves up": {5 * time.Second, "exited:paid pulse"}, "it is long gone": {15 * time.Second, ""}} {
		t.Run(name, func(t *testing.T) {
			y, _ := withUnpaidCar(t, loopOn)
			y.pay(y.parked("B2", time.Hour), 500)
			y.expect(read("B2"), "")
			y.expectCar("A1", verdict.Unpaid, 500)
			y.play("A- 800ms => backed_out")
			y.pass(test.moveUp)
			y.expect(loopOn, test.want)
		})
	}
}

func TestAPaidCarBehindDoesNotOpenForAnUnpricedOne(t *testing.T) {
	y := newYard(t, config.Exit)
	y.land(gatetest.NewVisit("A1").Fact(y.world.Now, fact.Entered{Lane: "in", Tariff: "not-here"}))
	y.pay(y.parked("B2", time.Hour), 500)
	y.expect(loopOn, "")
	y.expect(read("A1"), "")
	y.expect(read("B2"), "")
	y.expectCar("A1", verdict.Unpriced, 0)
}

func TestTheCarAheadLeavingTheLoopIsNoBackOut(t *testing.T) {
	for name, then := range map[string]func(*yard, gatetest.Visit){
		"it pays":      func(y *yard, second gatetest.Visit) { y.pay(second, 500); y.expect(look, "exited:paid pulse") },
		"it backs out": func(y *yard, _ gatetest.Visit) { y.play("A- 800ms => backed_out") },
	} {
		t.Run(name, func(t *testing.T) {
			y, first := withUnpaidCar(t, loopOn)
			y.pay(first, 500)
			y.expect(look, "exited:paid pulse")
			second := y.parked("B2", time.Hour)
			y.expect(read("B2"), "waiting:500")
			y.play("A- 1s")
			y.expect(loopOn, "")
			then(y, second)
		})
	}
}

func TestACarWithNoEntryLeavesWhenItsEntryArrives(t *testing.T) {
	for name, ago := range map[string]time.Duration{"from a slow link": time.Hour, "from a gate whose clock is fast": -time.Hour} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, config.Exit)
			y.expect(read("A1"), "")
			y.expectCar("A1", verdict.NoEntry, 0)
			y.pass(time.Minute)
			y.pay(y.parked("A1", ago), 500)
			y.expect(look, "exited:paid pulse")
		})
	}
}

func TestACarThatPassedAnotherLaneIsNoLongerHere(t *testing.T) {
	for name, test := range map[string]struct {
		inside bool
		passes func(gatetest.Visit, time.Time) fact.Fact
	}{
		"unpaid, it left":           {true, gatetest.Visit.Exited},
		"with no entry, it left":    {false, gatetest.Visit.Exited},
		"with no entry, it entered": {false, gatetest.Visit.Entered},
	} {
		t.Run(name, func(t *testing.T) {
			y, visit := newYard(t, config.Exit), gatetest.NewVisit("A1")
			if test.inside {
				visit = y.parked("A1", time.Hour)
			}
			y.do(read("A1"))
			y.pass(time.Minute)
			y.land(test.passes(visit, y.world.Now))
			y.world.Offline, y.world.OfflineFor = true, time.Hour
			y.expect(look, "")
			y.expectCar("", "", 0)
		})
	}
}

func TestASecondChanceAtTheExit(t *testing.T) {
	for name, test := range map[string]struct {
		unseen    bool
		meanwhile func(*yard)
		want      string
	}{
		"after a restart":                 {false, (*yard).restart, "opened:read_again pulse"},
		"until leave_by":                  {false, func(y *yard) { y.pass(15 * time.Minute) }, "opened:read_again pulse"},
		"not after leave_by":              {false, func(y *yard) { y.pass(16 * time.Minute) }, ""},
		"not on another lane":             {false, func(y *yard) { y.restart(); y.ID = "two" }, ""},
		"anywhere if nobody saw it leave": {true, func(y *yard) { y.restart(); y.ID = "two" }, "opened:read_again pulse"},
	} {
		t.Run(name, func(t *testing.T) {
			y, visit := withUnpaidCar(t)
			y.pay(visit, 500)
			y.expect(map[bool]lane.Input{true: look, false: read("A1")}[test.unseen], "exited:paid pulse")
			test.meanwhile(y)
			y.expect(look, "")
			y.expect(read("A1"), test.want)
			y.expectStays(stay.Left)
		})
	}
}

func TestANewStayIsNoRepeat(t *testing.T) {
	y, visit := withUnpaidCar(t)
	y.pay(visit, 500)
	y.expect(look, "exited:paid pulse")
	y.pass(2 * time.Second)
	y.parked("A1", time.Second)
	y.expect(read("A1"), "waiting:500")
}

func TestOffline(t *testing.T) {
	for name, test := range map[string]struct {
		keys    string
		offline bool
		want    string
	}{
		"released by default":      {"", true, "exited:offline pulse"},
		"released at the limit":    {`release_up_to = "5.00"`, true, "exited:offline pulse"},
		"held over the limit":      {`release_up_to = "4.99"`, true, ""},
		"held by the lot file":     {`when_offline = "hold"`, true, ""},
		"held for longer":          {`release_after = "21s"`, true, ""},
		"held online, or if alone": {"", false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			y, _ := withUnpaidCar(t)
			y.useLotKeys(test.keys)
			y.pass(time.Minute)
			y.world.Offline = test.offline
			y.pass(19 * time.Second)
			y.expect(look, "")
			y.pass(time.Second)
			y.expect(look, test.want)
		})
	}
}

func TestAReleaseIsADebtThatALatePaymentSettles(t *testing.T) {
	y := newYard(t, config.Exit)
	y.world.Offline, y.world.OfflineFor = true, time.Hour
	visit := y.parked("A1", 90*time.Minute)
	y.expect(read("A1"), "waiting:1000")
	y.pass(20 * time.Second)
	y.expect(look, "exited:offline pulse")
	y.pass(24 * time.Hour)
	for _, want := range []money.Amount{1000, 0} {
		if due := y.stay(visit.ID).Due(y.world.Now); due != want {
			t.Errorf("owes %d, want %d", due, want)
		}
		y.pay(visit, 1000)
	}
}

func TestACarWithNoEntryIsReleasedOffline(t *testing.T) {
	y := newYard(t, config.Exit)
	y.world.Offline = true
	y.expect(read("A1"), "")
	y.pass(20 * time.Second)
	y.expect(look, "exited:offline pulse")
	y.expectStays(stay.NoEntry)
}

func TestStaffOpeningSettlesTheStay(t *testing.T) {
	y, _ := withUnpaidCar(t)
	open := lane.Open{Reason: "showed a receipt", Turn: new(y.Turn)}
	draft := y.expect(open, "exited:staff pulse").Record[0]
	if want := (fact.Exited{Lane: "one", Reason: fact.ReasonStaff, Waived: 500}); draft.Body != want || draft.Personal.Note != open.Reason {
		t.Errorf("recorded %+v", draft)
	}
	y.expect(open, "stale")
	y.expect(read("A1"), "")
}

func TestACommandForAnEarlierTurnIsRefused(t *testing.T) {
	for name, meanwhile := range map[string]func(*yard, gatetest.Visit){
		"another car came": func(y *yard, _ gatetest.Visit) { y.do(read("B2")) },
		"it paid and left": func(y *yard, v gatetest.Visit) { y.pay(v, 500); y.do(look) },
		"it backed out":    func(y *yard, _ gatetest.Visit) { y.play("A+ A- 1s => backed_out") },
		"it was forgotten": func(y *yard, _ gatetest.Visit) { y.pass(10 * time.Minute); y.do(look) },
	} {
		t.Run(name, func(t *testing.T) {
			y, visit := withUnpaidCar(t)
			seen := y.Turn
			meanwhile(y, visit)
			y.expect(lane.Open{Reason: "late", Turn: &seen}, "stale")
		})
	}
}

func TestATrialThatCannotBeRecordedMovesNothing(t *testing.T) {
	y := newYard(t, config.Exit)
	y.play("parked:AB123 read:AB123 => waiting:1000")
	y.diskFull = true
	if y.do(lane.Open{Reason: "wiring", Test: true}).Pulse {
		t.Error("the arm was pulsed with no record")
	}
	y.play("shows = AB123 unpaid")
}
