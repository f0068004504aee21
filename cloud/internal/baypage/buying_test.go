package baypage

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/words/wordstest"
)

func TestEachLanguageHasEveryMessageThatIsUsedAndNoOther(t *testing.T) {
	wordstest.Check(t, "kind_", "state_")
}

func TestTheListNamesNoPriceAtWhichNoBayIsLeft(t *testing.T) {
	d := newVenue(t).driver()
	d.open("/pay/central/bays").shows("From 0.00 CNY")
	d.hold("A2")
	d.pass(time.Second)
	d.open("/pay/central/bays").shows("28 left From 20.00 CNY")
	d.hold("A1")
	d.open("/pay/central/bays").shows("27 left 20.00 CNY")
}

func TestADriverPicksHoldsPaysAndComesBack(t *testing.T) {
	v := newVenue(t)
	d := v.driver()
	d.open("/pay/central").follow(`id="reserve"`).shows("The <final> North stand 2026-03-02 18:00 – 22:00", "29 left").hides("<final>").
		follow("slot").shows("Pick up to 4", "Charging 30.00 CNY 1 left", "Accessible No charge", box("B7", "free", "")).hides("Large")
	held := d.pick("A1", "B7").shows("Row B, bay 7", "Total 50.00 CNY", "15 min to pay").press("hold", " 沪a·12345 ", "ｋｌｍ-4 b17")
	held.shows("Held for you until 12:15", `data-left="900000"`, "Row A, bay 1 沪A12345", "Row B, bay 7 KLM4B17", "Pay 50.00 CNY")

	v.pass(time.Minute)
	d.open(v.path).shows(box("B7", "held", " disabled"), "You are holding A1, B7").follow("own-hold").shows(`data-left="840000"`)
	held.press("pay").shows("Test checkout").follow(`id="cancel"`).shows("Payment cancelled", "Pay 50.00 CNY").pay().
		shows("Booked Drive in from 17:30", "After 22:00", "Row B, bay 7 KLM4B17", "Central Parking Ltd", "Total paid 50.00 CNY", "VAT at 6% 2.83 CNY")

	v.pass(time.Second)
	v.driver().open(v.path).shows(box("B7", "sold", " disabled"))
	d.open("/pay/central/bays").shows("Your bookings", "Booked A1, B7 ›").follow("slot").shows("Row A, bay 1")
	v.driver().open(held.at.Path+"?lang=zh").shows("预订成功", "B 排 7 号", "实付金额 50.00 CNY")
	v.pass(10 * time.Hour)
	held.reload().shows("This booking is over", "Total paid 50.00 CNY")
}

func TestABayThatCostsNothingIsBookedAtOnce(t *testing.T) {
	v := newVenue(t)
	v.setCheckout("", nil)
	v.driver().hold("A2").shows("Booked", "Row A, bay 2 CARA2").hides(`id="receipt"`)
	v.driver().pick("B1").shows("takes no payment by phone").hides(`id="hold"`)
	v.driver().open("/pay/other").shows("Pay for parking").hides(`id="reserve"`)
}

func TestWhoLosesARaceKeepsTheOtherPicksAndThePlates(t *testing.T) {
	v := newVenue(t)
	slow := v.driver()
	form := slow.pick("B1", "B2")
	v.driver().hold("B2").shows("Held for you")
	form.press("hold", "沪A11111", "沪A22222").shows("Someone else got B2 first", box("B1", "free", " checked"), box("B2", "held", " disabled"))
	slow.pick("B0", "B3", "B1").shows(`id="plate-0" name="plate" value="沪A22222"`, `id="plate-1" name="plate" value="沪A11111"`).
		press("hold", "沪A22222", "沪A11111").shows("Held for you")
	slow.pick("C1").hides("沪A")
	v.driver().pick("B2").shows("Someone else got B2 first")
}

func TestASecondTapFindsTheFirstOnesHold(t *testing.T) {
	v := newVenue(t)
	form := v.driver().pick("B1")
	first := form.press("hold", "AB12")
	for range mostRepeats + 1 {
		// The first answer never arrived, so the phone has no cookie.
		form.driver = v.driver()
		if again := form.press("hold", "AB12").shows("Held for you"); again.at.Path != first.at.Path {
			t.Fatalf("the taps led to %s and %s", first.at, again.at)
		}
	}
	first.pick("B1").shows("Held for you")
}

