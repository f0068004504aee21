package checkout_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/checkout/reconcile"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/internal/sim/till"
)

func TestABookingIsPaidRefundedAndReconciledAsAStayIs(t *testing.T) {
	eachShop(t, func(t *testing.T, s *shop) {
		_, today := s.atNoon()
		ctx, began := t.Context(), s.Now()
		seller := sales.New(sales.Options{Ledger: s.Ledger, Refunder: s.Refunder(), Now: s.Now})
		got(seller.PutZone(ctx, bays.Zone{Lot: north.Lot, ID: "east", Layout: bays.Grid(1, 2)}))(t)
		slot := got(seller.Schedule(ctx, north.Lot, "east", bays.Terms{Start: began.Add(time.Hour), End: began.Add(2 * time.Hour), Prices: bays.Prices{bays.Standard: 900}}))(t)
		begin := func(bay string) (bays.Booking, string) {
			b := got(seller.Hold(ctx, sales.Request{Slot: slot.ID, Picks: []bays.Pick{{Bay: bay, Plate: "AB123"}}}))(t)
			return b, got(s.Begin(ctx, got(s.Ledger.Order(ctx, b.Order))(t), trip))(t)
		}
		paid, page := begin("A1")
		got(till.Pay(ctx, page))(t)
		s.after(time.Minute)
		want(t, "with no notice", got(seller.Booking(ctx, paid.ID))(t).State, bays.Confirmed)
		s.hear()

		_, page = begin("A2")
		s.after(15 * time.Minute)
		fails(till.Pay(ctx, page))(t, nil)

		got(seller.CancelSlot(ctx, slot.ID))(t)
		s.restart()
		s.after(time.Minute)
		want(t, "refunded", got(seller.Booking(ctx, paid.ID))(t).Refunded, 900)
		want(t, "exceptions", s.exceptions(), nil)
		both := reconcile.Side{Payments: 900, Refunds: 900}
		want(t, "the day", got(s.reconciler().WithCheckout(ctx, today))(t), reconcile.Result{
			From: today.From, Until: today.Until, Matched: 2, Totals: []reconcile.Total{{Currency: "CNY", Ledger: both, Statement: both}},
		})
	})
}
