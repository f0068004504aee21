package sales_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/internal/ids"
)

func TestABookingIsPaidOnceAndByTheRightAmount(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		b := s.hold("A1", "B4")
		short, foreign, over, second := noticeFor(b), noticeFor(b), noticeFor(b), noticeFor(b)
		short.ID, short.Amount = "short", 1999
		foreign.ID, foreign.Currency = "foreign", "EUR"
		over.Amount, second.ID = 2300, "second"
		want(t, "too little", s.settle(short), ledger.Receipt{Exception: orders.Short})
		want(t, "other money", s.settle(foreign), ledger.Receipt{Exception: orders.WrongCurrency})
		s.wantMap("hfff fffh")
		want(t, "too much", s.settle(over), ledger.Receipt{Honoured: true, Exception: orders.Overpaid})
		want(t, "a repeat", s.settle(over), ledger.Receipt{Honoured: true, Repeat: true, Exception: orders.Overpaid})
		want(t, "a second", s.settle(second), ledger.Receipt{Exception: orders.PaidTwice})
		s.wantMap("sfff fffs")
		want(t, "the passes", s.passes(), []string{"A1 CARA1", "B4 CARB4"})
		want(t, "exceptions", s.exceptions(), []string{"paid_twice 2000", "overpaid 300", "wrong_currency 2000", "short 1999"})
		s.wantBooks("charged 2000, paid 6299, overpaid 4299, refunded 0, tax 400")

		for _, e := range got(s.Ledger.Exceptions(t.Context(), ledger.ExceptionOpen, all))(t) {
			got(s.Ledger.RequestRefund(t.Context(), orders.RefundRequest{Key: e.Key, Exception: e.Key}, refunder))(t)
		}
		s.endRefunds(orders.Succeeded)
		want(t, "exceptions", s.exceptions(), nil)
		want(t, "the state", s.reread(b).State, bays.Confirmed)
		s.wantBooks("charged 2000, paid 2000, overpaid 0, refunded 4299, tax 400")
	})
}

func TestALatePaymentGetsItsBaysOrARefund(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		lucky, toHolder, toBuyer, afterwards := s.hold("A1"), s.hold("A2", "A3"), s.hold("A4"), s.hold("B1")
		s.pass(holdFor)
		s.hold("A3")
		s.buy("A4")
		want(t, "still free", s.settle(noticeFor(lucky)), ledger.Receipt{Honoured: true})
		want(t, "one is held", s.settle(noticeFor(toHolder)), ledger.Receipt{Exception: orders.BaysGone})
		want(t, "sold", s.settle(noticeFor(toBuyer)), ledger.Receipt{Exception: orders.BaysGone})
		s.wantMap("sfhs ffff")
		s.pass(match.End.Sub(s.now()))
		want(t, "the slot is over", s.settle(noticeFor(afterwards)), ledger.Receipt{Exception: orders.BaysGone})
		want(t, "a repeat", s.settle(noticeFor(toHolder)), ledger.Receipt{Repeat: true, Exception: orders.BaysGone})

		s.restart()
		must(t, s.Tend(t.Context()))
		want(t, "exceptions that need a person", got(s.Ledger.OpenExceptions(t.Context()))(t), nil)
		want(t, "refunds", s.endRefunds(orders.Succeeded), 3)
		b := s.reread(toHolder)
		want(t, "the booking", fmt.Sprint(b.State, " ", b.Refunded), "too_late 2000")
		s.wantBooks("charged 2000, paid 2000, overpaid 0, refunded 4000, tax 400")
	})
}

func TestCancellingABookingFreesItsBaysAndRefundsWhatIsLeft(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		got(s.Ledger.PutDestination(t.Context(), ledger.Destination{Name: ledger.WebhookName("crm"), URL: "https://crm.invalid"}))(t)
		b, unpaid := s.buy("A1", "A2"), s.hold("B1")
		s.wantMap("ssff hfff")
		got(s.Ledger.RequestRefund(t.Context(), orders.RefundRequest{Key: "goodwill", Payment: b.Payment, Amount: 500}, refunder))(t)
		s.endRefunds(orders.Succeeded)
		s.wantBooks("charged 2000, paid 1500, overpaid 0, refunded 500, tax 300")
		for range 2 {
			want(t, "on its way back", got(s.CancelBooking(t.Context(), b.ID))(t).Refunding, 1500)
		}
		got(s.CancelBooking(t.Context(), unpaid.ID))(t)
		want(t, "paid once cancelled", s.settle(noticeFor(unpaid)), ledger.Receipt{Exception: orders.BookingCancelled})
		s.hold("A1", "B1")
		want(t, "the passes", s.passes(), nil)
		want(t, "refunds", s.endRefunds(orders.Succeeded), 2)
		s.wantBooks("charged 0, paid 0, overpaid 0, refunded 3000, tax 0")

		var told []string
		for _, d := range got(s.Ledger.Owed(t.Context(), ledger.WebhookName("crm"), 0, 10))(t) {
			var e events.Event
			must(t, json.Unmarshal(d.Payload, &e))
			told = append(told, fmt.Sprint(e.Type, " ", e.Data.Booking.Bays, " ", e.Data.Payment))
		}
		want(t, "events", told, []string{"booked [A1 A2] &{notice:" + b.Payment + " online 2000 CNY}", "booking_cancelled [A1 A2] <nil>"})
	})
}

