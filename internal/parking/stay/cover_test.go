package stay_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func TestHowLongAnotherCarTakesASharedSpace(t *testing.T) {
	body := entered.Body.(fact.Entered)
	body.StaleAfter = 2 * time.Hour
	mine := fold(at(0, body))
	came := func(n int, more ...fact.Fact) stay.Stay { return carOf("B", append(more, at(n, fact.Entered{}))...) }
	left := fact.Exited{Reason: fact.ReasonPass}
	for name, test := range map[string]struct {
		others []stay.Stay
		want   money.Amount
	}{
		"stale before this one came":    {[]stay.Stay{came(-121)}, 0},
		"stale an hour after":           {[]stay.Stay{came(-60)}, 500},
		"and seen to leave after that":  {[]stay.Stay{came(-60, at(140, left))}, 500},
		"left before it was stale":      {[]stay.Stay{came(-1, at(30, left))}, 500},
		"has since left, with no entry": {[]stay.Stay{came(-60), carOf("B", at(-30, left))}, 0},
	} {
		if due := covered(mine, passUntil(999), test.others...).Due(minute(150)); due != test.want {
			t.Errorf("%s: it owes %d, want %d", name, due, test.want)
		}
	}
}

func TestAFlatFeeIsRebilledForAPassThatItsGateHadNotHeardOf(t *testing.T) {
	flat := at(0, fact.Entered{Flat: new(money.Amount(3000))})
	exited := at(2, fold(flat).Close("out", fact.ReasonOffline, minute(2)))
	if rebilled, lower := covered(fold(flat, exited), passUntil(999)).Rebill(); !lower || rebilled.Charged != 0 || rebilled.Covered != 3000 {
		t.Errorf("got %+v, %v", rebilled, lower)
	}
}

func TestFreeTimeComesOffWhatAPassLeavesToPay(t *testing.T) {
	lapsed := passUntil(60)
	renewed := passUntil(60)
	renewed.Periods = append(renewed.Periods, pass.Span{From: minute(90), Until: minute(100)})
	for name, test := range map[string]struct {
		stay stay.Stay
		want money.Amount
	}{
		"with none":       {covered(fold(entered), lapsed), 1500},
		"after the pass":  {covered(fold(entered, anHour), lapsed), 1000},
		"over two pieces": {covered(fold(entered, anHour), renewed), 1000},
	} {
		if due := test.stay.Due(minute(230)); due != test.want {
			t.Errorf("%s: it owes %d, want %d", name, due, test.want)
		}
	}
}
