package prompt_test

import (
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/prompt"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

func TestWhatABookedCarIsTold(t *testing.T) {
	const in, out = config.Entry, config.Exit
	from := time.Date(2026, 3, 1, 10, 30, 0, 0, time.UTC)
	for _, test := range []struct {
		direction     config.Direction
		verdict       verdict.Verdict
		booking, pass verdict.Standing
		due           money.Amount
		want, chinese string
	}{
		{in, verdict.Admitted, verdict.PassGood, "", 0, "Bay B7, Drive on, Arena", "车位 B7"},
		{in, verdict.Admitted, verdict.PassGood, verdict.PassGood, 0, "Bay B7, Drive on, Arena", "Arena"},
		{in, verdict.Admitted, verdict.PassUpcoming, "", 0, "Welcome, Drive on, Bay B7 from 18:30", "车位 B7 18:30 起可用"},
		{in, verdict.Admitted, verdict.PassEnded, verdict.PassGood, 0, "Welcome, Drive on, Pass holder", "固定车"},
		{in, verdict.Full, verdict.PassUpcoming, "", 0, "Full, Do not enter, Bay B7 from 18:30", "18:30"},
		{in, verdict.Full, verdict.PassEnded, "", 0, "Full, Do not enter, Booking ended 22:00", "预约 22:00 已结束"},
		{in, verdict.Full, verdict.PassCancelled, "", 0, "Full, Do not enter, Booking cancelled", "预约已取消"},
		{in, verdict.Blocked, verdict.PassGood, "", 0, "Not admitted, Do not enter", "不予放行"},
		{out, verdict.Pass, verdict.PassGood, "", 0, "Goodbye, Drive on, Booked bay", "预约车"},
		{out, verdict.Pass, verdict.PassGood, verdict.PassGood, 0, "Goodbye, Drive on, Pass holder", "固定车"},
		{out, verdict.Unpaid, verdict.PassEnded, "", 500, "5.00 CNY, Please pay, Booking ended 22:00", "22:00"},
		{out, verdict.Unpaid, verdict.PassGood, "", 500, "5.00 CNY, Please pay, Booked from 18:30", "预约 18:30 起生效"},
	} {
		car := lane.Car{Verdict: test.verdict, Pass: test.pass, Due: test.due, Currency: "CNY", Booking: verdict.Booking{
			Standing: test.booking, Zone: "Arena", Bay: "B7", From: from, Until: from.Add(210 * time.Minute),
		}}
		state, lot := lane.State{Direction: test.direction, Shown: lane.Shown{Car: car}}, prompt.Lot{Zone: time.FixedZone("", 8*3600)}
		if got := prompt.For(state, false, lot).Speech(); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
		lot.Language = config.Chinese
		if got := prompt.For(state, false, lot).Speech(); !strings.Contains(got, test.chinese) || strings.Contains(got, "%") {
			t.Errorf("%q in Chinese is %q", test.want, got)
		}
	}
}

func TestACarThatLooksLikeABookedOneIsToldThatBayButNotThatPlate(t *testing.T) {
	car := lane.Car{Verdict: verdict.Admitted, Twin: lane.BookedTwin{Plate: "KLM481", Booking: verdict.Booking{Standing: verdict.PassGood, Bay: "B7"}}}
	state := lane.State{Direction: config.Entry, Shown: lane.Shown{Car: car}}
	for language, want := range map[config.Language]string{config.English: "If booked: bay B7", config.Chinese: "如已预约 车位 B7"} {
		if got := prompt.For(state, false, prompt.Lot{Language: language}).Speech(); !strings.HasSuffix(got, want) || strings.Contains(got, "KLM481") {
			t.Errorf("got %q, want it to end in %q", got, want)
		}
	}
}

func TestALongZoneNameIsCutToFitTheDisplay(t *testing.T) {
	for zone, want := range map[string]string{
		"Stadium side, upper deck":  "Stadium side, upper deck",
		"Stadium side, upper decks": "Stadium side, upper d...",
		strings.Repeat("东", 13):     strings.Repeat("东", 10) + "...",
	} {
		car := lane.Car{Verdict: verdict.Admitted, Booking: verdict.Booking{Standing: verdict.PassGood, Zone: zone}}
		if got := prompt.For(lane.State{Direction: config.Entry, Shown: lane.Shown{Car: car}}, false, prompt.Lot{}).Note; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
