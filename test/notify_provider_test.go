package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestCarAtAProvidersLotEntersPaysAndLeaves(t *testing.T) {
	t.Parallel()
	m := startMall(t, "")
	stay := m.report(provider.Entered, "AB123")
	must(t, contains("the quote", get(t, m.Client, fmt.Sprintf("/api/v1/stays/%s/quote", stay)), `"amount":500`))
	order := m.order("AB123")
	m.fake.SetFee("AB123", fee+100)
	must(t, same("the order after the fee rose", m.order("AB123"), order))
	m.fake.SetFee("AB123", fee)

	arrived, release := m.holdNotices()
	m.payAll(order)
	m.awaitCalls(arrived, 1)
	m.askOrder(stay).wantProblem(http.StatusConflict, "still being told")
	release()
	m.awaitPaid(1)
	m.askOrder(stay).wantProblem(http.StatusConflict, "owes nothing")
	must(t, same("the provider's orders", m.fake.Stats().Orders, 1))

	m.report(provider.Exited, "AB123")
	awaitVisits(t, m, visit{Plate: "AB123", Exit: "provider", Paid: fee})
	m.askOrder(stay).wantProblem(http.StatusConflict, "owes nothing")
}

func TestProvidersReportsMustBeSignedAndAboutItsOwnLot(t *testing.T) {
	t.Parallel()
	m := startMall(t, "")
	must(t, m.SetUp(t.Context(), rig.Lot{}))
	rival := decode[struct{ Secret signing.Secret }](t, call(t, m.Client, http.MethodPut, "/api/v1/providers/rival", fmt.Sprintf(`{"url":%q}`, m.url)).want(http.StatusOK).body).Secret
	const entered = `{"type":"entered","lot":"acme-mall","provider_stay":"v1","plate":"ab-123","at":"2026-03-01T08:00:00Z"}`
	post := func(id string, secret signing.Secret, edits ...string) answer {
		request, err := secret.Post(t.Context(), m.URL+"/api/v1/providers/"+id+"/events", uuid.NewString(), []byte(strings.NewReplacer(edits...).Replace(entered)))
		must(t, err)
		return send(t, request)
	}
	post("acme", rival).wantProblem(http.StatusUnauthorized, "signature")
	post("nobody", rival).wantProblem(http.StatusUnauthorized, "signature")
	post("rival", rival).wantProblem(http.StatusUnprocessableEntity, "not a lot of provider")
	for _, edit := range [][3]string{
		{"acme-mall", "central", "not a lot of provider"}, {"entered", "paid", "type"}, {"v1", "", "provider_stay"},
		{"ab-123", "--", "plate"}, {`"at"`, `"when"`, "time"}, {"}", "", "JSON"},
	} {
		post("acme", m.fake.Secret, edit[0], edit[1]).wantProblem(http.StatusUnprocessableEntity, edit[2])
	}
	awaitVisits(t, m)

	stay := post("acme", m.fake.Secret, "entered", "exited", "08:00", "09:00").want(http.StatusOK).body
	awaitVisits(t, m, visit{Plate: "AB123", Exit: "provider", NoEntry: true})
	for range 2 {
		must(t, same("the answer", post("acme", m.fake.Secret).want(http.StatusOK).body, stay))
	}
	awaitVisits(t, m, visit{Plate: "AB123", Exit: "provider"})
}

func TestNoOrderIsMadeWithoutAGoodQuoteThatIsConfirmed(t *testing.T) {
	t.Parallel()
	m := startMall(t, "")
	stay := m.report(provider.Entered, "AB123")
	m.on("/quote", answering(http.StatusOK, `{"inside":false}`))
	m.askOrder(stay).wantProblem(http.StatusConflict, "not inside")
	for _, quote := range []string{
		`<html>`, `{}`, `{"inside":true,"currency":"CNY"}`, `{"inside":true,"amount":5.5,"currency":"CNY"}`,
		`{"inside":true,"amount":-1,"currency":"CNY"}`, `{"inside":true,"amount":500,"currency":"USD"}`,
	} {
		m.on("/quote", answering(http.StatusOK, quote))
		m.askOrder(stay).wantProblem(http.StatusBadGateway, "its quote is")
	}
	m.on("/quote", func(w http.ResponseWriter, r *http.Request) {
		m.fake.Handler().ServeHTTP(w, r)
		m.fake.SetFee("AB123", 800)
	})
	m.askOrder(stay).wantProblem(http.StatusConflict, "fee that has changed")
	must(t, same("the provider's orders", m.fake.Stats().Orders, 0))
	must(t, same("the next order's amount", m.order("AB123").Amount, 800))
}

