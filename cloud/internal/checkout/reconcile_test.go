package checkout_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/checkout/reconcile"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/sim/till"
)

func (s *shop) reconciler() reconcile.Reconciler {
	return reconcile.Reconciler{Ledger: s.Ledger, Checkout: s.Service}
}

// atNoon moves the clock to a noon, and returns that day.
func (s *shop) atNoon() (books.Date, reconcile.Period) {
	s.bank.Advance(s.Now().Truncate(24 * time.Hour).Add(36 * time.Hour).Sub(s.Now()))
	date := books.DateOf(s.Now(), time.UTC)
	return date, got(reconcile.Days(date, date, time.UTC))(s.t)
}

func kinds(r reconcile.Result) (all []string) {
	for _, d := range r.Differences {
		m := d.Statement
		if m == nil {
			m = d.Ledger
		}
		all = append(all, fmt.Sprint(d.Kind, " ", m.Type, " ", m.Amount))
	}
	return all
}

func TestDifferencesFromTheCheckoutsListAreNamedAndMended(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		_, today := s.atNoon()
		order, payment := s.paid()
		got(s.Refund(t.Context(), orders.RefundRequest{Key: "ours", Payment: payment, Amount: 100}))(t)
		got(s.Refund(t.Context(), orders.RefundRequest{Key: "cash", Payment: payment, Amount: 50, Outside: true}))(t)
		result := got(s.reconciler().WithCheckout(t.Context(), today))(t)
		both := reconcile.Side{Payments: 500, Refunds: 100}
		want(t, "a sound day", result, reconcile.Result{
			From: today.From, Until: today.Until, Matched: 2, Totals: []reconcile.Total{{Currency: "CNY", Ledger: both, Statement: both}},
		})

		s.bank.Take(order.ID, 500, "CNY")
		byHand := got(s.bank.GiveBack("", payment, 70))(t)
		must(t, s.Settle(t.Context(), orders.Notice{ID: "phantom", Order: order.ID, Amount: 300, Currency: "CNY"}))
		want(t, "differences", kinds(got(s.reconciler().WithCheckout(t.Context(), today))(t)),
			[]string{"not_in_ledger payment 500", "not_in_ledger refund 70", "not_in_statement payment 300"})

		s.bank.Advance(72 * time.Hour)
		_, later := s.atNoon()
		got(s.Refund(t.Context(), orders.RefundRequest{Key: "theirs", Payment: payment, Amount: 70, Outside: true, TheirID: byHand.ID}))(t)
		want(t, "after mending", kinds(got(s.reconciler().TakeIn(t.Context(), today))(t)), []string{"not_in_statement payment 300"})
		want(t, "exceptions", s.exceptions(), []string{"paid_twice 500", "paid_twice 300"})
		want(t, "the day of the mending", kinds(got(s.reconciler().WithCheckout(t.Context(), later))(t)), nil)
	})
}

func TestAPaymentOfAnUnknownOrderIsNotTakenIn(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		_, today := s.atNoon()
		s.bank.Take("GONE", 500, "CNY")
		want(t, "differences", kinds(got(s.reconciler().TakeIn(t.Context(), today))(t)), []string{"not_in_ledger payment 500"})
	})
}

func TestAPaymentThatTheSidesDateOnDifferentDaysIsNoDifference(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		_, first := s.atNoon()
		order, _ := s.begin()
		taken := s.bank.Take(order.ID, 500, "CNY")
		_, second := s.atNoon()
		must(t, s.Settle(t.Context(), orders.Notice{ID: taken.ID, Order: order.ID, Amount: 500, Currency: "CNY", PaidAt: second.From}))
		for _, period := range []reconcile.Period{first, second} {
			result := got(s.reconciler().WithCheckout(t.Context(), period))(t)
			want(t, "matched and different", []int{result.Matched, len(result.Differences)}, []int{1, 0})
		}
	})
}

func TestEachDayIsComparedAndADifferenceStandsUntilItIsDealtWith(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		date, _ := s.atNoon()
		daily := &reconcile.Daily{Reconciler: s.reconciler()}
		days := func() int { return len(got(s.Ledger.Reconciliations(t.Context(), ledger.Page{Limit: 100}))(t)) }
		after := func(d time.Duration) { t.Helper(); s.bank.Advance(d); must(t, daily.Round(t.Context())) }
		_, payment := s.paid()
		byHand := got(s.bank.GiveBack("", payment, 70))(t)
		after(0)
		want(t, "days of the first run", days(), 3)
		fails(daily.Check(t.Context(), date))(t, reconcile.ErrNotOver)
		s.wantAlarms()

		s.bank.SetFault(till.Down)
		for range 2 {
			s.bank.Advance(3 * 24 * time.Hour)
			fails(0, daily.Round(t.Context()))(t, nil)
		}
		s.wantAlarms("unreconciled/unchecked")
		s.bank.SetFault(till.Sound)
		after(0)
		want(t, "days after the outage", days(), 9)
		s.wantAlarms("unreconciled/differences")

		s.restart()
		daily = &reconcile.Daily{Reconciler: s.reconciler()}
		after(0)
		s.wantAlarms("unreconciled/differences")
		got(s.Refund(t.Context(), orders.RefundRequest{Key: "k", Payment: payment, Amount: 70, Outside: true, TheirID: byHand.ID}))(t)
		after(time.Hour)
		s.wantAlarms()
	})
}

func TestAnAcceptedDayStandsAgainIfItDiffersMore(t *testing.T) {
	t.Parallel()
	s := newShop(t, startPlatform(t))
	date, _ := s.atNoon()
	daily := &reconcile.Daily{Reconciler: s.reconciler()}
	check := func() { s.bank.Advance(24 * time.Hour); got(daily.Check(t.Context(), date))(t) }
	s.bank.Take("GONE", 500, "CNY")
	check()
	must(t, daily.Accept(t.Context(), date, "another shop's"))
	check()
	s.wantAlarms()
	s.bank.Advance(-48 * time.Hour)
	s.bank.Take("GONE", 500, "CNY")
	check()
	s.wantAlarms("unreconciled/differences")
}
