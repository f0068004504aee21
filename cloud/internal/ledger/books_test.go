package ledger_test

import (
	"fmt"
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
func (b *books) withOffers() ledger.Shop { return b.withOffersIn("UTC") }

func (b *books) withOffersIn(zone string) ledger.Shop {
	text := fmt.Appendf(nil, "lot = 'central'\nversion = 2\ncurrency = 'CNY'\ntime_zone = %q\n%s", zone, offers)
	b.central = got(policy.Parse("lot.toml", text))(b.t)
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
