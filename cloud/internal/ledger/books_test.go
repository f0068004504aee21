package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/uuid"

	accounts "github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const offers = `tax = { percent = 25, included = true }
validation = [{ id = "cafe", amount = "3.00", quota = 2, per = "day" }]
` + hourly

// withOffers gives the lot a tax and a validation.
func (b *books) withOffers() ledger.Shop {
	b.central = b.lotFile("central", 2, offers)
	must(b.t, b.PutLot(b.t.Context(), b.central))
	b.deliver(b.fact(uuid.Nil, "", fact.Tariff{Rules: b.central.Rules}))
	return got(b.Shop(b.t.Context(), "central", "cafe"))(b.t)
}

func (b *books) report(from, to accounts.Date, by accounts.Grouping) accounts.Report {
	return got(b.Books(b.t.Context(), []*policy.Policy{b.central, policy.None()}, accounts.Query{From: from, To: to, By: by}))(b.t)
}

// trip writes one car's facts as a gate would, knowing only those.
type trip struct {
	*books
	facts []fact.Fact
}

func (b *books) trip(p plate.Plate) *trip { return &trip{b, []fact.Fact{b.entry(p)}} }

func (r *trip) known() stay.Stay {
	s := stay.Fold(r.facts[0].Stay, r.facts)
	s.Rules = r.central.Tariff
	return s
}

func (r *trip) add(body fact.Body) {
	r.facts = append(r.facts, r.fact(r.facts[0].Stay, r.facts[0].Personal.Plate, body))
}

func (r *trip) payCash(amount money.Amount) {
	r.add(r.central.Payment(r.known(), fmt.Sprint("cash:", len(r.facts)), fact.Cash, amount, r.now))
}

func (r *trip) leave(reason fact.Reason) { r.add(r.known().Close("out", reason, r.now)) }

func balance(s accounts.Sums) string {
	return fmt.Sprintf("%d = %d paid + %d discounted + %d waived + %d owed - %d overpaid", s.Charged, s.Paid, s.Discounted, s.Waived, s.Owed, s.Overpaid)
}

func TestADebtPaidNextMonthLeavesThisMonthAsItWas(t *testing.T) {
	b := newBooks(t)
	b.withOffers()
	released, waved, parked := b.trip("AB1"), b.trip("AB2"), b.trip("AB3")
	b.pass(2 * time.Hour)
	released.add(b.central.Offers[0].Validated)
	released.leave(fact.ReasonOffline)
	waved.leave(fact.ReasonStaff)
	b.deliver(append(append(released.facts, waved.facts...), parked.facts...)...)
	b.deliver(b.fact(uuid.Nil, "", fact.Opened{Reason: fact.ReasonStaff}), b.fact(uuid.Nil, "", fact.Opened{Reason: fact.ReasonTest}))

	b.pass(2 * time.Hour)
	today := b.report("2026-03-01", "2026-03-01", accounts.ByDay).Rows[0]
	want(t, "the first day", balance(today.Sums), "2000 = 0 paid + 300 discounted + 1000 waived + 700 owed - 0 overpaid")
	want(t, "its counts", []int64{today.Entries, today.Exits, today.ManualOpenings, today.Validations["cafe"]}, []int64{3, 2, 2, 1})
	want(t, "cars inside by noon", []float64{today.MeanInside, today.PeakInside}, []float64{0.67, 3})
	want(t, "debts", len(got(b.Debts(t.Context(), "central", firstPage))(t)), 1)

	b.pass(31 * 24 * time.Hour)
	b.settle(noticeFor(b.order(released.facts[0].Stay)))
	months := b.report("2026-03-01", "2026-04-30", accounts.ByMonth)
	march, april, total := months.Rows[0], months.Rows[1], months.Totals[0]
	want(t, "March", balance(march.Sums), balance(today.Sums))
	want(t, "April", balance(april.Sums), "0 = 700 paid + 0 discounted + 0 waived + -700 owed - 0 overpaid")
	want(t, "the rows' days", []accounts.Date{march.From, march.To, april.From, april.To}, []accounts.Date{"2026-03-01", "2026-03-31", "2026-04-01", "2026-04-30"})
	want(t, "debts", []money.Amount{march.Outstanding, april.Outstanding, total.DebtsRaised, total.DebtsCleared}, []money.Amount{700, 0, 700, 700})
	want(t, "takings and tax", []money.Amount{total.Takings[fact.Online], total.Tax}, []money.Amount{700, 140})
	want(t, "a debt from before the period", b.report("2026-03-10", "2026-03-10", accounts.ByDay).Totals[0].Outstanding, 700)
	want(t, "debts", len(got(b.Debts(t.Context(), "central", firstPage))(t)), 0)
}

// tally is the test's own arithmetic.
type tally struct {
	charged, discounted, waived, owed, overpaid money.Amount
	till                                        map[accounts.Date]money.Amount
}

// drive makes up a trip that begins now, and returns its facts.
func (sum *tally) drive(b *books, dice *rand.Rand, p plate.Plate) []fact.Fact {
	r, entered, chance := b.trip(p), b.now, func(percent int) bool { return dice.IntN(100) < percent }
	var paid, discount money.Amount
	wait := func() { b.pass(16*time.Minute + time.Duration(dice.Int64N(int64(9*time.Hour)))) }
	fee := func() money.Amount { return 500*money.Amount((b.now.Sub(entered)+time.Hour-1)/time.Hour) - discount }
	pay := func(amount money.Amount) {
		r.payCash(amount)
		paid += amount
		sum.till[accounts.DateOf(b.now, time.UTC)] += amount
	}
	if chance(30) {
		r.add(b.central.Offers[0].Validated)
		discount = 300
	}
	for wait(); chance(40); wait() {
		pay(fee() - paid)
	}
	if chance(15) {
		sum.charged += paid
		return r.facts
	}
	whole, due := fee(), fee()-paid
	sum.charged, sum.discounted = sum.charged+whole+discount, sum.discounted+discount
	switch {
	case chance(20):
		r.leave(fact.ReasonStaff)
		sum.waived += due
	case chance(40):
		r.leave(fact.ReasonOffline)
		if wait(); chance(50) {
			pay(due)
		} else {
			sum.owed += due
		}
	default:
		pay(due)
		if chance(20) {
			pay(due)
			sum.overpaid += due
		}
		r.leave(fact.ReasonPaid)
	}
	return r.facts
}

func TestTheBooksBalanceOverRandomDays(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b, dice, sum := newBooks(t), rand.New(rand.NewPCG(seed, 0)), tally{till: map[accounts.Date]money.Amount{}}
			b.withOffers()
			var facts []fact.Fact
			for n, start := 0, b.now; n < 100; n++ {
				b.now = start.Add(time.Duration(dice.Int64N(int64(5 * 24 * time.Hour))))
				facts = append(facts, sum.drive(b, dice, plate.Plate(fmt.Sprint("AB", n)))...)
			}
			facts = append(facts, facts[:50]...)
			dice.Shuffle(len(facts), func(i, j int) { facts[i], facts[j] = facts[j], facts[i] })
			for ; len(facts) > 0; facts = facts[min(40, len(facts)):] {
				b.deliver(facts[:min(40, len(facts))]...)
			}

			report := b.report("2026-03-01", "2026-03-20", accounts.ByDay)
			var takings money.Amount
			for _, day := range report.Rows {
				if day.Charged != day.Paid+day.Discounted+day.Waived+day.Owed-day.Overpaid || day.Takings[fact.Cash] != sum.till[day.From] {
					t.Errorf("%s: %s, with %d taken and %d in the till", day.From, balance(day.Sums), day.Takings[fact.Cash], sum.till[day.From])
				}
				takings += sum.till[day.From]
			}
			total := report.Totals[0]
			want(t, "the total", balance(total.Sums), balance(accounts.Sums{
				Charged: sum.charged, Paid: takings, Discounted: sum.discounted, Waived: sum.waived, Owed: sum.owed, Overpaid: sum.overpaid,
			}))
			want(t, "tax, and debts outstanding", []money.Amount{total.Tax, total.Outstanding}, []money.Amount{takings / 5, sum.owed})
		})
	}
}
