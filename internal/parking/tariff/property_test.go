package tariff_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func anyTariff(t *rapid.T) *tariff.Tariff {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "rule") + "\n" }
	steps := func() string {
		price := rapid.IntRange(0, 9).Draw(t, "price")
		return pick(fmt.Sprintf("steps = [{ every = '1h', price = %d }]", price),
			fmt.Sprintf("steps = [{ every = '1h', price = %d, by = '1m', for = '2h' }, { every = '45m', price = 1 }]", price),
			fmt.Sprintf("steps = [{ every = '3h', price = 4, for = '3h' }, { every = '30m', price = %d, by = '10m' }]", price))
	}
	rules := steps() + pick("", "free = '15m'", "free = '1h'\nfree_deducted = true") + pick("", "fee = '1.50'") + pick("", "times = 1.5") + pick("", "cut_units = true") +
		pick("", "restart = 'day'", "restart = '12h'", "restart = 'band'") + pick("", "round_to = '0.10'\nrounding = 'up'", "round_to = 1") +
		pick("", "caps = [{ per = 'day', amounts = [12, 30, 8] }]", "caps = [{ per = '24h', amounts = [10], once = true }, { per = 'stay', amounts = [99] }]") +
		pick("", night+"cap = 5", night+"fee = 3", night+steps()) +
		pick("", "[[tariff.band]]\nname = 'rest'\nhours = ['sun,hol 06:00-22:00']\nfee = 1\ncap = 6\n"+steps())
	return parse(t, lotFile("", "holidays = [2026-03-30]\n"+pick("", "tax = { percent = 7.7, included = false }"), rules))
}

// anyEntry is near a change of the clocks, one way or the other.
func anyEntry(t *rapid.T) time.Time {
	month := rapid.SampledFrom([]time.Month{time.March, time.October}).Draw(t, "month")
	return time.Date(2026, month, 23, 0, 0, rapid.IntRange(0, 8*86400).Draw(t, "second"), 0, time.UTC)
}

var anySpan = rapid.Map(rapid.IntRange(1, 4*86400), func(seconds int) time.Duration { return time.Duration(seconds) * time.Second })

func TestAFeeIsItsLinesIsNeverNegativeAndNeverFalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, enter := anyTariff(t), anyEntry(t)
		leave, before := enter, money.Amount(0)
		for range 20 {
			leave = leave.Add(anySpan.Draw(t, "longer"))
			quote, sum := rules.Price(enter, leave), money.Amount(0)
			for _, line := range quote.Lines {
				sum += line.Amount
			}
			if quote.Amount < before || sum != quote.Amount {
				t.Fatalf("after %d, the bill is\n%v", before, quote)
			}
			before = quote.Amount
		}
	})
}

func TestPayingInPartsTotalsOnePayment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rules, enter := anyTariff(t), anyEntry(t)
		s, now := stay.Stay{Entry: &stay.Passage{At: enter}, Tariff: "t", Rules: rules}, enter
		for range 5 {
			now = now.Add(anySpan.Draw(t, "later"))
			s.Paid, s.LeaveBy = s.Paid+s.Due(now), now
		}
		if whole := rules.Price(enter, now).Amount; s.Paid != whole {
			t.Fatalf("the parts total %d, and one payment %d", s.Paid, whole)
		}
		if s.Paid, s.LeaveBy = s.Paid+1, enter; s.Due(now) != 0 {
			t.Fatalf("a stay that has paid more than its fee owes %d", s.Due(now))
		}
	})
}