func TestFailureWhileOrderingLeavesNothingPayableTwice(t *testing.T) {
	t.Parallel()
	m := startMall(t, "")
	afterItsOrder := func(then http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			m.fake.Handler().ServeHTTP(httptest.NewRecorder(), r)
			then(w, r)
		}
	}
	broken, first := answering(http.StatusInternalServerError, "broken"), m.Process
	failures := []struct {
		path   string
		handle http.HandlerFunc
	}{
		{"/quote", broken}, {"/confirm", broken}, {"/orders", broken},
		{"/orders", afterItsOrder(broken)},
		{"/orders", afterItsOrder(answering(http.StatusOK, "{}"))},
		{"/orders", afterItsOrder(func(http.ResponseWriter, *http.Request) { first.Kill() })},
	}
	for i, failure := range failures {
		plate := fmt.Sprint("CAR", i)
		stay := m.report(provider.Entered, plate)
		m.on(failure.path, failure.handle)
		if i < len(failures)-1 {
			m.askOrder(stay).wantProblem(http.StatusBadGateway, "provider")
		} else if _, err := m.Order(t.Context(), stay); err != nil {
			m.resume()
		} else {
			t.Fatal("a cloud that was killed gave an order")
		}
		m.on(failure.path, nil)
		m.pay(plate)
		must(t, same("the provider's orders", m.fake.Stats().Orders, i+1))
	}
	m.awaitPaid(len(failures))
}

func TestRefusedNoticeIsARefundableExceptionUntilItIsRetried(t *testing.T) {
	t.Parallel()
	m := startMall(t, "")
	must(t, m.fake.Behave(provider.Behaviour{Refuse: 1}))
	m.payAll(m.orderAll(1)...)
	must(t, contains("the alarm", m.awaitAlarm("undelivered", true), "provider/acme"))
	must(t, contains("exceptions", get(t, m.Client, "/api/v1/exceptions"), `"exception":"provider_refused","refundable":true`))
	failed := m.deliveries("failed")[0]
	must(t, contains("the error", failed.Error, "409", "a simulated refusal"))
	m.awaitMetric(`deliveries_failed{destination="provider/acme"}`, 1)

	must(t, m.fake.Behave(provider.Behaviour{}))
	retry := fmt.Sprintf("/api/v1/deliveries/%d/retry", failed.N)
	call(t, m.Client, http.MethodPost, retry, "").want(http.StatusOK)
	call(t, m.Client, http.MethodPost, retry, "").wantProblem(http.StatusNotFound, "failed delivery")
	m.awaitPaid(1)
	m.awaitAlarm("undelivered", false)
}

func TestFlakyProviderTakesEachNoticeOnce(t *testing.T) {
	t.Parallel()
	m := startMall(t, "")
	orders := m.orderAll(30)
	must(t, m.fake.Behave(provider.Behaviour{LatencyMS: 10, Capacity: 2, Reject: true, Fail: 0.1, LoseReplies: 0.1}))
	m.payAll(orders...)
	m.awaitPaid(len(orders))
}

func TestRetryAfterIsObeyedEvenForAWaitingCar(t *testing.T) {
	t.Parallel()
	m := startMall(t, "")
	turnedAway := make(chan time.Time, 1)
	m.on("/notices", func(w http.ResponseWriter, _ *http.Request) {
		m.on("/notices", nil)
		turnedAway <- time.Now()
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	m.report(provider.Entered, "AB123")
	m.pay("AB123")
	m.awaitMetric("notify_retries_total", 1)
	m.report(provider.Waiting, "AB123")
	m.awaitPaid(1)
	if waited := m.fake.Stats().LastPaid.Sub(<-turnedAway); waited < 2*time.Second {
		t.Errorf("the notice came again after %v", waited)
	}
}

func TestFakeProviderCommandJoinsACloud(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	process, err := rig.Start(program("boomgate-sim").Command("provider", "--cloud", s.URL, "--token-file", filepath.Join(s.dir, "admin.token"), "--latency", "1ms", "--refuse", "1"))
	must(t, err)
	supervise(t, "the provider", process)
	printed, err := process.AwaitLog(t.Context(), regexp.MustCompile(`Lot +(\S+)\n(?s:.*)URL +(\S+)\n`))
	must(t, err)
	fake := rig.Client{URL: printed[1]}
	s.lot = rig.Lot{ID: printed[0]}

	call(t, fake, http.MethodPost, "/sim/cars/AB123/entered", "").want(http.StatusOK)
	s.pay("AB123")
	eventually(t, func() error { return same("exceptions", s.exceptions(), []string{"provider_refused"}) })
	call(t, fake, http.MethodPut, "/sim/behaviour", `{"fail":2}`).wantProblem(http.StatusUnprocessableEntity, "0 to 1")
	call(t, fake, http.MethodPut, "/sim/behaviour", `{}`).want(http.StatusOK)
	s.pay("AB123")
	eventually(t, func() error { return contains("stats", get(t, fake, "/sim/stats"), `"paid":1`) })
	call(t, fake, http.MethodPost, "/notices", `{}`).want(http.StatusUnauthorized)
	must(t, process.Stop())
}
