package test

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestGateWorksWithNoNetwork(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{Keys: releaseOffline})
	g.enter("AB123", "CD456")
	g.crash()
	must(t, same("cars inside", g.status().Inside, 2))
	g.awaitAlarms()

	// With no cloud nobody can have paid unseen, so the lot's offline release does not apply.
	g.drive("out", "AB123", "unpaid")
	outlastRelease(t)
	g.wantPulses(2, 0)

	g.takeCash("AB123", fee-1).wantProblem(http.StatusConflict, "5.00")
	g.takeCash("AB123", fee).want(http.StatusOK)
	g.takeCash("AB123", fee).wantProblem(http.StatusConflict, "owes nothing")
	g.awaitCar("out", "AB123", "paid")

	g.drive("out", "CD456", "unpaid")
	g.openExit(" ").wantProblem(http.StatusUnprocessableEntity, "reason")
	g.wantPulses(2, 1)
	g.openExit("Ambulance").want(http.StatusNoContent)
	g.wantPulses(2, 2)
	awaitVisits(t, g, visit{Plate: "AB123", Exit: "paid", Paid: fee}, visit{Plate: "CD456", Exit: "staff"})
}

func TestRepeatedReadsGiveOnePulse(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	const burst = "AB123\r\nAB123\nab-123\rAB 123\r\nAB123\r\n"

	_, err := g.In.Write([]byte(burst))
	must(t, err)
	g.enter("NEXT1")
	g.takeCash("AB123", fee).want(http.StatusOK)
	_, err = g.Out.Write([]byte(burst))
	must(t, err)
	g.drive("out", "NEXT1", "unpaid")

	g.wantPulses(2, 1)
	awaitVisits(t, g, visit{Plate: "AB123", Exit: "paid", Paid: fee}, visit{Plate: "NEXT1", Due: fee})
}

func TestCarThatBackedOffTheLoopGetsNoOpening(t *testing.T) {
	t.Parallel()
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}, ExitLoop: true})
	g.start()
	setLoop := func(state string) {
		g.Board.SetInput(rig.ExitLoop, state == "occupied")
		eventually(t, func() error { return same("the loop", g.lane("out").ArmingLoop, state) })
	}
	g.enter("AB123")
	setLoop("occupied")
	g.drive("out", "AB123", "unpaid")
	setLoop("clear")
	g.takeCash("AB123", fee).want(http.StatusOK)
	g.wantPulses(1, 0)
	awaitVisits(t, g, visit{Plate: "AB123", Paid: fee})

	setLoop("occupied")
	g.drive("out", "AB123", "paid")
	g.wantPulses(1, 1)
}

type pluggable interface {
	Plug() error
	Unplug() error
}

func TestMissingDeviceRaisesAnAlarmUntilItIsBack(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		alarm, port string
		device      func(*gate) pluggable
	}{
		{"camera", "camera-in", func(g *gate) pluggable { return g.In }},
		{"board", "board", func(g *gate) pluggable { return g.Board }},
	} {
		t.Run(c.alarm, func(t *testing.T) {
			t.Parallel()
			g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}})
			device := c.device(g)
			comeBack := func(plate string) {
				must(t, contains("the alarm", g.awaitAlarms(c.alarm), filepath.Join(g.Dir, c.port)))
				// A restart would not mend it, so the gate counts as healthy.
				get(t, g.Client, "/healthz")
				must(t, device.Plug())
				g.awaitAlarms()
				g.enter(plate)
			}

			must(t, device.Unplug())
			g.start()
			comeBack("FIRST1")
			must(t, device.Unplug())
			comeBack("SECOND2")
			g.wantPulses(2, 0)
		})
	}
}

func TestPulseLostToAnUnpluggedBoardIsNotSentLater(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	must(t, g.Board.Unplug())
	g.awaitAlarms("board")
	must(t, same("the arm", g.drive("in", "AB123", "admitted").Arm, "failed"))
	must(t, g.Board.Plug())
	g.awaitAlarms("pulse")
	g.wantPulses(0, 0)

	g.drive("in", "AB123", "read_again")
	g.wantPulses(1, 0)
	g.awaitAlarms()
	awaitVisits(t, g, visit{Plate: "AB123", Due: fee})
}

func TestGBKCameraAndUTF8CameraAgreeOnAPlate(t *testing.T) {
	t.Parallel()
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}})
	editFile(t, g.GateFile, `port = "camera-in"`,
		`port = "camera-in", charset = "gbk", start = "STX", terminator = "ETX", template = "{plate},{confidence}", no_plate = ["无车牌"]`)
	g.start()

	// Noise, and then 京A12345 split in the middle of its first character.
	for _, part := range []string{"\xff\x00\x02\xbe", "\xa9A12345,97\x03"} {
		_, err := g.In.Write([]byte(part))
		must(t, err)
	}
	g.awaitCar("in", "京A12345", "admitted")
	_, err := g.In.Write([]byte("\x02\xce\xde\xb3\xb5\xc5\xc6,0\x03"))
	must(t, err)
	g.awaitCar("in", "", "unread")

	must(t, g.Out.Send("京A·12345"))
	g.awaitCar("out", "京A12345", "unpaid")
	g.wantPulses(1, 0)
}
