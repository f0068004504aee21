package test

import (
	"net/http"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestCarWithNoEntryPaysTheFlatFeeByPhone(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline + "\nwhen_no_entry = \"flat_fee\"\nflat_fee = \"30.00\""})
	g := s.startGate("north")
	must(t, same("the fee", g.drive("out", "AB123", "unpaid").Due, 3000))
	g.wantPulses(0, 0)
	s.pay("AB123")
	g.awaitCar("out", "AB123", "paid")
	g.wantPulses(0, 1)
	s.awaitAgreement([]visit{{Plate: "AB123", Exit: "paid", Paid: 3000}}, g)
	awaitPassages(t, s, passage{"AB123", "not_seen", "assumed"})
}

func TestCarWithNoEntryIsReleased(t *testing.T) {
	t.Parallel()
	for name, keys := range map[string]string{
		"by rule":               `when_no_entry = "release"`,
		"out of hours":          `attended = []`,
		"when staff never come": `staff_wait = "1s"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := startLoneGate(t, rig.Lot{Keys: keys})
			g.drive("out", "AB123", "let_go")
			g.wantPulses(0, 1)
			awaitVisits(t, g, visit{Plate: "AB123", Exit: "no_entry", NoEntry: true})
		})
	}
}

func TestCarWithNoPlateEntersAndLeavesByItsCode(t *testing.T) {
	t.Parallel()
	g := newLoopGate(t)
	g.wire("in", input("code_button", codeLine))
	g.start()
	g.pressButton(codeLine)
	g.wantPulses(0, 0)

	g.cover("in", true, false)
	g.pressButton(codeLine)
	code, digits := g.awaitCode("in", "admitted")
	g.awaitPage("/display/in", "Code "+digits, "Drive on")
	g.pressButton(codeLine)
	g.pass("in")
	g.wantPulses(1, 0)

	g.cover("out", true, false)
	g.identify("out", digits).want(http.StatusNoContent)
	g.awaitCar("out", code, "unpaid")
	g.takeCash(code, fee).want(http.StatusOK)
	g.awaitCar("out", code, "paid")
	g.pass("out")
	awaitPassages(t, g, passage{code, "passed", "passed"})
	g.wantPulses(1, 1)
}

func TestFullLotAdmitsAgainOnStaffsCount(t *testing.T) {
	t.Parallel()
	g := newLoopGate(t, "capacity = 2")
	g.start()
	g.park("AB123", "ZZ7741")
	must(t, contains("the display, once the last car is through", get(t, g.Client, "/display/in"), "Full"))
	g.pullUp("in", "KW5501", "full")
	g.awaitPage("/display/in", "Full", "Do not enter")
	for _, body := range []string{`{}`, `{"cars":-1}`, `{"cars":1000001}`} {
		g.post("/api/v1/count", "%s", body).want(http.StatusUnprocessableEntity)
	}
	g.wantPulses(2, 0)

	g.post("/api/v1/count", `{"cars":0}`).want(http.StatusNoContent)
	g.awaitCar("in", "KW5501", "admitted")
	g.pass("in")
	g.crash()
	status := g.status()
	must(t, same("inside, occupied and free", []int{status.Inside, status.Occupied, *status.Free}, []int{3, 1, 1}))
	// A car that was counted out still pays.
	g.pullUp("out", "AB123", "unpaid")
}

func TestStaleStayGivesUpItsSpace(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{Keys: "capacity = 1\nstale_after = \"1s\""})
	g.enter("AB123")
	eventually(t, func() error { return same("free", *g.status().Free, 1) })
	g.enter("ZZ7741")
	g.drive("out", "AB123", "unpaid")
}

func TestHelpButtonRaisesAnAlarmUntilItIsSeenTo(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t)
	g.wire("out", input("help_button", helpLine))
	g.start()
	g.pressButton(helpLine)
	must(t, contains("the alarm", g.awaitAlarms("help"), `lane "out"`))
	g.awaitPage("/display/out", "Help is called")
	g.awaitPage("/metrics", `boomgate_alarm{code="help",severity="critical",subject="out"} 1`)
	g.acknowledge("out")
	g.awaitAlarms()
	g.awaitPage("/", "Asked for help")
	g.wantPulses(0, 0)
}

func TestEmergencyPlatePassesAFullLotAndPaysNothing(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{Keys: "capacity = 1\nemergency_plates = [\"WJ*\", \"*警\"]"})
	g.enter("AB123")
	g.drive("in", "ZZ7741", "full")
	g.drive("in", "WJ0421", "emergency")
	g.drive("out", "WJ0421", "emergency")
	g.drive("out", "京A1234警", "emergency")
	g.wantPulses(2, 2)
	awaitVisits(t, g, visit{Plate: "AB123", Due: fee}, visit{Plate: "WJ0421", Exit: "emergency"}, visit{Plate: "京A1234警", Exit: "emergency", NoEntry: true})
}

func TestFireLetsCarsOutUnchargedAndNoneIn(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t, "capacity = 10")
	g.wireFire()
	g.start()
	g.enter("AB123", "ZZ7741", "KW5501")
	g.drive("out", "AB123", "unpaid")
	g.setInput(fireLine, true)
	g.awaitCar("out", "AB123", "evacuated")
	g.drive("in", "LATE99", "closed")

	g.crash()
	g.awaitAlarms("fire")
	g.drive("out", "ZZ7741", "evacuated")
	g.setInput(fireLine, false)
	g.awaitAlarms("count")
	g.awaitPage("/", "Fire alarm began", "Fire alarm ended")
	g.drive("out", "KW5501", "unpaid")
	g.post("/api/v1/count", `{"cars":1}`).want(http.StatusNoContent)
	g.awaitAlarms()
	g.wantPulses(3, 2)
	awaitVisits(t, g, visit{Plate: "AB123", Exit: "fire"}, visit{Plate: "KW5501", Due: fee}, visit{Plate: "ZZ7741", Exit: "fire"})
}
