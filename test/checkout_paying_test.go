package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/till"
)

func TestACheckoutFreesACarByItsNoticeOrWithoutOne(t *testing.T) {
	eachMerchant(t, func(t *testing.T, m *merchant, g *gate) {
		g.enter("TOLD1", "LOST22", "CRASH333")

		// From the pay page and back to it, while only the notice can tell of the payment.
		g.drive("out", "TOLD1", "unpaid")
		form := newRequest(t, rig.Client{URL: m.URL}, http.MethodPost, "/pay/central/stay/"+m.order("TOLD1").Stay.String(), "amount=500")
		form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		sent, err := http.DefaultTransport.RoundTrip(form)
		must(t, err)
		defer sent.Body.Close()
		m.bank.SetFault(till.Down)
		back, err := till.Pay(t.Context(), sent.Header.Get("Location"))
		must(t, err)
		m.passOn()
		g.awaitCar("out", "TOLD1", "paid")
		must(t, contains("the page that the driver comes back to", get(t, rig.Client{URL: back}, ""), "5.00"))
		m.bank.SetFault(till.Sound)

		g.drive("out", "LOST22", "unpaid")
		m.payAt(m.checkoutPage("LOST22"))
		g.awaitCar("out", "LOST22", "paid")

		g.drive("out", "CRASH333", "unpaid")
		page := m.checkoutPage("CRASH333")
		m.Kill()
		m.payAt(page)
		m.start()
		g.awaitCar("out", "CRASH333", "paid")

		m.passOn()
		m.awaitAgreement([]visit{{Plate: "CRASH333", Exit: "paid", Paid: fee}, {Plate: "LOST22", Exit: "paid", Paid: fee}, {Plate: "TOLD1", Exit: "paid", Paid: fee}}, g)
		g.wantPulses(3, 3)
		must(t, same("exceptions", m.exceptions(), nil))
		m.reconciled().wantComparison(3)
	})
}

func TestAPlatformsNoticeComesBackByKafka(t *testing.T) {
	t.Parallel()
	kafka := startKafka(t)
	m, sim := newPlatformMerchant(t)
	m.tables += kafka.Table()
	g := m.openUp()
	g.enter("AB123")
	g.drive("out", "AB123", "unpaid")
	page := m.checkoutPage("AB123")
	m.bank.SetFault(till.Down)
	m.payAt(page)
	must(t, kafka.Produce(t.Context(), sim.Notices()...))
	g.awaitCar("out", "AB123", "paid")
	m.bank.SetFault(till.Sound)
	m.awaitMetric(`notices_total{outcome="repeat"}`, 1)
	m.wantBooks("500 charged, 500 paid, 0 overpaid, 0 refunded")
}

func TestCheckoutRequestsThatAreRefused(t *testing.T) {
	t.Parallel()
	m := newStripeMerchant(t)
	g := m.openUp()
	must(t, contains("the alarm", m.awaitAlarm("test_checkout", true), "test key"))
	g.enter("AB123")
	order := m.order("AB123")
	event := fmt.Appendf(nil, `{"type":"checkout.session.completed","data":{"object":{"metadata":{"boomgate_order":%q},
		"payment_status":"paid","payment_intent":"pi_9","amount_total":500,"currency":"cny"}}}`, order.ID)
	m.postEvent(event, "whsec_guessed").wantProblem(http.StatusUnauthorized, "signature")
	m.postEvent([]byte(strings.Repeat(" ", 1<<20+1)), "whsec_guessed").want(http.StatusRequestEntityTooLarge)
	awaitVisits(t, m, visit{Plate: "AB123", Due: fee})

	path := "/orders/" + order.ID + "/checkout"
	m.postJSON(path, `{"return_url":"back"}`).wantProblem(http.StatusUnprocessableEntity, "return_url")
	m.postJSON("/orders/NONE/checkout", `{"return_url":"https://pay.invalid"}`).wantProblem(http.StatusNotFound, "NONE")
	m.bank.SetFault(till.Down)
	m.postJSON(path, `{"return_url":"https://pay.invalid"}`).wantProblem(http.StatusBadGateway, "unavailable")
	m.reconciled().wantProblem(http.StatusBadGateway, "unavailable")
	for _, route := range []string{path, "/refunds", "/reconciliation", "/reconciliation/take-in"} {
		call(t, rig.Client{URL: m.URL}, http.MethodPost, "/api/v1"+route, "{}").want(http.StatusUnauthorized)
	}

	// The ledger has now sent a driver to a real checkout.
	must(t, m.Stop())
	for tables, says := range map[string]string{
		"[checkout]\ndriver = 'test'\n": "takes_no_money: must be true",
		"[checkout]\ndriver = 'test'\ntakes_no_money = true\n[pay_page]\nlisten = 'pay.invalid:80'\n": "only on loopback addresses",
		"[checkout]\ndriver = 'test'\ntakes_no_money = true\n":                                        "has sent drivers to the stripe checkout",
	} {
		file, err := rig.WriteCloudFile(m.dir, m.cloudTables()+tables)
		must(t, err)
		cloud, err := rig.StartCloud(t.Context(), program("boomgate-cloud"), file)
		if err == nil {
			cloud.Kill()
		}
		must(t, contains("the refusal to start", fmt.Sprint(err), says))
	}
}

func TestASmallTopUpIsWaivedAndBooked(t *testing.T) {
	t.Parallel()
	m := newStripeMerchant(t)
	g := m.openUp()
	call(t, m.Client, http.MethodPut, "/api/v1/lots/central/config", `lot = "central"
version = 2
currency = "CNY"
time_zone = "Asia/Shanghai"
leave_within = "1s"
waive_top_up_below = "3.00"
tariff = [{ fee = "5.00", steps = [{ every = "1s", price = "0.01" }] }]`).want(http.StatusOK)
	g.awaitVersion(2)
	g.enter("AB123")
	stay := m.order("AB123").Stay.String()
	m.payAt(m.checkoutPage("AB123"))
	m.passOn()
	eventually(t, func() error {
		return contains("the quote", get(t, m.Client, "/api/v1/stays/"+stay+"/quote"), "a top-up this small is waived")
	})
	m.postJSON("/orders", `{"stay":%q}`, stay).wantProblem(http.StatusConflict, "owes nothing")
	eventually(t, func() error { return same("whether the gate has the payment", g.stays("AB123")[0].Paid > 0, true) })
	g.drive("out", "AB123", "paid")
	g.awaitSynced()
	if total := m.report(aboutNow()).Totals[0]; total.Waived < 1 || total.Charged != total.Paid+total.Waived || total.Paid != int(m.bank.Payments()[0].Amount) {
		t.Errorf("the books have %+v", total)
	}
}
