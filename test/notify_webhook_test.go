package test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// receiver is an operator's system. It verifies as such a system would, with the standard's own library.
type receiver struct {
	t      *testing.T
	url    string
	secret signing.Secret
	// down makes it answer 500.
	down atomic.Bool

	mu     sync.Mutex
	events []string
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{t: t, secret: signing.NewSecret()}
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var event struct {
		ID, Type string
		Data     struct {
			Lot     string
			Stay    struct{ Plate string }
			Payment struct {
				Method string
				Amount json.Number
			}
			Alarm struct{ Code, Raised json.RawMessage }
		}
	}
	body, readErr := io.ReadAll(request.Body)
	if readErr != nil || r.down.Load() {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	verifier, err := webhooks.NewWebhook(string(r.secret))
	if err := errors.Join(err, verifier.Verify(body, request.Header), json.Unmarshal(body, &event), same("id", request.Header.Get("Webhook-Id"), event.ID)); err != nil {
		r.t.Errorf("%v: %s", err, body)
	}
	d := event.Data
	words := fmt.Sprintf("%s %s %s %s %s %s %s", event.Type, d.Lot, d.Stay.Plate, d.Payment.Method, d.Payment.Amount, d.Alarm.Code, d.Alarm.Raised)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.events = append(r.events, strings.Join(strings.Fields(words), " "))
}

// await waits until the events that mention something are just these, in this order.
func (r *receiver) await(mention string, want ...string) {
	r.t.Helper()
	eventually(r.t, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		got := slices.DeleteFunc(slices.Clone(r.events), func(e string) bool { return !strings.Contains(e, mention) })
		return same("events", strings.Join(got, "\n"), strings.Join(want, "\n"))
	})
}

// putWebhook takes more JSON members, each after a comma.
func (s *site) putWebhook(id, url string, secret signing.Secret, more string) {
	s.t.Helper()
	call(s.t, s.Client, http.MethodPut, "/api/v1/webhooks/"+id, fmt.Sprintf(`{"url":%q,"secret":%q%s}`, url, secret, more)).want(http.StatusOK)
}

func TestWebhooksHearOfStaysAndAlarmsInOrder(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	all, payments, airport := newReceiver(t), newReceiver(t), newReceiver(t)
	all.down.Store(true)
	s.putWebhook("all", all.url, all.secret, "")
	s.putWebhook("payments", payments.url, payments.secret, `,"events":["paid"],"lots":["central"]`)
	s.putWebhook("airport", airport.url, airport.secret, `,"lots":["airport"]`)
	g := s.startGate("north")
	g.enter("AB123")
	s.pay("AB123")
	g.drive("out", "AB123", "paid")
	awaitVisits(t, s, visit{Plate: "AB123", Exit: "paid", Paid: fee})
	all.down.Store(false)
	all.await("AB123", "entered central AB123", "paid central AB123 online 500", "exited central AB123")

	_, err := s.Notify(t.Context(), []byte("{}"))
	must(t, contains("the refusal", fmt.Sprint(err), "422", "set aside"))
	all.await("set_aside", `alarm "set_aside" true`)
	aside := decode[struct{ Records []struct{ Key string } }](t, get(t, s.Client, "/api/v1/set-aside")).Records[0]
	call(t, s.Client, http.MethodDelete, "/api/v1/set-aside/"+aside.Key, "").want(http.StatusNoContent)
	all.await("set_aside", `alarm "set_aside" true`, `alarm "set_aside" false`)

	eventually(t, func() error { return same("deliveries owed", len(s.deliveries("owed")), 0) })
	payments.await("", "paid central AB123 online 500")
	airport.await("")
	must(t, same("whether the list holds a secret", strings.Contains(get(t, s.Client, "/api/v1/webhooks"), "whsec_"), false))
}

func TestWebhookFollowsNoRedirectAndCanBeMovedOrDeleted(t *testing.T) {
	t.Parallel()
	m, target := startMall(t, ""), newReceiver(t)
	redirector := httptest.NewServer(http.RedirectHandler(target.url, http.StatusTemporaryRedirect))
	t.Cleanup(redirector.Close)
	for _, id := range []string{"moved", "deleted"} {
		m.putWebhook(id, redirector.URL, target.secret, `,"events":["entered"]`)
	}
	m.report(provider.Entered, "AB123")
	eventually(t, func() error {
		return same("destinations that fail", strings.Count(get(t, m.Client, "/api/v1/notify"), "answered 307"), 2)
	})
	target.await("")

	call(t, m.Client, http.MethodDelete, "/api/v1/webhooks/deleted", "").want(http.StatusNoContent)
	m.putWebhook("moved", target.url, "", `,"events":["entered"]`)
	m.report(provider.Entered, "CD456")
	eventually(t, func() error { return same("deliveries owed", len(m.deliveries("owed")), 0) })
	target.await("AB123", "entered acme-mall AB123")
	target.await("CD456", "entered acme-mall CD456")
	m.awaitMetric(`notify_deliveries_total{outcome="dropped"}`, 1)
}

func TestWebhookSettingsAreChecked(t *testing.T) {
	t.Parallel()
	s, target := startSite(t, rig.Lot{}), newReceiver(t)
	for more, mention := range map[string]string{`"secret":"whsec_!"`: "secret", `"events":["towed"]`: "events", `"lots":["No.Good"]`: "lots"} {
		call(t, s.Client, http.MethodPut, "/api/v1/webhooks/ops", fmt.Sprintf(`{"url":%q,%s}`, target.url, more)).wantProblem(http.StatusUnprocessableEntity, mention)
	}
	call(t, s.Client, http.MethodPut, "/api/v1/webhooks/ops", `{"url":"no address"}`).wantProblem(http.StatusUnprocessableEntity, "url")
	call(t, s.Client, http.MethodDelete, "/api/v1/webhooks/ops", "").wantProblem(http.StatusNotFound, "ops")
}
