package test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/platform"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/stripe"
	"github.com/boomgate/boomgate/internal/sim/till"
)

// merchant is a site whose cloud has a simulated payment system for its checkout.
type merchant struct {
	*site
	bank *till.Till
	// passOn gives the cloud the notices that the payment system has not sent yet.
	passOn func()
}

// newStripeMerchant and newPlatformMerchant do not start the cloud.
func newStripeMerchant(t *testing.T) *merchant {
	sim := stripe.Start()
	t.Cleanup(sim.Close)
	m := newMerchant(t, sim.Till, sim.Table)
	m.passOn = func() {
		for _, event := range sim.Notices() {
			m.postEvent(event, stripe.WebhookSecret).want(http.StatusNoContent)
		}
	}
	return m
}

func newPlatformMerchant(t *testing.T) (*merchant, *platform.Platform) {
	sim := platform.Start()
	t.Cleanup(sim.Close)
	m := newMerchant(t, sim.Till, sim.Table)
	m.passOn = func() {
		for _, notice := range sim.Notices() {
			_, err := m.Notify(t.Context(), notice)
			must(t, err)
		}
	}
	return m, sim
}

func newMerchant(t *testing.T, bank *till.Till, table func(dir string) (string, error)) *merchant {
	m := &merchant{site: newSite(t), bank: bank}
	var err error
	m.tables, err = table(m.dir)
	must(t, err)
	return m
}

// eachMerchant runs a test with each payment system, on a site that is running.
func eachMerchant(t *testing.T, test func(*testing.T, *merchant, *gate)) {
	t.Parallel()
	t.Run("stripe", func(t *testing.T) {
		t.Parallel()
		m := newStripeMerchant(t)
		test(t, m, m.openUp())
	})
	t.Run("platform", func(t *testing.T) {
		t.Parallel()
		m, _ := newPlatformMerchant(t)
		test(t, m, m.openUp())
	})
}

func (m *merchant) openUp() *gate {
	m.start()
	m.putLot(rig.Lot{Keys: fmt.Sprintf("%s\npay_url = %q", holdOffline, m.URL)})
	return m.startGate("north")
}

func (m *merchant) postEvent(event []byte, secret string) answer {
	request := newRequest(m.t, rig.Client{URL: m.URL}, http.MethodPost, "/api/v1/notices/stripe", string(event))
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	request.Header.Set("Stripe-Signature", stripe.Sign(event, secret, time.Now()))
	return send(m.t, request)
}

func (s *site) postJSON(path, format string, values ...any) answer {
	s.t.Helper()
	return call(s.t, s.Client, http.MethodPost, "/api/v1"+path, fmt.Sprintf(format, values...))
}

// checkoutPage returns the page on which a car's order is paid.
func (s *site) checkoutPage(plate string) string {
	s.t.Helper()
	page := s.postJSON("/orders/"+s.order(plate).ID+"/checkout", `{"return_url":"https://pay.invalid/back"}`).want(http.StatusOK)
	return decode[struct{ URL string }](s.t, page.body).URL
}

func (m *merchant) payAt(page string) {
	m.t.Helper()
	_, err := till.Pay(m.t.Context(), page)
	must(m.t, err)
}

type refundSeen struct {
	ID, State, Checkout string
	Amount              int
}

func (s *site) refund(format string, values ...any) refundSeen {
	s.t.Helper()
	return decode[refundSeen](s.t, s.postJSON("/refunds", format, values...).want(http.StatusOK).body)
}

type exceptionSeen struct {
	Key, Exception, State, Note string
	Amount                      int `json:"refundable_amount"`
}

// awaitException waits for the one exception that is open.
func (s *site) awaitException() (e exceptionSeen) {
	s.t.Helper()
	eventually(s.t, func() error { return same("open exceptions", len(s.exceptions()), 1) })
	return s.exceptionsIn("open")[0]
}

func (s *site) exceptionsIn(state string) []exceptionSeen {
	s.t.Helper()
	return decode[struct{ Exceptions []exceptionSeen }](s.t, get(s.t, s.Client, "/api/v1/exceptions?state="+state)).Exceptions
}

// wantBooks checks the sums of all lots.
func (s *site) wantBooks(want string) {
	s.t.Helper()
	total := s.report(aboutNow()).Totals[0]
	must(s.t, same("the books", fmt.Sprintf("%d charged, %d paid, %d overpaid, %d refunded", total.Charged, total.Paid, total.Overpaid, total.Refunded), want))
}

// comparedDays is a query for days that hold the whole test.
func comparedDays() string {
	now := time.Now().UTC()
	return fmt.Sprintf("from=%s&to=%s", now.AddDate(0, 0, -1).Format(time.DateOnly), now.AddDate(0, 0, 1).Format(time.DateOnly))
}

func (a answer) wantComparison(matched int, differences ...string) {
	a.t.Helper()
	result := decode[struct {
		Matched     int
		Differences []struct{ Kind string }
	}](a.t, a.want(http.StatusOK).body)
	var kinds []string
	for _, d := range result.Differences {
		kinds = append(kinds, d.Kind)
	}
	must(a.t, same("matches and differences in "+a.body, fmt.Sprint(result.Matched, kinds), fmt.Sprint(matched, differences)))
}

func (s *site) reconciled() answer {
	s.t.Helper()
	return call(s.t, s.Client, http.MethodGet, "/api/v1/reconciliation?"+comparedDays(), "")
}
