package prompt_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/prompt"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

func holder(v verdict.Verdict, standing verdict.Standing, daysLeft int) lane.Car {
	return lane.Car{Plate: "A1", Verdict: v, Arm: lane.Lifted, Pass: standing, DaysLeft: daysLeft}
}

func TestWhatADriverIsTold(t *testing.T) {
	const in, out = config.Entry, config.Exit
	for _, test := range []struct {
		direction    config.Direction
		car          lane.Car
		lot          prompt.Lot
		button, help bool
		want         string
	}{
		{direction: in, want: "idle: Welcome"},
		{direction: in, lot: prompt.Lot{Free: new(7)}, want: "idle: Welcome, Spaces: 7"},
		{direction: in, lot: prompt.Lot{Free: new(0)}, want: "idle: Full"},
		{direction: in, lot: prompt.Lot{Fire: true}, want: "stop: Fire alarm, Do not enter"},
		{direction: out, lot: prompt.Lot{Fire: true, Free: new(0)}, want: "idle: Exit"},
		{direction: in, help: true, want: "stop: Help is called"},
		{direction: in, car: lane.Car{Plate: "A1", Verdict: verdict.Admitted, Arm: lane.Lifted}, want: "go: A1, Welcome, Drive on"},
		{direction: in, car: lane.Car{Plate: "A1", Verdict: verdict.Admitted, Arm: lane.Next}, want: "stop: A1, Please wait"},
		{direction: in, car: lane.Car{Plate: "CODE12345", Verdict: verdict.Admitted, Arm: lane.Lifted}, want: "go: Code 12345, Note your code, Drive on"},
		{direction: in, car: lane.Car{Verdict: verdict.Unread}, want: "stop: Plate not read, Please wait"},
		{direction: in, car: lane.Car{Verdict: verdict.Unread}, button: true, want: "stop: Plate not read, Press the button"},
		{direction: in, car: lane.Car{Plate: "A1", Verdict: verdict.Full}, want: "stop: A1, Full, Do not enter"},
		{direction: out, car: lane.Car{Plate: "A1", Verdict: verdict.Unpaid, Due: 500, Currency: "CNY"}, want: "stop: A1, 5.00 CNY, Please pay"},
		{direction: in, car: lane.Car{Plate: "A1", Verdict: verdict.Blocked, Pass: verdict.PassGood}, want: "stop: A1, Not admitted, Do not enter"},
		{direction: in, car: lane.Car{Plate: "A1", Verdict: verdict.Passback, Pass: verdict.PassGood}, want: "stop: A1, Already inside, Please wait"},
		{direction: in, car: lane.Car{Plate: "A1", Verdict: verdict.Full, Pass: verdict.PassInUse}, want: "stop: A1, Full, Do not enter, Pass space in use"},
		{direction: in, car: holder(verdict.Admitted, verdict.PassGood, 0), want: "go: A1, Welcome, Drive on, Pass holder"},
		{direction: in, car: holder(verdict.Admitted, verdict.PassGood, 3), want: "go: A1, Welcome, Drive on, Pass: 3 days left"},
		{direction: in, car: holder(verdict.Admitted, verdict.PassOffHours, 0), want: "go: A1, Welcome, Drive on, Outside pass hours"},
		{direction: in, car: holder(verdict.Admitted, verdict.PassUpcoming, 0), want: "go: A1, Welcome, Drive on, Pass not yet valid"},
		{direction: out, car: holder(verdict.Pass, verdict.PassGood, 1), want: "go: A1, Goodbye, Drive on, Pass: last day"},
		{direction: out, car: holder(verdict.Pass, verdict.PassInUse, 0), want: "go: A1, Goodbye, Drive on, Pass holder"},
		{direction: out, car: lane.Car{Plate: "A1", Verdict: verdict.Unpaid, Due: 5, Pass: verdict.PassGood}, want: "stop: A1, 5, Please pay, Pass covers part"},
		{direction: out, car: lane.Car{Plate: "A1", Verdict: verdict.Unpaid, Due: 5, Pass: verdict.PassEnded}, want: "stop: A1, 5, Please pay, Pass expired"},
		{direction: out, car: lane.Car{Plate: "A1", Verdict: verdict.Ambiguous}, help: true, want: "stop: A1, Entry not found, Help is called"},
		{direction: out, car: lane.Car{Plate: "A1", Verdict: verdict.Paid, Arm: lane.Failed}, want: "stop: A1, Please wait"},
		{direction: out, car: lane.Car{Plate: "A1", Verdict: verdict.Paid, Arm: lane.Failed}, help: true, want: "stop: A1, Help is called"},
		{direction: out, car: lane.Car{Plate: "A1", Verdict: verdict.Released, Due: 500, Currency: "CNY", Arm: lane.Lifting}, want: "go: A1, Pay 5.00 CNY later, Drive on"},
	} {
		state := lane.State{Direction: test.direction, Shown: lane.Shown{Car: test.car, Troubles: lane.Troubles{Help: test.help}}}
		english := prompt.For(state, test.button, test.lot)
		text := strings.Join(english.Lines(), ", ")
		if got := string(english.Signal) + ": " + text; got != test.want || (english.Speech() == text) == (english.Signal == prompt.Idle) {
			t.Errorf("got %q, spoken as %q; want %q", got, english.Speech(), test.want)
		}
		test.lot.Language = config.Chinese
		chinese := prompt.For(state, test.button, test.lot)
		if len(chinese.Lines()) != len(english.Lines()) || strings.ContainsAny(strings.Join(chinese.Lines(), ""), "aeiou%") {
			t.Errorf("%q in Chinese is %q", test.want, chinese.Lines())
		}
	}
}
