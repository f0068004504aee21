package sales_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/sales"
)

func TestSalesCloseBeforeTheStartAndFollowTheLotFile(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		wantRefusal(t, errorOf(s.try("A1", "A2", "A3", "A4", "B1")), bays.TooManyBays)
		s.pass(match.Start.Sub(s.now()) - 5*time.Minute - time.Millisecond)
		last := s.hold("A1")
		want(t, "held until", last.HeldUntil, match.Start)
		s.pass(time.Millisecond)
		wantRefusal(t, errorOf(s.try("A2")), bays.SalesClosed)
		want(t, "honoured", s.settle(noticeFor(last)).Honoured, true)

		s.publish("[bays]\nclose_before = '0s'\nmax_per_booking = 5\nmax_per_client = 5\nhold_for = '1m'")
		five := got(s.Hold(t.Context(), sales.Request{Slot: s.slot.ID, Picks: picks("A2", "A3", "A4", "B1", "B2"), Client: "ann"}))(t)
		want(t, "held until", five.HeldUntil, s.now().Add(time.Minute))
		wantRefusal(t, errorOf(s.Hold(t.Context(), sales.Request{Slot: s.slot.ID, Picks: picks("B3"), Client: "ann"})), bays.TooManyHolds)
	})
}

func TestOverlappingSlotsNeverSellOneBay(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		layout := bays.Grid(2, 4)
		layout.Rows[1].Cells[0].Kind = bays.Charging
		s.draw(layout)
		other := match
		other.Start, other.End = match.End.Add(-time.Second), match.End.Add(time.Hour)
		wantRefusal(t, errorOf(s.Schedule(t.Context(), "arena", "east", other)), bays.Clash)
		other.Prices = bays.Prices{bays.Charging: 3000}
		charging := got(s.Schedule(t.Context(), "arena", "east", other))(t)
		other.Prices = bays.Prices{bays.Charging: 3000, bays.Standard: 1}
		wantRefusal(t, errorOf(s.ChangeSlot(t.Context(), charging.ID, onto(other))), bays.Clash)

		// A sold bay becomes one of the kind that the other slot sells.
		s.buy("A1")
		layout.Rows[0].Cells[0].Kind = bays.Charging
		s.draw(layout)
		s.wantMap("sfff xfff")
		s.slot = charging
		s.wantMap("xxxx fxxx")
		wantRefusal(t, errorOf(s.try("A1")), bays.NotForSale)
	})
}

func TestAClockThatIsSetBackRevivesNoHoldWhoseBayWentToAnotherSlot(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		lapsed := s.hold("A1")
		s.pass(holdFor)
		layout, vans := bays.Grid(2, 4), match
		layout.Rows[0].Cells[0].Kind, vans.Prices = bays.Large, bays.Prices{bays.Large: price}
		s.draw(layout)
		s.slot = got(s.Schedule(t.Context(), "arena", "east", vans))(t)
		s.buy("A1")
		s.pass(-time.Minute)
		want(t, "the late payment", s.settle(noticeFor(lapsed)).Exception, orders.BaysGone)
	})
}

func TestEditingALayoutDisturbsNoBooking(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		lapsed := s.hold("B2")
		s.pass(holdFor)
		sold, held := s.buy("B4"), s.hold("B3")
		s.draw(bays.Grid(2, 5))
		s.wantMap("fffff ffhsf")
		s.draw(bays.Grid(1, 4))
		s.wantMap("ffffx xxhsx")
		want(t, "the sold booking", s.reread(sold), sold)
		want(t, "the held one is honoured", s.settle(noticeFor(held)).Honoured, true)
		want(t, "the lapsed one", s.settle(noticeFor(lapsed)).Exception, orders.BaysGone)
		want(t, "the passes", s.passes(), []string{"B3 CARB3", "B4 CARB4"})

		moved := match
		moved.End = match.End.Add(time.Hour)
		wantRefusal(t, errorOf(s.ChangeSlot(t.Context(), s.slot.ID, onto(moved))), bays.InUse)
		wantRefusal(t, s.DeleteZone(t.Context(), "arena", "east"), bays.InUse)
	})
}

func TestAProcessWithAnOldMapSellsNothingTwiceAndAtNoOldPrice(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		other := s.replica()
		other.wantMap("ffff ffff")
		s.buy("A1")
		dearer := match
		dearer.Prices = bays.Prices{bays.Standard: 2 * price}
		got(s.ChangeSlot(t.Context(), s.slot.ID, onto(dearer)))(t)
		wantRefusal(t, errorOf(other.try("A1")), bays.Taken)
		want(t, "the amount", other.hold("A2").Amount, 2*price)
	})
}
