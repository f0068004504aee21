package checkout_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/sim/till"
)

func (s *shop) wantFollowed(n int) {
	s.t.Helper()
	want(s.t, "checkouts followed", len(got(s.Ledger.FollowedCheckouts(s.t.Context(), string(s.Settings.Driver)))(s.t)), n)
}

func TestAPaymentCountsOnceWhetherItIsToldOrFound(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		told, page := s.begin()
		got(till.Pay(t.Context(), page))(t)
		s.hear()
		want(t, "paid by its notice", s.stay(told).Paid, 500)

		found, page := s.begin()
		got(till.Pay(t.Context(), page))(t)
		s.after(0)
		want(t, "paid by polling", s.stay(found).Paid, 500)

		s.hear()
		want(t, "paid after both", s.stay(told).Paid+s.stay(found).Paid, 1000)
		want(t, "exceptions", s.exceptions(), nil)
		s.wantFollowed(0)
	})
}

func TestALostNoticeIsFoundAfterDaysAway(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		order, page := s.begin()
		got(till.Pay(t.Context(), page))(t)
		s.restart()
		s.bank.SetFault(till.Down)
		s.after(72 * time.Hour)
		s.after(11 * time.Second)
		s.wantAlarms("checkout/")
		s.bank.SetFault(till.Sound)
		s.after(time.Minute)
		want(t, "paid", s.stay(order).Paid, 500)
		want(t, "whether the car may leave", s.stay(order).LeaveBy.After(s.Now()), true)
		s.after(0)
		s.wantAlarms()
	})
}

func TestDriversOfOneOrderShareItsPage(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		order, page := s.begin()
		s.restart()
		var phones sync.WaitGroup
		for range 8 {
			phones.Go(func() {
				if again, err := s.Begin(t.Context(), order, checkout.Trip{ReturnURL: "https://other.invalid"}); again != page || err != nil {
					t.Errorf("got %q and %v, want %q", again, err, page)
				}
			})
		}
		phones.Wait()
	})
}

func TestACheckoutIsClosedOnceItsOrderNoLongerHolds(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		abandoned, abandonedPage := s.begin()
		inCash, inCashPage := s.begin()
		s.after(0)
		s.takeCash(inCash)
		s.after(0)
		fails(till.Pay(t.Context(), inCashPage))(t, nil)
		fails(s.Begin(t.Context(), inCash, trip))(t, checkout.ErrOver)

		s.after(orders.Hold)
		fails(till.Pay(t.Context(), abandonedPage))(t, nil)
		fails(s.Begin(t.Context(), abandoned, trip))(t, checkout.ErrOver)
		got(till.Pay(t.Context(), got(s.Begin(t.Context(), got(s.Ledger.OrderFor(t.Context(), abandoned.Stay))(t), trip))(t)))(t)
		s.after(orders.Afterwards + time.Minute)
		want(t, "paid by the next order", s.stay(abandoned).Paid, 500)
		s.wantFollowed(0)
	})
}

func TestBeginRefusesWhatCannotBePaid(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		first, _ := s.begin()
		s.after(orders.Hold)
		order := got(s.Ledger.OrderFor(t.Context(), first.Stay))(t)
		s.bank.SetFault(till.Mute)
		fails(s.Begin(t.Context(), order, trip))(t, checkout.ErrUnavailable)
		s.bank.SetFault(till.Sound)
		got(s.Begin(t.Context(), order, trip))(t)

		s.Settings.Minimum = map[string]int64{"CNY": 501}
		fails(s.Begin(t.Context(), order, trip))(t, checkout.ErrAmount)
		fails(0, s.PayTest(t.Context(), order.ID))(t, checkout.ErrNotTest)

		s.bank.System, s.bank.settings = checkout.Pretend{}, config.Checkout{Driver: config.CheckoutTest}
		s.restart()
		fails(s.Begin(t.Context(), order, trip))(t, checkout.ErrOver)
		next := got(s.Ledger.OrderFor(t.Context(), first.Stay))(t)
		want(t, "the page of another checkout", got(s.Begin(t.Context(), next, trip))(t), "/pay/test/"+next.ID)
	})
}

func TestAPaymentThatCrossesWithCashIsRefundedThroughItsCheckout(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		order, page := s.begin()
		s.takeCash(order)
		got(till.Pay(t.Context(), page))(t)
		s.after(0)
		want(t, "exceptions", s.exceptions(), []string{"overpaid 500"})

		key := got(s.Ledger.Exceptions(t.Context(), "", ledger.Page{Limit: 1}))(t)[0].Key
		var clicks sync.WaitGroup
		for range 8 {
			clicks.Go(func() {
				if _, err := s.Refund(t.Context(), orders.RefundRequest{Key: "k", Exception: key}); err != nil {
					t.Error(err)
				}
			})
		}
		clicks.Wait()
		s.hear()
		want(t, "refunds made, and what the stay has paid", []int{len(s.bank.Refunds()), int(s.stay(order).Paid)}, []int{1, 500})
		want(t, "exceptions", s.exceptions(), nil)
	})
}

