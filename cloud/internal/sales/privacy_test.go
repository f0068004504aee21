package sales_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

func (s *shop) wantPlates(b bays.Booking, wanted ...plate.Plate) {
	s.t.Helper()
	var plates []plate.Plate
	for _, bay := range s.reread(b).Bays {
		plates = append(plates, bay.Plate)
	}
	want(s.t, "plates", plates, wanted)
}

func TestAPlateIsExportedAndErasedFromBookings(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		rights := ledger.NewRights(s.Ledger)
		erase := func() []privacy.KeptRecord {
			return got(ledger.NewEraser(rights).Erase(t.Context(), "arena", "CARA1", "ann"))(t).Kept
		}
		lapsed := s.hold("A1", "A2")
		s.pass(holdFor)
		b := s.hold("A1", "A3")
		data := got(rights.PersonalData(t.Context(), "arena", "CARA1"))(t)
		if text := string(got(json.Marshal(data))(t)); len(data.Bookings) != 2 || strings.Contains(text, "CARA2") || strings.Contains(text, "CARA3") {
			t.Fatalf("the export is %s", text)
		}

		want(t, "kept while it is being paid for", erase(), []privacy.KeptRecord{{Reason: privacy.Booked}})
		s.wantPlates(lapsed, "", "CARA2")
		got(s.Release(t.Context(), b.ID))(t)
		want(t, "a payment for a car that is erased", s.settle(noticeFor(lapsed)).Exception, orders.BaysGone)
		want(t, "honoured", s.settle(noticeFor(b)).Honoured, true)
		want(t, "kept until it is used", erase(), []privacy.KeptRecord{{Reason: privacy.Booked}})
		s.wantPlates(b, "CARA1", "CARA3")

		request := orders.RefundRequest{Key: "k", Payment: noticeFor(b).ID, Amount: 1, Reason: "CARA1 was scratched"}
		refund := got(s.Ledger.RequestRefund(t.Context(), request, refunder))(t)
		s.pass(match.End.Sub(s.now()))
		want(t, "kept", erase(), nil)
		s.wantPlates(b, "", "CARA3")
		want(t, "the refund's reason", got(s.Ledger.Refund(t.Context(), refund.ID))(t).Reason, "(erased)")
		want(t, "bookings", got(rights.PersonalData(t.Context(), "arena", "CARA1"))(t).Bookings, nil)
	})
}

func TestAnExportDoesNotLeadToThePageWithABookingsOtherPlates(t *testing.T) {
	s := newShop(t, onSQLite(t))
	b := s.buy("A1", "A2")
	data := got(ledger.NewRights(s.Ledger).PersonalData(t.Context(), "arena", "CARA1"))(t)
	text := string(got(json.Marshal(data))(t))
	if !strings.Contains(text, `"paid":2000`) || strings.Contains(text, b.ID.String()) || strings.Contains(text, b.Order) {
		t.Errorf("the export is %s", text)
	}
}

func TestBookingsPlatesExpireByRunningTime(t *testing.T) {
	onEach(t, func(t *testing.T, s *shop) {
		s.publish("[retention]\nplate_days = 1")
		run := func(d time.Duration) {
			must(t, s.Ledger.Age(t.Context(), d))
			must(t, s.Ledger.Expire(t.Context()))
		}
		sold, lapsed := s.buy("A1"), s.hold("A2")
		run(time.Minute)
		s.pass(1000 * time.Hour)
		run(23 * time.Hour)
		s.wantPlates(lapsed, "CARA2")
		run(time.Hour)
		s.wantPlates(lapsed, "")
		s.wantPlates(sold, "CARA1")
		run(match.End.Sub(opening))
		s.wantPlates(sold, "")
		s.wantBooks("charged 1000, paid 1000, overpaid 0, refunded 0, tax 200")
	})
}
