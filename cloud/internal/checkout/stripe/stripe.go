// Package stripe takes payments on Stripe's hosted Checkout pages.
package stripe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	api "github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/form"

	"github.com/boomgate/boomgate/cloud/internal/outbound"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/secret"
)

const (
	// The keys of our metadata, which tell Boomgate's payments from whatever else the account sells.
	orderKey  = "boomgate_order"
	refundKey = "boomgate_refund"

	callWithin = 20 * time.Second
	maxAnswer  = 8 << 20
)

// Stripe is a checkout.System and a checkout.Teller.
type Stripe struct {
	// backend is called directly: the SDK's client would link every one of Stripe's services into the binary.
	backend            api.Backend
	key, webhookSecret string
	methods            []string
}

// New reads the secrets. Its errors begin with the key at fault.
func New(settings config.Checkout) (_ *Stripe, err error) {
	s := &Stripe{methods: settings.Methods}
	if s.key, err = readSecret(settings.SecretFile, "sk_live_", "rk_live_", "sk_test_", "rk_test_"); err != nil {
		return nil, fmt.Errorf("secret_file: %w", err)
	}
	// The SDK would verify signatures with an empty secret, which anybody can make.
	if s.webhookSecret, err = readSecret(settings.WebhookSecretFile, "whsec_"); err != nil {
		return nil, fmt.Errorf("webhook_secret_file: %w", err)
	}
	s.backend = api.GetBackendWithConfig(api.APIBackend, &api.BackendConfig{
		URL: new(cmp.Or(settings.URL, api.APIURL)),
		HTTPClient: &http.Client{
			Transport: bounded{outbound.NewTransport()}, Timeout: callWithin,
			CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("it answered with a redirect") },
		},
		// Whatever fails is tried again from the ledger.
		MaxNetworkRetries: new(int64(0)),
		EnableTelemetry:   new(false),
		LeveledLogger:     &api.LeveledLogger{Level: api.LevelNull},
	})
	return s, nil
}

func readSecret(path string, prefixes ...string) (string, error) {
	text, err := secret.Read(path)
	if err != nil {
		return "", err
	}
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(text, prefix); found && rest != "" && len(strings.Fields(text)) == 1 {
			return text, nil
		}
	}
	return "", fmt.Errorf("%s must hold one word, which starts with %s", path, strings.Join(prefixes, " or "))
}

func (*Stripe) Source() string { return string(config.CheckoutStripe) }

// Live reports whether the key is one that moves real money.
func (s *Stripe) Live() bool { return strings.HasPrefix(s.key[len("sk_"):], "live_") }

// bounded limits the size of answers, which the SDK reads whole.
type bounded struct{ http.RoundTripper }

func (b bounded) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

// failure is an error of Stripe's in a few words. Its own text is JSON, and can quote the key.
type failure struct {
	text   string
	answer api.Error
}

func (f *failure) Error() string { return f.text }

func (s *Stripe) call(ctx context.Context, method, path string, params api.ParamsContainer, into api.LastResponseSetter) error {
	// The backend's Call would do this too, but panics on the parameters of a list.
	var fields form.Values
	form.AppendTo(&fields, params)
	common := params.GetParams()
	common.Context = ctx
	err := s.backend.CallRaw(method, path, s.key, []byte(fields.Encode()), common, into)
	if err == nil {
		return nil
	}
	f := &failure{text: err.Error()}
	if answer, answered := errors.AsType[*api.Error](err); answered {
		f.answer, f.text = *answer, fmt.Sprintf("Stripe answered %d: %s", answer.HTTPStatusCode, answer.Msg)
	}
	if f.answer.HTTPStatusCode == http.StatusUnauthorized {
		f.text = "Stripe refuses the key in secret_file"
	}
	f.text = fmt.Sprintf("%.300s", strings.ReplaceAll(f.text, s.key, "the key"))
	return f
}

// answerIn returns the error that Stripe answered with, which is zero if it did not.
func answerIn(err error) api.Error {
	if f, ours := errors.AsType[*failure](err); ours {
		return f.answer
	}
	return api.Error{}
}
