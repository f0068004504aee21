package sales_test

import (
	"slices"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/wire"
)

// backUp returns a function that restores the ledger as it is now. That returns what the gate then has to hand back.
func (s *shop) backUp() (restore func() []wire.Record) {
	s.close()
	backup := s.copyOf(s.database)
	s.open()
	return func() []wire.Record {
		must(s.t, s.Tend(s.t.Context()))
		atGate := s.feed()
		s.close()
		s.database = backup
		s.open()
		return atGate
	}
}

func (s *shop) handBack(records []wire.Record) {
	s.t.Helper()
	must(s.t, s.Ledger.Feed(north).Accept(s.t.Context(), records, nil))
	want(s.t, "set aside", got(s.Ledger.Asides(s.t.Context(), all))(s.t), nil)
}

func TestARestoredCloudTakesItsBookingsBack(t *testing.T) {
	t.Parallel()
	for name, shuffle := range map[string]func([]wire.Record){"in order": func([]wire.Record) {}, "backwards": slices.Reverse[[]wire.Record]} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, s *shop) {
				held, old := s.hold("A1"), s.buy("B1")
				restore := s.backUp()
				s.settle(noticeFor(held))
				pair, repeated, brief := s.buy("A2", "A3"), s.buy("A4"), s.buy("B2", "B3")
				s.pass(time.Minute)
				got(s.CancelBooking(t.Context(), old.ID))(t)
				got(s.CancelBooking(t.Context(), brief.ID))(t)
				s.buy("B2")
				before, passes := s.sums(), s.passes()

				atGate := restore()
				want(t, "before the gate is back", s.settle(noticeFor(repeated)).Exception, orders.UnknownOrder)
				shuffle(atGate)
				s.handBack(atGate)
				s.handBack(atGate)
				s.wantMap("ssss fsff")
				want(t, "the books", s.sums(), before)
				want(t, "the passes", s.passes(), passes)
				want(t, "a repeat", s.settle(noticeFor(pair)), ledger.Receipt{Honoured: true, Repeat: true})
				pair.HeldUntil = pair.MadeAt
				want(t, "the booking", s.reread(pair), pair)
				want(t, "refunds that may have been made already", s.endRefunds(orders.Succeeded), 0)
				want(t, "exceptions", slices.Sorted(slices.Values(s.exceptions())), []string{"booking_cancelled 1000", "booking_cancelled 2000"})
				want(t, "the alarm", s.Alarms.Stands(alarm.SoldTwice, ""), false)

				want(t, "on its way back", got(s.CancelBooking(t.Context(), pair.ID))(t).Refunding, 2000)
				s.buy("A2")
			})
		})
	}
}

func TestSalesOfASlotThatARestoreLostBindTheOneScheduledAnew(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		restore, encore := s.backUp(), match
		encore.Start, encore.End = match.End, match.End.Add(time.Hour)
		s.slot = got(s.Schedule(t.Context(), "arena", "east", encore))(t)
		first, lost := s.buy("A1", "A2"), s.slot

		atGate := restore()
		s.slot = got(s.Schedule(t.Context(), "arena", "east", encore))(t)
		paying := s.hold("A2")
		s.handBack(atGate)
		s.wantMap("ssff ffff")
		wantRefusal(t, errorOf(s.replica().try("A1")), bays.Taken)
		want(t, "a hold from before the gate was back", s.settle(noticeFor(paying)).Exception, orders.BaysGone)
		want(t, "slots on sale", len(got(s.OnSale(t.Context(), "arena", 10))(t)), 2)

		got(s.CancelSlot(t.Context(), lost.ID))(t)
		want(t, "on its way back", s.reread(first).Refunding, 2000)
		s.wantMap("ffff ffff")
	})
}

func TestARestoredSaleIsNotCountedInASlotOfOtherKinds(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		layout, vans := bays.Grid(2, 4), match
		layout.Rows[1].Cells[3].Kind, vans.Prices = bays.Large, bays.Prices{bays.Large: price}
		s.draw(layout)
		beside := got(s.Schedule(t.Context(), "arena", "east", vans))(t)
		restore := s.backUp()
		s.buy("A1")
		s.handBack(restore())
		s.wantMap("sfff fffx")
		s.slot = beside
		s.wantMap("xxxx xxxf")
	})
}

func TestABaySoldAgainBeforeItsGateIsBackRaisesAnAlarm(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		restore := s.backUp()
		first := s.buy("A1")
		atGate := restore()
		second := s.buy("A1")
		s.handBack(atGate)
		must(t, s.Tend(t.Context()))
		want(t, "clashes", got(s.Ledger.SoldTwice(t.Context()))(t), []ledger.Clash{{Lot: "arena", Zone: "east", Bay: "A1", Earlier: first.ID, Later: second.ID}})
		want(t, "the alarm", s.Alarms.Stands(alarm.SoldTwice, ""), true)
		got(s.CancelBooking(t.Context(), second.ID))(t)
		s.endRefunds(orders.Succeeded)
		want(t, "the alarm", s.Alarms.Stands(alarm.SoldTwice, ""), false)
		s.wantMap("sfff ffff")
		s.wantBooks("charged 1000, paid 1000, overpaid 0, refunded 1000, tax 200")
	})
}

func TestASaleThatComesBackToACancelledSlotIsRefunded(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		restore := s.backUp()
		s.buy("A1", "A2")
		atGate := restore()
		got(s.CancelSlot(t.Context(), s.slot.ID))(t)
		s.handBack(atGate)
		want(t, "refunds", s.endRefunds(orders.Succeeded), 1)
		want(t, "the passes", s.passes(), nil)
		s.wantBooks("charged 0, paid 0, overpaid 0, refunded 2000, tax 0")
	})
}
