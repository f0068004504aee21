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

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

const (
	sessions = "/v1/checkout/sessions"
	// outlast is how long a session would outlive its order if nobody closed it. Stripe allows none shorter than 30 minutes.
	outlast = 35 * time.Minute
	// maxKeys is how many idempotency keys one order may use up.
	maxKeys = 5
)

func (s *Stripe) Open(ctx context.Context, c orders.Checkout) (orders.Session, error) {
	amount, err := toStripe(c.Order.Amount, c.Order.Currency)
	if err != nil {
		return orders.Session{}, err
	}
	params := s.sessionFor(c, amount)
	var session api.CheckoutSession
	for n := 1; n <= maxKeys; n++ {
		// Stripe answers a key with its first result for a day, even a failure. A session that one may hide is harmless: nobody has its URL.
		params.SetIdempotencyKey(fmt.Sprintf("boomgate-order-%s-%d", c.Order.ID, n))
		err = s.call(ctx, http.MethodPost, sessions, params, &session)
		if answer := answerIn(err); answer.HTTPStatusCode < 500 || answer.LastResponse.Header.Get("Idempotent-Replayed") != "true" {
			break
		}
	}
	switch answer := answerIn(err); {
	case answer.Code == api.ErrorCodeAmountTooSmall, answer.Code == api.ErrorCodeAmountTooLarge:
		return orders.Session{}, fmt.Errorf("%w: %w", checkout.ErrAmount, err)
	case err == nil && (session.ID == "" || session.URL == ""):
		err = errors.New("the session that Stripe made has no page")
	}
	return orders.Session{ID: session.ID, URL: session.URL}, err
}

// sessionFor depends on nothing but the stored checkout, since Stripe refuses a key that comes again with other parameters.
func (s *Stripe) sessionFor(c orders.Checkout, amount int64) *api.CheckoutSessionCreateParams {
	ours := map[string]string{orderKey: c.Order.ID, "boomgate_lot": c.Order.Lot}
	locale := "auto"
	if language, _, _ := strings.Cut(c.Language, "-"); language == "en" || language == "zh" {
		locale = language
	}
	return &api.CheckoutSessionCreateParams{
		Mode: api.String(api.CheckoutSessionModePayment), ClientReferenceID: &c.Order.ID, Locale: &locale,
		SuccessURL: &c.ReturnURL, CancelURL: new(c.CancelURL()), ExpiresAt: new(c.Order.ExpiresAt.Add(outlast).Unix()),
		PaymentMethodTypes: api.StringSlice(s.methods),
		// The payment must be in the order's currency.
		AdaptivePricing:   &api.CheckoutSessionCreateAdaptivePricingParams{Enabled: new(false)},
		Metadata:          ours,
		PaymentIntentData: &api.CheckoutSessionCreatePaymentIntentDataParams{Metadata: ours},
		LineItems: []*api.CheckoutSessionCreateLineItemParams{{
			Quantity: new(int64(1)),
			PriceData: &api.CheckoutSessionCreateLineItemPriceDataParams{
				Currency: new(strings.ToLower(string(c.Order.Currency))), UnitAmount: &amount,
				ProductData: &api.CheckoutSessionCreateLineItemPriceDataProductDataParams{Name: new(cmp.Or(c.Title, "Parking"))},
			},
		}},
	}
}

func (s *Stripe) Look(ctx context.Context, c orders.Checkout) (checkout.Status, error) {
	if c.Session.ID == "" {
		return checkout.Status{Stage: orders.Done}, nil
	}
	var session api.CheckoutSession
	params := &api.CheckoutSessionRetrieveParams{Expand: api.StringSlice([]string{"payment_intent.latest_charge"})}
	err := s.call(ctx, http.MethodGet, api.FormatURLPath(sessions+"/%s", c.Session.ID), params, &session)
	switch {
	case answerIn(err).Code == api.ErrorCodeResourceMissing:
		// The key is now another account's, or a live one.
		return checkout.Status{Stage: orders.Closed}, nil
	case err != nil:
		return checkout.Status{}, err
	case session.Status == api.CheckoutSessionStatusOpen:
		return checkout.Status{Stage: orders.Open}, nil
	case session.Status == api.CheckoutSessionStatusExpired:
		return checkout.Status{Stage: orders.Done}, nil
	case session.PaymentStatus != api.CheckoutSessionPaymentStatusPaid || session.PaymentIntent == nil:
		// Complete is not paid.
		return checkout.Status{Stage: orders.Closed}, nil
	}
	payment := orders.Notice{ID: session.PaymentIntent.ID, Order: c.Order.ID}
	payment.Amount, payment.Currency = fromStripe(session.AmountTotal, session.Currency)
	if charge := session.PaymentIntent.LatestCharge; charge != nil {
		payment.PaidAt = unix(charge.Created)
	}
	return checkout.Status{Stage: orders.Done, Payments: []orders.Notice{payment}}, nil
}

func (s *Stripe) Close(ctx context.Context, c orders.Checkout) (checkout.Status, error) {
	status, err := s.Look(ctx, c)
	if err != nil || status.Stage != orders.Open {
		return status, err
	}
	err = s.call(ctx, http.MethodPost, api.FormatURLPath(sessions+"/%s/expire", c.Session.ID), &api.CheckoutSessionExpireParams{}, &api.CheckoutSession{})
	if answerIn(err).HTTPStatusCode == http.StatusBadRequest {
		// Only an open session can be expired, so the driver has just paid.
		return s.Look(ctx, c)
	}
	return checkout.Status{Stage: orders.Done}, err
}

func unix(seconds int64) time.Time {
	if seconds <= 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}
