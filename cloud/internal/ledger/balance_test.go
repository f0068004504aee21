package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	accounts "github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// tally is the test's own arithmetic, by lot and day.
type tally map[string]*accounts.Sums

func (t tally) on(lot string, date accounts.Date) *accounts.Sums {
	key := lot + string(date)
	if t[key] == nil {
		t[key] = &accounts.Sums{Takings: map[fact.Method]money.Amount{}}
	}
	return t[key]
}

// outing is a made-up trip. Its gate keeps facts back until the cloud is needed.
type outing struct {
	*trip
	dice           *rand.Rand
	tally          tally
	unsent         []fact.Fact
	paid, discount money.Amount
}

var methods = []fact.Method{fact.Cash, fact.StationCash, fact.StationCard, fact.Online}

func (o *outing) chance(percent int) bool { return o.dice.IntN(100) < percent }

func (o *outing) wait() { o.pass(16*time.Minute + time.Duration(o.dice.Int64N(int64(9*time.Hour)))) }

func (o *outing) today() *accounts.Sums {
	return o.tally.on(o.central.ID, accounts.DateOf(o.now, o.central.Zone))
}

func (o *outing) due() money.Amount {
	return 500*money.Amount((o.now.Sub(o.facts[0].At)+time.Hour-1)/time.Hour) - o.discount - o.paid
}

func (o *outing) write(body fact.Body) {
	o.add(body)
	o.unsent = append(o.unsent, o.facts[len(o.facts)-1])
}

// scatter delivers facts in any order, and some of them twice.
func (b *books) scatter(dice *rand.Rand, facts []fact.Fact) {
	facts = append(facts, facts[:len(facts)/4]...)
	dice.Shuffle(len(facts), func(i, j int) { facts[i], facts[j] = facts[j], facts[i] })
	for ; len(facts) > 0; facts = facts[min(40, len(facts)):] {
		b.deliver(facts[:min(40, len(facts))]...)
	}
}

func (o *outing) inCloud(act func()) {
	o.scatter(o.dice, o.unsent)
	act()
	o.unsent, o.facts = nil, append(o.facts[:1], got(o.Facts(o.t.Context(), o.facts[0].Stay))(o.t)...)
}

// pay returns the day, on which the caller says what the money was for.
func (o *outing) pay(amount money.Amount, by []fact.Method) *accounts.Sums {
	day, method := o.today(), by[o.dice.IntN(len(by))]
	switch {
	case amount == 0:
	case method == fact.Online:
		o.inCloud(func() {
			order := o.order(o.facts[0].Stay)
			o.settle(noticeFor(order))
			if o.chance(30) {
				o.payAstray(order.ID, o.central)
			}
		})
	default:
		o.write(o.central.Payment(o.known(), ids.New().String(), method, amount, o.now))
	}
	o.paid += amount
	day.Takings[method] += amount
	day.Paid, day.Tax = day.Paid+amount, day.Tax+amount/5
	return day
}

// payAstray sends money that reaches no stay, and may give some of it back.
func (o *outing) payAstray(order string, lot *policy.Policy) {
	id, day := ids.New().String(), o.tally.on(lot.ID, accounts.DateOf(o.now, lot.Zone))
	o.settle(orders.Notice{ID: id, Order: order, Amount: 70, Currency: "CNY"})
	var back money.Amount
	if o.chance(50) {
		back = 30
		o.end(o.refund(orders.RefundRequest{Key: id, Payment: id, Amount: back}), orders.Succeeded)
	}
	day.Takings[fact.Online] += 70
	day.Paid, day.Overpaid, day.Refunded = day.Paid+70-back, day.Overpaid+70-back, day.Refunded+back
}

// giveBack refunds what is left of the last payment, a while later.
func (o *outing) giveBack() (day *accounts.Sums, amount money.Amount) {
	o.wait()
	if payments := o.known().Payments; len(payments) > 0 && payments[len(payments)-1].Kept() > 0 {
		p := payments[len(payments)-1]
		amount = p.Kept()
		o.inCloud(func() {
			request := orders.RefundRequest{Key: p.Reference, Stay: o.facts[0].Stay.String(), Payment: p.Reference, Outside: p.Method != fact.Online}
			o.end(o.refund(request), orders.Succeeded)
		})
	}
	day, o.paid = o.today(), o.paid-amount
	day.Paid, day.Refunded, day.Tax = day.Paid-amount, day.Refunded+amount, day.Tax-amount/5
	return day, amount
}

