package test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/till"
)

// startPayingSite starts a cloud with the test checkout, and a lot whose codes lead to it.
func startPayingSite(t *testing.T, keys string) *site {
	t.Helper()
	s := newSite(t)
	s.tables = rig.TestCheckout
	s.start()
	s.putLot(rig.Lot{Zone: middayZone(), Keys: fmt.Sprintf(`name = "Central Car Park"
pay_url = %q
receipt = ["Central Parking Ltd", "Tax no. 91310000MA1FL0000X"]
tax = { name = "VAT", percent = 6, included = true }
validation = [{ id = "cafe", name = "Corner Café", amount = "2.00", quota = 20, per = "day" }]
%s`, s.URL, keys)})
	return s
}

// stranger has no token.
func (s *site) stranger() rig.Client { return rig.Client{URL: s.URL} }

// awaitPhonePage waits until a page for phones holds every text.
func (s *site) awaitPhonePage(path string, texts ...string) {
	s.t.Helper()
	eventually(s.t, func() error { return contains(path, call(s.t, s.stranger(), http.MethodGet, path, "").body, texts...) })
}

func (s *site) postForm(path, form string) answer {
	s.t.Helper()
	request := newRequest(s.t, s.stranger(), http.MethodPost, path, form)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return send(s.t, request)
}

func (s *site) payOnPage(plate string, want int) {
	s.t.Helper()
	_, paid, err := s.PayOnPage(s.t.Context(), s.lot.Name(), plate)
	must(s.t, err)
	must(s.t, same("paid on the page", int(paid), want))
}

func TestAShopsValidationAndAPaymentOnThePageLiftTheArm(t *testing.T) {
	t.Parallel()
	s := startPayingSite(t, "")
	g := s.startGate("north")
	g.enter("KLM481")
	g.drive("out", "KLM481", "unpaid")
	g.awaitSynced()
	stay := s.stays("KLM481")[0].ID.String()
	must(t, contains("the lane's page", get(t, s.stranger(), "/pay/central/lane/north/out"), "K•••81", "/pay/central/stay/"+stay))

	link, err := s.ShopLink(t.Context(), "central", "cafe")
	must(t, err)
	shop, err := url.Parse(link)
	must(t, err)
	must(t, contains("the shop's page", s.postForm(shop.Path, "stay="+stay).want(http.StatusOK).body, "is validated", "19 of 20 left"))
	eventually(t, func() error { return same("due at the exit", g.lane("out").Car.Due, fee-200) })
	g.wantPulses(1, 0)

	s.payOnPage("KLM481", fee-200)
	g.awaitCar("out", "KLM481", "paid")
	g.wantPulses(1, 1)
	s.awaitAgreement([]visit{{Plate: "KLM481", Exit: "paid", Paid: fee - 200}}, g)
}

func TestADebtIsPaidOnThePageAndItsReceiptOutlivesARestart(t *testing.T) {
	t.Parallel()
	s := startPayingSite(t, `release_after = "0s"`)
	g := s.startGate("north")
	g.enter("KLM481")
	g.cut()
	g.read("out", "KLM481")
	awaitVisits(t, g, visit{Plate: "KLM481", Exit: "offline", Due: fee})
	g.mend()

	page := "/pay/central/stay/" + s.stays("KLM481")[0].ID.String()
	must(t, contains("the search", get(t, s.stranger(), "/pay/central?plate=klm-481"), "Unpaid: ", page))
	s.postForm(page, "amount=500").want(http.StatusOK)
	order := s.order("KLM481").ID
	s.postForm("/pay/test/"+order, "").want(http.StatusOK)
	s.awaitAgreement([]visit{{Plate: "KLM481", Exit: "offline", Paid: fee}}, g)
	g.wantPulses(1, 1)

	s.Kill()
	s.start()
	must(t, contains("the receipt", get(t, s.stranger(), "/pay/central/order/"+order), "Total paid", "5.00 CNY", "VAT at 6%", "0.28 CNY"))
}

func TestThePayPageLeadsThroughEachPaymentSystemAndBack(t *testing.T) {
	eachMerchant(t, func(t *testing.T, m *merchant, g *gate) {
		g.enter("KLM481")
		order := m.order("KLM481")
		page, back := "/pay/central/stay/"+order.Stay.String(), "/pay/central/order/"+order.ID
		m.bank.SetFault(till.Down)
		must(t, contains("the refusal", m.postForm(page, "amount=500").want(http.StatusServiceUnavailable).body, "not working just now"))
		m.bank.SetFault(till.Sound)

		must(t, contains("the payment system's page", m.postForm(page, "amount=500").want(http.StatusOK).body, "Parking for K•••81"))
		m.awaitPhonePage(back, "Waiting for your payment")
		m.postForm("/pay/test/"+order.ID, "").want(http.StatusNotFound)
		returnURL, err := till.Pay(t.Context(), m.checkoutPage("KLM481"))
		must(t, err)
		must(t, same("the way back", returnURL, m.URL+back))
		// No notice is passed on.
		m.awaitPhonePage(back, "Paid. Leave by", "5.00 CNY")
		m.awaitAgreement([]visit{{Plate: "KLM481", Paid: fee}}, g)
		g.drive("out", "KLM481", "paid")
		g.wantPulses(1, 1)
	})
}

func TestThePayPageAsksAProviderAndSaysWhenItCannot(t *testing.T) {
	t.Parallel()
	m := startMall(t, rig.TestCheckout)
	page := fmt.Sprintf("/pay/%s/stay/%s", provider.Lot, m.report(provider.Entered, "AB123"))
	m.on("/quote", answering(http.StatusBadGateway, ""))
	m.awaitPhonePage(page, "The fee is not known just now")
	m.on("/quote", answering(http.StatusOK, `{"inside":false}`))
	m.awaitPhonePage(page, "cannot be paid for here")
	m.on("/quote", nil)

	arrived, release := m.holdNotices()
	m.payOnPage("AB123", fee)
	m.awaitCalls(arrived, 1)
	m.awaitPhonePage(page, "We are telling the car park")
	release()
	m.awaitPaid(1)
	m.awaitPhonePage(page, "Paid. Leave by")
}

func TestThePagesOwnAddressServesNothingElseAndCountsPhonesBehindAProxy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.tables = fmt.Sprintf("trusted_proxies = [\"127.0.0.1\"]\n[pay_page]\nlisten = %q\nsearches_per_minute = 1\n", rig.AnyPort)
	s.start()
	s.putLot(rig.Lot{})
	address, err := s.AwaitLog(t.Context(), regexp.MustCompile(`pages for phones.*(http://[0-9.:]+)`))
	must(t, err)
	public := rig.Client{URL: address[0], Token: s.Token}
	for _, path := range []string{"/metrics", "/openapi.json", "/api/v1/lots/central/stays"} {
		get(t, s.Client, path)
		call(t, public, http.MethodGet, path, "").want(http.StatusNotFound)
	}

	searchFor := func(phone string) answer {
		request := newRequest(t, public, http.MethodGet, "/pay/central?plate=KLM481", "")
		request.Header.Set("X-Forwarded-For", phone)
		return send(t, request)
	}
	searchFor("192.0.2.1").want(http.StatusOK)
	searchFor("192.0.2.1").want(http.StatusTooManyRequests)
	searchFor("192.0.2.2").want(http.StatusOK)
}
