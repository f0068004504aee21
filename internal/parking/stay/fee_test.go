package stay_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

var (
	anHour  = at(5, fact.Validated{Offer: "cafe", Time: time.Hour})
	half    = at(4, fact.Validated{Offer: "cinema", Percent: 50_000})
	voucher = at(3, fact.Validated{Offer: "shop", Amount: 300})
)

func passUntil(n int) pass.Pass {
	return pass.Pass{Terms: pass.Terms{ID: uuid.UUID{7}, Revision: int64(n), Spaces: 1, Periods: []pass.Span{{From: pass.Dawn, Until: minute(n)}}}}
}

func covered(s stay.Stay, p pass.Pass, others ...stay.Stay) stay.Stay {
	s.Cover = s.CoverFrom(p, others)
	return s
}

func withRules(s stay.Stay, change func(*tariff.Tariff)) stay.Stay {
	change(s.Rules)
	return s
}

func refund(n int, payment string, amount money.Amount) fact.Fact {
	return at(n, fact.Refunded{Reference: fmt.Sprint(n), Payment: payment, Amount: amount})
}

func carOf(p plate.Plate, facts ...fact.Fact) stay.Stay {
	s := fold(facts...)
	s.Plate = p
	return s
}

func TestWhatRightsAndRefundsLeaveToPay(t *testing.T) {
	earlier, waiveSmall := at(-60, fact.Entered{}), func(r *tariff.Tariff) { r.WaiveBelow = 600 }
	left := at(60, fact.Exited{Reason: fact.ReasonPaid, Charged: 500})
	for name, test := range map[string]struct {
		stay stay.Stay
		want money.Amount
	}{
		"with none":                        {fold(entered), 1500},
		"an hour":                          {fold(entered, anHour), 1000},
		"the same offer twice":             {fold(entered, anHour, at(9, anHour.Body)), 1000},
		"time, percent and amount in turn": {fold(entered, voucher, half, anHour), 200},
		"more than the fee":                {fold(entered, at(1, fact.Validated{Offer: "all", Amount: 9000})), 0},
		"a percentage, in coins":           {withRules(fold(entered, half), func(r *tariff.Tariff) { r.RoundTo = 100 }), 700},
		"off a flat fee":                   {fold(at(0, fact.Entered{Flat: new(money.Amount(3000))}), half, anHour), 1500},
		"a pass":                           {covered(fold(entered), passUntil(999)), 0},
		"the tariff runs from the expiry":  {covered(fold(entered), passUntil(100)), 500},
		"expired before the entry":         {covered(fold(entered), passUntil(-1)), 1500},
		"its other car is inside":          {covered(fold(entered), passUntil(999), carOf("B", earlier)), 1500},
		"its other car has left":           {covered(fold(entered), passUntil(999), carOf("B", earlier, left)), 500},
		"its other car came later":         {covered(fold(entered), passUntil(999), carOf("B", at(1, fact.Entered{}))), 0},
		"its other car's exit was missed":  {covered(fold(entered), passUntil(999), carOf("B", earlier, at(99, fact.Exited{Reason: fact.ReasonMissed}))), 0},
		"its own earlier stay is open":     {covered(carOf("A", entered), passUntil(999), carOf("A", earlier)), 0},
		"a small top-up":                   {withRules(fold(entered, paid(90, "a", 1000)), waiveSmall), 0},
		"a large top-up":                   {withRules(fold(entered, paid(30, "a", 500)), waiveSmall), 1000},
		"a small first fee is no top-up":   {withRules(fold(entered, voucher, half), waiveSmall), 450},
		"refunded, so the flag is void":    {fold(entered, paid(140, "a", 1500), refund(141, "a", 1500)), 1500},
		"a double payment refunded":        {fold(entered, paid(140, "a", 1500), paid(140, "b", 1500), refund(141, "b", 1500)), 0},
		"refunded in part, and overstayed": {fold(entered, paid(10, "a", 500), refund(11, "a", 200)), 1200},
		"refunded beyond the payment":      {fold(entered, paid(10, "a", 500), refund(11, "a", 400), refund(12, "a", 400)), 1500},
		"refunded after the exit":          {fold(entered, paid(10, "a", 500), left, refund(70, "a", 500)), 0},
		"refunded, unknown to the exit":    {fold(entered, paid(50, "a", 500), left, refund(55, "a", 500)), 500},
	} {
		quote, err := test.stay.Quote(minute(150))
		var sum money.Amount
		for _, line := range quote.Lines {
			sum += line.Amount
		}
		if err != nil || quote.Amount != test.want || sum != test.want {
			t.Errorf("%s: got %+v, %v; want %d", name, quote, err, test.want)
		}
	}
}