func TestACancelledBookingIsRefundedInFullAfterAPersonsRefundOfHalfFails(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		b := s.buy("A1")
		half := got(s.Ledger.RequestRefund(t.Context(), orders.RefundRequest{Key: "goodwill", Payment: b.Payment, Amount: price / 2}, refunder))(t)
		got(s.CancelBooking(t.Context(), b.ID))(t)
		got(s.Ledger.RecordOutcome(t.Context(), half.ID, orders.Outcome{State: orders.Failed}))(t)
		s.endRefunds(orders.Succeeded)
		want(t, "refunded", s.reread(b).Refunded, price)
	})
}

func TestACancelledBookingIsRefundedThoughItsExcessWasDismissed(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		b := s.hold("A1")
		over := noticeFor(b)
		over.Amount++
		s.settle(over)
		excess := got(s.Ledger.Exceptions(t.Context(), ledger.ExceptionOpen, all))(t)[0]
		got(s.Ledger.DismissException(t.Context(), excess.Key, "Too little to send back"))(t)
		want(t, "on its way back", got(s.CancelBooking(t.Context(), b.ID))(t).Refunding, over.Amount)
	})
}

func TestARefundThatCannotBeMadeHereIsLeftToAPerson(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		failing, elsewhere := s.buy("A1"), s.hold("A2")
		signed := noticeFor(elsewhere)
		signed.Source = ""
		s.settle(signed)
		got(s.CancelSlot(t.Context(), s.slot.ID))(t)
		want(t, "refunds", s.endRefunds(orders.Failed), 1)
		want(t, "refunds tried again", s.endRefunds(orders.Failed), 0)
		want(t, "exceptions", s.exceptions(), []string{"booking_cancelled 1000", "booking_cancelled 1000"})
		want(t, "those that need a person", got(s.Ledger.OpenExceptions(t.Context()))(t), []ledger.ExceptionCount{{Lot: "arena", Count: 2}})
		want(t, "refunded", s.reread(failing).Refunded, 0)
	})
}

func TestASlotsCancellationOutlivesACrash(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		layout := bays.Grid(1, 60)
		s.draw(layout)
		for bay := range layout.Bays() {
			s.buy(bay.Name)
		}
		// The caller is gone once the first of the bookings are cancelled.
		ctx, crash := context.WithCancel(t.Context())
		s.Ledger.Watch(func(c ledger.Changes) {
			if len(c.Bookings) > 0 {
				crash()
			}
		})
		if _, err := s.CancelSlot(ctx, s.slot.ID); err == nil || len(s.passes()) == 0 {
			t.Fatalf("the cancellation was not cut short: %v", err)
		}
		s.restart()
		want(t, "refunds", s.endRefunds(orders.Succeeded), 60)
		want(t, "the passes", s.passes(), nil)
		s.wantBooks("charged 0, paid 0, overpaid 0, refunded 60000, tax 0")
		wantRefusal(t, errorOf(s.try("A1")), bays.SalesClosed)
	})
}

func TestAFreeBookingIsConfirmedAtOnceAndAskingAgainGivesIt(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		free := match
		free.Prices = bays.Prices{bays.Standard: 0}
		got(s.ChangeSlot(t.Context(), s.slot.ID, onto(free)))(t)
		request := sales.Request{ID: ids.New(), Slot: s.slot.ID, Picks: picks("A1")}
		b := got(s.Hold(t.Context(), request))(t)
		want(t, "the booking", fmt.Sprint(b.State, b.Order), "confirmed")
		s.wantMap("sfff ffff")
		want(t, "asking again", got(s.Hold(t.Context(), request))(t), b)
		want(t, "the passes", s.passes(), []string{"A1 CARA1"})
		want(t, "bays sold", s.sums().BaysSold, 1)
	})
}

func TestSalesAreCounted(t *testing.T) {
	s := newShop(t, onSQLite(t))
	s.buy("A1")
	got(s.Release(t.Context(), s.hold("A2").ID))(t)
	s.pass(time.Second)
	wantRefusal(t, errorOf(s.try("A1")), bays.Taken)
	var counts []string
	for _, family := range got(s.registry.Gather())(t) {
		for _, m := range family.GetMetric() {
			counts = append(counts, fmt.Sprint(family.GetName(), " ", m.GetLabel()[0].GetValue(), " ", m.GetCounter().GetValue()))
		}
	}
	want(t, "the counts", counts, []string{
		"boomgate_bay_holds_total held 2", "boomgate_bay_holds_total taken 1", "boomgate_bookings_total confirmed 1", "boomgate_bookings_total released 1",
	})
}
