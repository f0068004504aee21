package stripe

import (
	"encoding/json"
	"fmt"
	"strings"

	api "github.com/stripe/stripe-go/v85"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

// event is the few fields that every API version has. The SDK's own reader refuses any release train but its own.
type event struct {
	Type     string `json:"type"`
	Created  int64  `json:"created"`
	Livemode bool   `json:"livemode"`
	// Account is set on the events of another merchant, whose account is connected to ours.
	Account string `json:"account"`
	Data    struct {
		Object struct {
			Object        string            `json:"object"`
			Metadata      map[string]string `json:"metadata"`
			PaymentStatus string            `json:"payment_status"`
			PaymentIntent string            `json:"payment_intent"`
			AmountTotal   int64             `json:"amount_total"`
			Currency      api.Currency      `json:"currency"`
		} `json:"object"`
	} `json:"data"`
}

func (s *Stripe) Read(body []byte, signature string) (checkout.Event, error) {
	if err := api.ValidatePayload(body, signature, s.webhookSecret); err != nil {
		return checkout.Event{}, fmt.Errorf("%w: %w", checkout.ErrSignature, err)
	}
	return s.meaning(body), nil
}

func (s *Stripe) meaning(body []byte) checkout.Event {
	var e event
	// An event of another shape is not one of ours, and polling finds any payment that this passes over.
	understood := json.Unmarshal(body, &e) == nil
	about := e.Data.Object
	order, refund := about.Metadata[orderKey], about.Metadata[refundKey]
	switch {
	case !understood, e.Account != "", e.Livemode != s.Live():
	case about.Object == "refund" && orders.CheckName(refundKey, refund) == nil:
		return checkout.Event{Refund: refund}
	case !strings.HasPrefix(e.Type, "checkout.session."), orders.CheckName(orderKey, order) != nil:
	case about.PaymentStatus == string(api.CheckoutSessionPaymentStatusPaid) && orders.CheckName("payment_intent", about.PaymentIntent) == nil:
		// The payment intent names the payment, however many events tell of it.
		payment := orders.Notice{ID: about.PaymentIntent, Order: order, PaidAt: unix(e.Created)}
		payment.Amount, payment.Currency = fromStripe(about.AmountTotal, about.Currency)
		return checkout.Event{Payment: &payment}
	default:
		return checkout.Event{Order: order}
	}
	return checkout.Event{}
}