func TestFaultyPicksAndPlatesHoldNothing(t *testing.T) {
	v := newVenue(t)
	d := v.driver()
	d.pick("B1", "B2", "B3", "B4").press("hold", "ab 12", `"><`, "AB-12", strings.Repeat("A", 25)).
		want(http.StatusUnprocessableEntity, `value="ab 12"`, `value="&#34;&gt;&lt;"`, `"fault-1"`, "given for another bay", `"fault-3"`).hides(`"fault-0"`)
	d.pick("B1", "B2", "B3", "B4", "B5").shows("One booking has at most 4")
	d.pick().shows("Pick up to 4")
	d.pick("Z9", "<b>Z").shows("Pick up to 4").hides("<b>Z", "Someone else")
	d.pick("B1", "B2").press("hold", "AB12").shows("Pick up to 4")
	d.send(http.MethodPost, v.path+"/hold", "bay=B1&plate="+strings.Repeat("A", maxForm)).shows("Pick up to 4")
	d.header.Set("Sec-Fetch-Site", "cross-site")
	d.hold("B1").shows("Pick up to 4")
	if all, err := v.sales.Bookings(t.Context(), ledger.BookingQuery{Lot: "central"}, ledger.Page{Limit: 10}); err != nil || len(all) > 0 {
		t.Errorf("bookings: %v, %v", all, err)
	}
}

func TestAHoldThatIsGivenUpOrLapsesCanBeTriedAgain(t *testing.T) {
	v := newVenue(t)
	again := v.driver().hold("B1").press("release").shows("You gave up this hold").hides(`id="pay"`).follow(`id="again"`).shows(`value="CARB1"`).press("hold", "AB12")
	v.pass(15 * time.Minute)
	again.press("pay").shows("Your hold ended at 12:15").follow(`id="to-map"`).shows(box("B1", "free", ""))
	v.pass(5*time.Hour + 40*time.Minute)
	again.reload().shows("Your hold ended", "Sales closed at 17:55").hides(`id="again"`)
}

func TestALatePaymentGetsItsBaysOrARefund(t *testing.T) {
	v := newVenue(t)
	lucky, unlucky := v.driver().hold("B1").press("pay"), v.driver().hold("B2").press("pay")
	order := "/pay/central/order/" + strings.TrimPrefix(lucky.at.Path, "/pay/test/")
	lucky.open(order).shows("Waiting for your payment", "data-awaiting")
	v.pass(16 * time.Minute)
	lucky.open(order).shows("no payment has arrived yet", "do not pay again")
	v.driver().hold("B2").shows("Held for you")

	lucky.press("pretend").shows("Booked", "Row B, bay 1")
	late := unlucky.press("pretend").shows("Your payment came too late", "20.00 CNY is due back to you").hides("Drive in")
	v.must(v.sales.Tend(t.Context()))
	late.reload().shows("20.00 CNY is being refunded", " data-unsettled>")
	running, stop := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { v.options.Checkout.Run(running); close(done) }()
	defer func() { stop(); <-done }()
	for !strings.Contains(late.reload().shows().text(), "has been refunded") {
		time.Sleep(100 * time.Millisecond)
	}
	late.reload().shows("Refunded −20.00 CNY", "Total after refunds 0.00 CNY").hides(" data-unsettled>")
}

func TestCancellationsAndClosedSalesAreExplained(t *testing.T) {
	v := newVenue(t)
	one, other, held := v.driver().hold("B1").pay(), v.driver().hold("B2").pay(), v.driver().hold("B3")
	_, err := v.sales.CancelBooking(t.Context(), one.bookingID())
	v.must(err)
	one.reload().shows("This booking has been cancelled", "20.00 CNY is being refunded")
	form := v.driver().pick("B4")
	_, err = v.sales.CancelSlot(t.Context(), v.slot.ID)
	v.must(err)
	other.reload().shows("This event has been cancelled", "20.00 CNY is being refunded").hides("Drive in")
	held.press("pay").shows("This event has been cancelled").hides("CNY is", `id="again"`)
	form.press("hold", "AB12").shows("This event has been cancelled")
	form.open("/pay/central/bays").shows("No bays are on sale")

	v.schedule("", time.Hour, bays.Prices{bays.Charging: 3000})
	form = v.driver().pick("A1")
	v.pass(55 * time.Minute)
	form.press("hold", "AB12").shows("North stand", "Sales closed at 12:55")
	v.pass(5 * time.Hour)
	form.reload().shows("This time has passed")
}