func TestARefundWhoseAnswerIsLostEndsAfterARestart(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		order, payment := s.paid()
		s.bank.SetFault(till.Mute)
		r := got(s.Refund(t.Context(), orders.RefundRequest{Key: "k", Payment: payment, Amount: 200}))(t)
		want(t, "its state, and what is paid", []any{r.State, int(s.stay(order).Paid)}, []any{orders.Pending, 500})

		s.restart()
		s.bank.SetFault(till.Down)
		s.after(48 * time.Hour)
		s.wantAlarms("refund/unsent")
		s.bank.SetFault(till.Sound)
		s.after(time.Hour)
		want(t, "its outcome", got(s.Ledger.Refund(t.Context(), r.ID))(t).Outcome, orders.Outcome{State: orders.Succeeded, TheirID: s.bank.Refunds()[0].ID})
		want(t, "refunds made, and what is paid", []int{len(s.bank.Refunds()), int(s.stay(order).Paid)}, []int{1, 300})
		s.after(0)
		s.wantAlarms()
	})
}

func TestAFailedRefundRaisesAnAlarmAndCanBeMadeAgain(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		order, payment := s.paid()
		s.bank.BeginRefundsAs(till.Pending)
		request := orders.RefundRequest{Key: "first", Payment: payment}
		got(s.Refund(t.Context(), request))(t)
		fails(s.Refund(t.Context(), orders.RefundRequest{Key: "meanwhile", Payment: payment}))(t, ledger.ErrConflict)
		s.bank.MoveRefunds(till.Pending, till.Failed)
		s.after(0)
		s.after(0)
		s.wantAlarms("refund/failed")
		want(t, "its key again", got(s.Refund(t.Context(), request))(t).State, orders.Failed)

		got(s.Refund(t.Context(), orders.RefundRequest{Key: "second", Payment: payment}))(t)
		s.bank.MoveRefunds(till.Pending, till.Succeeded)
		s.after(0)
		s.wantAlarms()
		want(t, "refunds made, and what is paid", []int{len(s.bank.Refunds()), int(s.stay(order).Paid)}, []int{2, 0})
	})
}

func TestANewRefundDoesNotWaitBehindARushOfCheckouts(t *testing.T) {
	t.Parallel()
	s := newShop(t, startPlatform(t))
	_, payment := s.paid()
	for range 20 {
		s.begin()
	}
	r := got(s.Ledger.RequestRefund(t.Context(), orders.RefundRequest{Key: "k", Payment: payment}, s.Refunder()))(t)
	want(t, "the first errand", got(s.FirstDue(t.Context()))(t), r.ID)
}

func TestRefundAlarmsOutlastTheCheckout(t *testing.T) {
	t.Parallel()
	s := newShop(t, startPlatform(t))
	_, payment := s.paid()
	s.bank.BeginRefundsAs(till.Pending)
	r := got(s.Refund(t.Context(), orders.RefundRequest{Key: "k", Payment: payment}))(t)
	got(s.Resolve(t.Context(), r.ID, orders.Outcome{State: orders.Failed, Failure: "the account is closed"}))(t)

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	s.Alarms = alarm.NewSet(func(alarm.Alarm, bool) { stop() })
	checkout.WatchRefunds(ctx, s.Ledger, s.Alarms, s.Log)
	s.wantAlarms("refund/failed")
}

func TestARefundThatAPersonHasEndedIsNeverSent(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		_, payment := s.paid()
		s.bank.SetFault(till.Down)
		r := got(s.Refund(t.Context(), orders.RefundRequest{Key: "k", Payment: payment}))(t)
		got(s.Resolve(t.Context(), r.ID, orders.Outcome{State: orders.Failed, Failure: "the account is closed"}))(t)
		s.bank.SetFault(till.Sound)
		s.after(time.Hour)
		want(t, "refunds made", s.bank.Refunds(), nil)
		fails(s.Resolve(t.Context(), r.ID, orders.Outcome{State: orders.Succeeded}))(t, ledger.ErrConflict)
	})
}

func TestARefundThatTheBankSendsBackIsReturned(t *testing.T) {
	t.Parallel()
	b, _ := startStripe(t)
	s := newShop(t, b)
	_, payment := s.paid()
	r := got(s.Refund(t.Context(), orders.RefundRequest{Key: "k", Payment: payment}))(t)
	b.MoveRefunds(till.Succeeded, till.Failed)
	s.hear()
	s.after(0)
	want(t, "its outcome", got(s.Ledger.Refund(t.Context(), r.ID))(t).Outcome, orders.Outcome{State: orders.Returned, TheirID: "re_1", Failure: "expired_or_canceled_card"})
	s.wantAlarms("refund/failed")
	got(s.Ledger.DismissRefund(t.Context(), r.ID, "paid in cash"))(t)
	s.after(0)
	s.wantAlarms()
}

func TestTheTestCheckoutPaysOnceAndRefunds(t *testing.T) {
	t.Parallel()
	s := newShop(t, bank{System: checkout.Pretend{}, Till: till.New("", ""), settings: config.Checkout{Driver: config.CheckoutTest}})
	order, _ := s.begin()
	for range 2 {
		must(t, s.PayTest(t.Context(), order.ID))
	}
	s.after(0)
	s.wantFollowed(0)
	got(s.Refund(t.Context(), orders.RefundRequest{Key: "k", Payment: "test-" + order.ID, Amount: 100}))(t)
	want(t, "paid", s.stay(order).Paid, 400)
}