func TestTaxIsOnWhatIsLeftToPay(t *testing.T) {
	s := withRules(fold(entered, half), func(r *tariff.Tariff) { r.Tax = &tariff.Tax{Percent: 25_000, Included: true} })
	if quote, _ := s.Quote(minute(150)); quote.Tax.Amount != 150 {
		t.Errorf("the tax in %d is %d", quote.Amount, quote.Tax.Amount)
	}
}

func TestAnExitRecordsWhatWasTakenOffAndWhatWasOverpaid(t *testing.T) {
	exited := covered(fold(entered, voucher, paid(140, "a", 700), paid(140, "b", 700)), passUntil(50)).Close("out", fact.ReasonPaid, minute(150))
	if exited.Covered != 500 || exited.Discounted != 300 || exited.Charged != 700 || exited.Waived != 0 {
		t.Errorf("got %+v", exited)
	}
	exited = withRules(fold(entered, paid(90, "a", 1000)), func(r *tariff.Tariff) { r.WaiveBelow = 600 }).Close("out", fact.ReasonPaid, minute(150))
	if exited.Charged != 1000 || exited.Waived != 500 {
		t.Errorf("with a small top-up: %+v", exited)
	}
}

func TestABillIsLoweredOnlyForWhatItsGateDidNotKnow(t *testing.T) {
	release := func(known stay.Stay) fact.Fact { return at(150, known.Close("out", fact.ReasonOffline, minute(150))) }
	unaware := release(fold(entered))
	rebilled, lower := fold(entered, voucher, unaware).Rebill()
	mended := fold(entered, voucher, unaware, at(0, rebilled))
	if _, again := mended.Rebill(); !lower || again || mended.Due(minute(999)) != 1200 || mended.Exit.Discounted != 300 {
		t.Errorf("got %+v, %v, and again %v", mended.Exit, lower, again)
	}
	if renewed, _ := covered(fold(entered, release(covered(fold(entered), passUntil(50)))), passUntil(999)).Rebill(); renewed.Charged != 0 || renewed.Covered != 1500 {
		t.Errorf("after a renewal: %+v", renewed)
	}
	crowded := release(covered(fold(entered), passUntil(999), carOf("B", at(-60, fact.Entered{}))))
	for name, s := range map[string]stay.Stay{
		"a cancellation":             covered(fold(entered, release(covered(fold(entered), passUntil(100)))), passUntil(10)),
		"a car that only it knew of": covered(fold(entered, crowded), passUntil(999)),
	} {
		if rebilled, lower := s.Rebill(); lower {
			t.Errorf("%s: rebilled as %+v", name, rebilled)
		}
	}
}

func TestRightsNeverRaiseAFeeAndPayingInPartsTotalsTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		facts := append(rapid.SliceOfN(rapid.SampledFrom([]fact.Fact{anHour, half, voucher}), 0, 3).Draw(t, "validations"), entered)
		held := passUntil(rapid.IntRange(-10, 300).Draw(t, "expiry"))
		whole := covered(fold(facts...), held)
		var total money.Amount
		now := 0
		for _, later := range rapid.SliceOfN(rapid.IntRange(16, 200), 1, 5).Draw(t, "later") {
			now += later
			due := covered(fold(facts...), held).Due(minute(now))
			facts, total = append(facts, paid(now, fmt.Sprint(now), due)), total+due
		}
		if once, plain := whole.Due(minute(now)), fold(entered).Due(minute(now)); total != once || once < 0 || once > plain {
			t.Fatalf("%d in parts, %d at once, and %d with no rights", total, once, plain)
		}
	})
}