func TestAFullSlotSaysWhetherBaysMayComeBack(t *testing.T) {
	v := newVenue(t)
	v.schedule("", 24*time.Hour, bays.Prices{bays.Charging: 3000})
	held := v.driver().hold("A1")
	v.driver().open(v.path).shows("The last bays are held")
	held.pay()
	v.pass(time.Second)
	v.driver().open(v.path).shows("Sold out").open("/pay/central/bays").shows("Sold out ›")
}

type brokenBank struct{ checkout.Pretend }

func (brokenBank) Open(context.Context, orders.Checkout) (orders.Session, error) {
	return orders.Session{}, errors.New("down")
}

func TestAHoldOutlastsACheckoutThatIsDown(t *testing.T) {
	v := newVenue(t)
	v.setCheckout(config.CheckoutPlatform, brokenBank{})
	v.driver().hold("B1").press("pay").want(http.StatusServiceUnavailable, "your hold stands", "Pay 20.00 CNY")
}

func TestNothingOfABookingReachesAStranger(t *testing.T) {
	v := newVenue(t)
	var secrets []string
	for _, p := range []page{v.driver().hold("B1"), v.driver().hold("B2").pay()} {
		b, err := v.sales.Booking(t.Context(), p.bookingID())
		v.must(err)
		secrets = append(secrets, b.ID.String(), b.Order, string(b.Bays[0].Plate))
		for _, elsewhere := range []string{"/pay/other/booking/" + b.ID.String(), "/pay/other/order/" + b.Order, "/pay/central/booking/" + v.slot.ID.String()} {
			p.open(elsewhere).want(http.StatusNotFound).hides("CARB")
		}
	}
	v.pass(time.Second)
	for _, stranger := range []*driver{v.driver(), v.program()} {
		for _, path := range []string{"/pay/central/bays", v.path, v.path + "/map", v.path + "/hold?bay=B1&bay=B2", v.path + "/hold?bay=B3&again=B1"} {
			stranger.open(path).shows().hides(secrets...)
		}
		stranger.open("/pay/other/bays/" + v.slot.ID.String()).want(http.StatusNotFound)
	}
	v.program().send(http.MethodPost, v.path+"/hold", `{"picks":[{"bay":"B1","plate":"X1"}]}`).want(http.StatusConflict).hides(secrets...)
}

func TestAProgramBuysInJSON(t *testing.T) {
	v := newVenue(t)
	d := v.program()
	hold := func(picks string) page { return d.send(http.MethodPost, v.path+"/hold", `{"picks":[`+picks+`]}`) }
	d.open("/pay/central/bays").shows(v.slot.ID.String(), `"free":29`).hides("layout")
	d.open(v.path).shows(`"layout":{"rows":[{"label":"A"`, `"max_per_booking":4`)
	b := decode[bookingJSON](hold(`{"bay":"b1","plate":"ab 12"}`).shows(`"state":"held"`, `"left_ms":900000`, `"plate":"AB12"`))
	d.open(v.path + "/map").shows(`"rows":["ffxfffffff","hfffffffff","ffffffffff"]`)
	hold(`{"bay":"B1","plate":"X1"},{"bay":"B2","plate":"X2"}`).want(http.StatusConflict, `"reason":"taken","bays":["B1"]`)
	hold(`{"bay":"A3","plate":"X1"}`).want(http.StatusUnprocessableEntity, `"reason":"not_for_sale"`)
	hold(``).want(http.StatusUnprocessableEntity, `"reason":"no_bays"`)
	hold(`{`).want(http.StatusBadRequest, "not the JSON expected")
	d.open("/pay/central/booking/1").want(http.StatusNotFound, `"status":404`)

	d.send(http.MethodPost, b.Path, "").shows(`{"checkout_url":"/pay/test/` + b.Order)
	d.send(http.MethodPost, "/pay/test/"+b.Order, "").shows(`"state":"confirmed"`, `"paid":2000`)
	d.send(http.MethodPost, b.Path, "").want(http.StatusConflict, "can no longer be paid")
	d.send(http.MethodPost, b.Path+"/release", "").shows(`"state":"confirmed"`)
	d.send(http.MethodPost, decode[bookingJSON](hold(`{"bay":"B2","plate":"X2"}`)).Path+"/release", "").shows(`"state":"lapsed"`)
}

func TestTheMapIsSentCompressed(t *testing.T) {
	v := newVenue(t)
	d := v.driver()
	d.header.Set("Accept-Encoding", "gzip")
	unpacked, err := gzip.NewReader(d.open(v.path).Body)
	v.must(err)
	if source, err := io.ReadAll(unpacked); err != nil || !strings.Contains(string(source), box("C10", "free", "")) {
		t.Errorf("the page is %q: %v", source, err)
	}
}
