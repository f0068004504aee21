// Package stripe simulates the part of Stripe that Boomgate uses, with state: sessions, refunds, lists, idempotency keys and events.
package stripe

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/boomgate/boomgate/internal/sim/till"
)

const (
	Key           = "sk_test_simulated"
	WebhookSecret = "whsec_simulated"
	keysLast      = 24 * time.Hour
)

// Stripe listens on loopback.
type Stripe struct {
	*till.Till
	*httptest.Server

	// mu makes requests take turns.
	mu       sync.Mutex
	sessions []*session
	// refundMetadata is by the refund's id.
	refundMetadata map[string]map[string]string
	results        map[string]result
	crashes        int
	told           map[string]bool
}

// result is the first answer to an idempotency key.
type result struct {
	request string
	at      time.Time
	reply
}

type reply struct {
	status int
	body   till.Object
}

func Start() *Stripe {
	s := &Stripe{Till: till.New("pi_", "re_"), refundMetadata: map[string]map[string]string{}, results: map[string]result{}, told: map[string]bool{}}
	mux := http.NewServeMux()
	for route, handle := range map[string]func(*http.Request) reply{
		"POST /v1/checkout/sessions":             s.createSession,
		"GET /v1/checkout/sessions/{id}":         s.getSession,
		"POST /v1/checkout/sessions/{id}/expire": s.expireSession,
		"GET /v1/charges":                        s.listCharges,
		"POST /v1/refunds":                       s.createRefund,
		"GET /v1/refunds":                        s.listRefunds,
		"GET /v1/refunds/{id}":                   s.getRefund,
	} {
		mux.Handle(route, s.Faulty(s.endpoint(handle)))
	}
	mux.HandleFunc("/c/pay/{id}", s.page)
	s.Server = httptest.NewServer(mux)
	return s
}

// Table writes the secrets in a cloud file's folder, and returns that file's [checkout] table.
func (s *Stripe) Table(dir string) (string, error) {
	for name, secret := range map[string]string{"stripe.key": Key, "stripe-webhook.secret": WebhookSecret} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(secret+"\n"), 0o600); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("[checkout]\ndriver = 'stripe'\nurl = %q\nsecret_file = 'stripe.key'\nwebhook_secret_file = 'stripe-webhook.secret'\n", s.URL), nil
}

// Crash has the next POST do nothing and answer 500, which its idempotency key then remembers.
func (s *Stripe) Crash() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.crashes++
}

func (s *Stripe) endpoint(handle func(*http.Request) reply) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var answer reply
		switch given := r.Header.Get("Authorization"); {
		case given != "Bearer "+Key:
			answer = refusal(http.StatusUnauthorized, "", "Not an API key: "+given)
		case r.ParseForm() != nil:
			answer = invalid("", "The form cannot be read.")
		case r.Method == http.MethodPost:
			answer = s.once(w, r, handle)
		default:
			answer = handle(r)
		}
		till.Answer(w, answer.status, answer.body)
	})
}

// once answers an idempotency key as it did the first time, unless that was a refusal of the parameters.
func (s *Stripe) once(w http.ResponseWriter, r *http.Request, handle func(*http.Request) reply) reply {
	key, request := r.Header.Get("Idempotency-Key"), r.URL.Path+"?"+r.Form.Encode()
	if first, seen := s.results[key]; seen && s.Now().Sub(first.at) < keysLast {
		if first.request != request {
			return reply{http.StatusBadRequest, till.Object{"error": till.Object{"type": "idempotency_error", "message": "The key came first with other parameters."}}}
		}
		w.Header().Set("Idempotent-Replayed", "true")
		return first.reply
	}
	answer := reply{http.StatusInternalServerError, till.Object{"error": till.Object{"type": "api_error", "message": "Something broke here."}}}
	if s.crashes > 0 {
		s.crashes--
	} else {
		answer = handle(r)
	}
	if key != "" && answer.status != http.StatusBadRequest {
		s.results[key] = result{request, s.Now(), answer}
	}
	return answer
}

func ok(body till.Object) reply { return reply{http.StatusOK, body} }

func refusal(status int, code, message string) reply {
	return reply{status, till.Object{"error": till.Object{"type": "invalid_request_error", "code": code, "message": message}}}
}

func invalid(code, message string) reply { return refusal(http.StatusBadRequest, code, message) }

func missing(id string) reply {
	return refusal(http.StatusNotFound, "resource_missing", "No such object: "+id)
}
