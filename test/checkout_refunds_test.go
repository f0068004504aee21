package test

import (
	"net/http"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/till"
)

func TestADoublePaymentIsRefundedOnceThroughACrash(t *testing.T) {
	eachMerchant(t, func(t *testing.T, m *merchant, g *gate) {
		g.enter("AB123")
		page := m.checkoutPage("AB123")
		g.cut()
		g.takeCash("AB123", fee).want(http.StatusOK)
		g.drive("out", "AB123", "paid")
		m.payAt(page)
		m.passOn()
		g.mend()
		double := m.awaitException()
		must(t, same("the exception", double, exceptionSeen{Key: double.Key, Exception: "overpaid", State: "open", Amount: fee}))
		m.wantBooks("500 charged, 1000 paid, 500 overpaid, 0 refunded")

		must(t, same("a part", m.refund(`{"key":"part","exception":%q,"amount":200}`, double.Key).State, "succeeded"))
		m.bank.SetFault(till.Mute)
		rest := m.refund(`{"key":"rest","exception":%q}`, double.Key)
		m.Kill()
		must(t, same("the rest, and refunds made before the crash", []int{rest.Amount, len(m.bank.Refunds())}, []int{300, 2}))
		m.bank.SetFault(till.Sound)
		m.start()
		rest.State = "succeeded"
		eventually(t, func() error {
			return same("the rest", decode[refundSeen](t, get(t, m.Client, "/api/v1/refunds/"+rest.ID)), rest)
		})
		must(t, same("its key again", m.refund(`{"key":"rest","exception":%q}`, double.Key), rest))

		m.passOn()
		must(t, same("refunds made", len(m.bank.Refunds()), 2))
		must(t, same("the exception", m.exceptionsIn("all")[0].State, "refunded"))
		m.awaitAgreement([]visit{{Plate: "AB123", Exit: "paid", Paid: fee}}, g)
		m.wantBooks("500 charged, 500 paid, 0 overpaid, 500 refunded")
		m.reconciled().wantComparison(3)
	})
}

func TestARefundThatFailsOrHangsIsDealtWithByAPerson(t *testing.T) {
	t.Parallel()
	m := newStripeMerchant(t)
	m.openUp().enter("AB123")
	m.payAt(m.checkoutPage("AB123"))
	m.passOn()
	m.bank.BeginRefundsAs(till.Pending)
	failing := m.refund(`{"key":"1","payment":"pi_1"}`)
	m.bank.MoveRefunds(till.Pending, till.Failed)
	m.passOn()
	m.awaitAlarm("refund", true)
	must(t, contains("failed refunds", get(t, m.Client, "/api/v1/refunds?state=failed"), failing.ID, "expired_or_canceled_card"))
	m.postJSON("/refunds/"+failing.ID+"/dismiss", `{"note":"the driver waives it"}`).want(http.StatusOK)
	m.awaitAlarm("refund", false)

	m.bank.SetFault(till.Down)
	resolve := "/refunds/" + m.refund(`{"key":"2","payment":"pi_1","amount":100}`).ID + "/resolve"
	m.postJSON(resolve, `{"state":"failed"}`).wantProblem(http.StatusUnprocessableEntity, "failure")
	for range 2 {
		m.postJSON(resolve, `{"state":"succeeded","their_id":"re_7"}`).want(http.StatusOK)
	}
	m.postJSON(resolve, `{"state":"failed","failure":"no"}`).wantProblem(http.StatusConflict, "already ended")
	m.wantBooks("400 charged, 400 paid, 0 overpaid, 100 refunded")
}

func TestWithNoCheckoutRefundsAreRecordedAndExceptionsDismissed(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	g.enter("AB123")
	stay := s.order("AB123").Stay.String()
	g.takeCash("AB123", fee).want(http.StatusOK)
	g.awaitSynced()
	s.notify(rig.Notice{ID: "stray", Order: "NONE", Amount: 700, Currency: "CNY"})
	stray := s.awaitException().Key
	s.wantBooks("500 charged, 1200 paid, 700 overpaid, 0 refunded")

	for request, says := range map[string]string{
		`{"key":"k"}`:                                       "name what to refund",
		`{"key":"","payment":"stray"}`:                      "key: it is missing",
		`{"key":"k","payment":"a\u0000"}`:                   "payment: it holds characters",
		`{"key":"k","payment":"stray","amount":0}`:          "amount",
		`{"key":"k","payment":"stray","amount":2.5}`:        "amount",
		`{"key":"k","payment":"stray","their_id":"back-1"}`: "their_id",
	} {
		s.postJSON("/refunds", "%s", request).wantProblem(http.StatusUnprocessableEntity, says)
	}
	s.postJSON("/refunds", `{"key":"k","exception":%q}`, stray).wantProblem(http.StatusConflict, "no checkout here took this payment")
	s.refund(`{"key":"k","exception":%q,"amount":300,"outside":true}`, stray)
	s.postJSON("/exceptions/"+stray+"/dismiss", `{"note":" "}`).wantProblem(http.StatusUnprocessableEntity, "note")
	s.postJSON("/exceptions/"+stray+"/dismiss", `{"note":"kept for fees"}`).want(http.StatusOK)
	must(t, same("open exceptions", s.exceptions(), nil))
	must(t, same("dismissed ones", s.exceptionsIn("dismissed"), []exceptionSeen{{stray, "unknown_order", "dismissed", "kept for fees", 0}}))

	type payment struct {
		Reference, Method string
		Refunded          int
	}
	cash := func() payment {
		return decode[struct{ Payments []payment }](t, get(t, s.Client, "/api/v1/stays/"+stay+"/payments")).Payments[0]
	}
	s.refund(`{"key":"till","stay":%q,"payment":%q,"outside":true}`, stay, cash().Reference)
	must(t, same("the cash", cash(), payment{cash().Reference, "cash", fee}))
	awaitVisits(t, g, visit{Plate: "AB123", Due: fee})
	s.wantBooks("0 charged, 400 paid, 400 overpaid, 800 refunded")
	s.reconciled().wantProblem(http.StatusConflict, "names no checkout")
}