func (o *outing) drive() {
	if o.chance(10) {
		o.payAstray("NONE", policy.None())
	}
	if o.chance(10) {
		o.wait()
		o.write(fact.Exited{Reason: fact.ReasonPass, Rights: fact.Rights{Covered: o.due()}})
		o.today().PassValue += o.due()
		return
	}
	if o.chance(30) {
		o.write(o.central.Offers[0].Validated)
		o.discount = 300
	}
	for o.wait(); o.chance(40); o.wait() {
		due := o.due()
		o.pay(due, methods).Charged += due
		if o.chance(20) {
			day, amount := o.giveBack()
			day.Charged -= amount
		}
	}
	switch due := o.due(); {
	case o.chance(15):
	case o.chance(10) && due > 0:
		o.write(fact.Exited{Reason: fact.ReasonMissed, Charged: o.paid, Review: due})
		o.wait()
		o.write(fact.Reviewed{Charged: due})
		o.today().Charged += due
		o.owe(due)
	default:
		o.exit(due)
	}
}

func (o *outing) exit(due money.Amount) {
	day := o.today()
	day.Charged, day.Discounted = day.Charged+due+o.discount, day.Discounted+o.discount
	switch {
	case o.chance(20):
		o.write(o.known().Close("out", fact.ReasonStaff, o.now))
		day.Waived += due
	case o.chance(50):
		if o.discount == 0 && due > 0 && o.chance(40) {
			// A validation of which the gate had not heard.
			o.unsent = append(o.unsent, o.fact(o.facts[0].Stay, o.facts[0].Personal.Plate, o.central.Offers[0].Validated))
			day.Discounted, due = day.Discounted+300, due-300
		}
		o.write(o.known().Close("out", fact.ReasonOffline, o.now))
		o.owe(due)
	default:
		o.pay(due, methods)
		twice := due > 0 && o.chance(40)
		if twice {
			o.pay(due, methods[:3]).Overpaid += due
		}
		o.write(o.known().Close("out", fact.ReasonPaid, o.now))
		if o.chance(50) {
			return
		}
		if day, amount := o.giveBack(); twice {
			day.Overpaid -= amount
		} else {
			day.Waived += amount
		}
	}
}

func (o *outing) owe(debt money.Amount) {
	o.today().Owed += debt
	if o.wait(); o.chance(50) {
		o.pay(debt, methods).Owed -= debt
	}
}

func figures(s accounts.Sums) string {
	var takings []money.Amount
	for _, method := range methods {
		takings = append(takings, s.Takings[method])
	}
	return fmt.Sprint(balance(s), "; takings ", takings, ", refunded ", s.Refunded, ", tax ", s.Tax, ", passes ", s.PassValue)
}

// The days include a change of the clocks.
func TestTheBooksBalanceOverRandomDays(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b, dice, sum := newBooks(t), rand.New(rand.NewPCG(seed, 0)), tally{}
			b.withOffersIn("America/New_York")
			var unsent []fact.Fact
			for n, start := 0, b.now.Add(4*24*time.Hour); n < 80; n++ {
				b.now = start.Add(time.Duration(dice.Int64N(int64(5 * 24 * time.Hour))))
				o := outing{trip: b.trip(plate.Plate(fmt.Sprint("AB", n))), dice: dice, tally: sum}
				o.unsent = []fact.Fact{o.facts[0]}
				o.drive()
				unsent = append(unsent, o.unsent...)
			}
			b.scatter(dice, unsent)

			report := b.report("2026-03-01", "2026-03-31", accounts.ByDay)
			var whole accounts.Sums
			for _, day := range report.Rows {
				if day.Charged != day.Paid+day.Discounted+day.Waived+day.Owed-day.Overpaid {
					t.Errorf("%s does not balance: %s", day.From, balance(day.Sums))
				}
				want(t, fmt.Sprint(day.Lot, " on ", day.From), figures(day.Sums), figures(*sum.on(day.Lot, day.From)))
			}
			for _, day := range sum {
				whole.Add(*day, 1)
			}
			want(t, "the total", figures(report.Totals[0].Sums), figures(whole))
			want(t, "debts outstanding", report.Totals[0].Outstanding, whole.Owed)
			var refundable money.Amount
			for _, e := range got(b.Exceptions(t.Context(), ledger.ExceptionOpen, ledger.Page{Limit: 1000}))(t) {
				refundable += e.ToRefund
			}
			want(t, "what the exceptions offer to refund", refundable, whole.Overpaid)
		})
	}
}
