package checkout_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/checkout/stripe"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/money"
	simstripe "github.com/boomgate/boomgate/internal/sim/stripe"
	"github.com/boomgate/boomgate/internal/sim/till"
)

func TestStripeIsSentAmountsInItsOwnUnits(t *testing.T) {
	t.Parallel()
	b, _ := startStripe(t)
	var sent []string
	for i, in := range []money.Currency{"EUR", "JPY", "KWD", "ISK"} {
		b.payment(t, 1250, in)
		sent = append(sent, fmt.Sprint(b.Payments()[i].Amount, b.Payments()[i].Currency))
	}
	want(t, "amounts", sent, []string{"1250eur", "1250jpy", "1250kwd", "125000isk"})
	for in, amount := range map[money.Currency]money.Amount{"KWD": 1255, "UGX": 5000, "EUR": 100_000_000} {
		fails(b.Open(t.Context(), b.checkoutOf(amount, in)))(t, checkout.ErrAmount)
	}
	want(t, "a refund too fine", got(b.Refund(t.Context(), refundOf(b.payment(t, 1250, "KWD"), 5)))(t).State, orders.Failed)
}

func TestAFailureThatStripeRemembersTrapsNoDriverAndRepeatsNoRefund(t *testing.T) {
	t.Parallel()
	b, sim := startStripe(t)
	c := b.checkoutOf(500, "CNY")
	sim.Crash()
	fails(b.Open(t.Context(), c))(t, nil)
	want(t, "the session again", got(b.Open(t.Context(), c))(t), got(b.Open(t.Context(), c))(t))

	r := refundOf(b.payment(t, 500, "CNY"), 100)
	sim.Crash()
	fails(b.Refund(t.Context(), r))(t, nil)
	fails(b.Refund(t.Context(), r))(t, nil)
	b.Advance(25 * time.Hour)
	want(t, "once the key is forgotten", got(b.Refund(t.Context(), r))(t).State, orders.Succeeded)
	want(t, "refunds made", len(b.Refunds()), 1)
}

func TestOnlyASignedEventOfOurOwnPaidSessionIsAPayment(t *testing.T) {
	t.Parallel()
	b, sim := startStripe(t)
	c, teller := b.opened(t, 500, "ISK"), b.System.(checkout.Teller)
	got(till.Pay(t.Context(), c.Session.URL))(t)
	body := sim.Notices()[0]
	read := func(body []byte) checkout.Event {
		return got(teller.Read(body, simstripe.Sign(body, simstripe.WebhookSecret, time.Now())))(t)
	}
	payment := read(body).Payment
	want(t, "the payment", *payment, orders.Notice{ID: "pi_1", Order: c.Order.ID, Amount: 500, Currency: "ISK", PaidAt: payment.PaidAt})

	for _, signature := range []string{
		"", simstripe.Sign(body, "whsec_other", time.Now()), simstripe.Sign([]byte("{}"), simstripe.WebhookSecret, time.Now()),
		simstripe.Sign(body, simstripe.WebhookSecret, time.Now().Add(-6*time.Minute)),
	} {
		fails(teller.Read(body, signature))(t, checkout.ErrSignature)
	}
	for _, c := range []struct {
		old, with string
		event     checkout.Event
	}{
		{`"paid"`, `"unpaid"`, checkout.Event{Order: c.Order.ID}},
		{`"livemode":false`, `"livemode":true`, checkout.Event{}},
		{`"livemode"`, `"account":"acct_other","livemode"`, checkout.Event{}},
		{"boomgate_order", "shop_order", checkout.Event{}},
		{"checkout.session.completed", "invoice.paid", checkout.Event{}},
		{"{", "[", checkout.Event{}},
	} {
		want(t, "with "+c.with, read(bytes.Replace(body, []byte(c.old), []byte(c.with), 1)), c.event)
	}
}

func TestStripeSecretsAreCheckedAndNeverQuoted(t *testing.T) {
	t.Parallel()
	b, _ := startStripe(t)
	save := func(path, text string) { must(t, os.WriteFile(path, []byte(text), 0o600)) }
	save(b.settings.SecretFile, "\ufeffsk_live_revoked\r\n")
	revoked := got(stripe.New(b.settings))(t)
	_, err := revoked.Open(t.Context(), b.checkoutOf(500, "CNY"))
	want(t, "a wrong key", fmt.Sprint(revoked.Live(), " ", err), "true Stripe refuses the key in secret_file")

	for _, c := range []struct{ path, text, key string }{
		{b.settings.WebhookSecretFile, "whsec_", "webhook_secret_file: "}, {b.settings.SecretFile, "pk_live_public", "secret_file: "},
	} {
		save(c.path, c.text)
		if _, err := stripe.New(b.settings); err == nil || !strings.HasPrefix(err.Error(), c.key) || strings.Contains(err.Error(), "public") {
			t.Errorf("%s gave %v", c.text, err)
		}
	}
}
