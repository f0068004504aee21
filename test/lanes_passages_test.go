package test

import (
	"net/http"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestLoopsProveAPassageAndNoticeATailgater(t *testing.T) {
	t.Parallel()
	s, g := startLoopSite(t)
	g.pullUp("in", "AB123", "admitted")
	awaitPassages(t, s, passage{"AB123", "unconfirmed", ""})
	g.pass("in")
	g.park("ZZ7741")
	g.pullUp("out", "AB123", "unpaid")
	s.pay("AB123")
	g.awaitCar("out", "AB123", "paid")
	g.pass("out")
	awaitPassages(t, s, passage{"AB123", "passed", "passed"}, passage{"ZZ7741", "passed", ""})
	g.awaitAlarms()

	g.pullUp("out", "ZZ7741", "unpaid")
	g.pass("out")
	must(t, contains("the alarm", g.awaitAlarms("tailgate"), `lane "out"`))
	g.awaitPage("/", "Went through unasked")
	g.acknowledge("out")
	g.awaitAlarms()
	g.wantPulses(2, 1)
	s.awaitAgreement([]visit{{Plate: "AB123", Exit: "paid", Paid: fee}, {Plate: "ZZ7741", Due: fee}}, g)
}

func TestCarsThatBackOutAreWhereTheyWere(t *testing.T) {
	t.Parallel()
	s, g := startLoopSite(t)
	g.park("AB123")
	s.pay("AB123")
	g.pullUp("out", "AB123", "paid")
	g.pullUp("in", "ZZ7741", "admitted")
	g.cover("in", false, false)
	g.cover("out", false, false)
	s.awaitAgreement([]visit{{Plate: "AB123", Paid: fee}}, g)
	must(t, same("cars inside", g.status().Inside, 1))

	g.pullUp("out", "AB123", "paid")
	g.pass("out")
	awaitPassages(t, s, passage{"AB123", "passed", "passed"})
	s.awaitAgreement([]visit{{Plate: "AB123", Exit: "paid", Paid: fee}}, g)
	g.wantPulses(2, 2)
}

func TestQueuedCarGetsItsPulseOnceTheFirstHasPassed(t *testing.T) {
	t.Parallel()
	g := newLoopGate(t)
	g.start()
	g.pullUp("in", "AB123", "admitted")
	g.cover("in", true, true)
	g.cover("in", false, true)
	g.cover("in", true, true)
	must(t, same("the second car's arm", g.drive("in", "ZZ7741", "admitted").Arm, "next"))
	g.wantPulses(1, 0)
	g.cover("in", true, false)
	eventually(t, func() error { return same("the second car's arm", g.lane("in").Car.Arm, "lifted") })
	g.pass("in")
	awaitPassages(t, g, passage{"AB123", "passed", ""}, passage{"ZZ7741", "passed", ""})
	g.wantPulses(2, 0)
	g.awaitAlarms()
}

func TestUnpaidCarDoesNotLeaveOnThePaidOneBehindIt(t *testing.T) {
	t.Parallel()
	g := newLoopGate(t)
	g.start()
	g.park("AB123", "ZZ7741")
	g.takeCash("ZZ7741", fee).want(http.StatusOK)
	g.pullUp("out", "AB123", "unpaid")
	g.read("out", "ZZ7741")
	eventually(t, func() error { return same("the car behind", g.lane("out").Behind, "ZZ7741") })
	g.wantPulses(2, 0)

	g.cover("out", false, false)
	g.cover("out", true, false)
	g.awaitCar("out", "ZZ7741", "paid")
	g.pass("out")
	awaitPassages(t, g, passage{"AB123", "passed", ""}, passage{"ZZ7741", "passed", "passed"})
	g.wantPulses(2, 1)
}

func TestCrashInMidPassageMovesNoArmAndLeavesItUnconfirmed(t *testing.T) {
	t.Parallel()
	s, g := startLoopSite(t)
	g.pullUp("in", "AB123", "admitted")
	g.cover("in", true, true)
	g.crash()
	g.pass("in")
	g.wantPulses(1, 0)
	g.park("ZZ7741")
	awaitPassages(t, s, passage{"AB123", "unconfirmed", ""}, passage{"ZZ7741", "passed", ""})
	s.awaitAgreement([]visit{{Plate: "AB123", Due: fee}, {Plate: "ZZ7741", Due: fee}}, g)
	g.awaitAlarms()
}

func TestSharedLaneServesOneDirectionAtATime(t *testing.T) {
	t.Parallel()
	g := newLoopGate(t)
	g.wire("out", `shares_with = "in"`)
	editFile(t, g.GateFile, input("open", rig.ExitRelay), input("open", rig.EntryRelay))
	editFile(t, g.GateFile, input("safety_loop", rig.ExitSafety), input("safety_loop", rig.EntrySafety))
	g.start()

	// An entering car drives over the exit's loop too, and the exit's camera reads its back.
	g.pullUp("in", "AB123", "admitted")
	g.cover("in", true, true)
	g.cover("in", false, true)
	g.setInput(rig.ExitLoop, true)
	g.read("out", "AB123")
	g.awaitPage("/metrics", `boomgate_reads_total{lane="out",readable="true"} 1`)
	g.cover("in", false, false)
	g.setInput(rig.ExitLoop, false)
	awaitPassages(t, g, passage{"AB123", "passed", ""})
	must(t, same("the car at the exit", g.lane("out").Car.car, car{}))
	g.wantPulses(1, 0)

	g.takeCash("AB123", fee).want(http.StatusOK)
	g.setInput(rig.ExitLoop, true)
	eventually(t, func() error {
		g.read("out", "AB123")
		return same("the verdict", g.lane("out").Car.Verdict, "paid")
	})
	g.setInput(rig.EntrySafety, true)
	g.setInput(rig.ExitLoop, false)
	g.cover("in", true, true)
	g.read("in", "AB123")
	g.awaitPage("/metrics", `boomgate_reads_total{lane="in",readable="true"} 2`)
	g.cover("in", true, false)
	g.cover("in", false, false)
	awaitPassages(t, g, passage{"AB123", "passed", "passed"})
	g.wantPulses(2, 0)
	g.awaitAlarms()
}

func TestLimitsShowAnArmThatDoesNotRiseOrRisesUnasked(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t)
	g.wire("in", input("arm_up", upLine), input("arm_down", downLine), `arm_travel = "500ms"`)
	g.Board.SetInput(downLine, true)
	g.start()
	moveArm := func(position string) {
		t.Helper()
		g.Board.SetInput(downLine, position == "down")
		g.Board.SetInput(upLine, position == "up")
		eventually(t, func() error { return same("the arm", g.lane("in").ArmPosition, position) })
	}
	moveArm("down")

	g.drive("in", "AB123", "admitted")
	must(t, contains("the alarm", g.awaitAlarms("arm"), "did not rise"))
	eventually(t, func() error { return same("the car's arm", g.lane("in").Car.Arm, "failed") })

	moveArm("moving")
	moveArm("up")
	g.awaitAlarms("uncommanded")
	g.awaitPage("/", "Arm up", "Arm opened, not from here")
	moveArm("moving")
	must(t, contains("the alarm", g.awaitAlarms("arm", "uncommanded"), "stuck halfway"))
	moveArm("down")
	g.awaitAlarms()
	g.wantPulses(1, 0)
}

func TestStuckLoopIsReportedAndIgnored(t *testing.T) {
	t.Parallel()
	g := newLoopGate(t)
	g.wire("in", `loop_stuck = "1s"`)
	g.Board.SetInput(rig.EntrySafety, true)
	g.start()
	must(t, contains("the alarm", g.awaitAlarms("loop"), `safety loop in lane "in"`))
	g.enter("AB123", "ZZ7741")
	awaitPassages(t, g, passage{"AB123", "assumed", ""}, passage{"ZZ7741", "assumed", ""})
	g.cover("in", false, false)
	g.awaitAlarms()
}
