package api

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/checkout/reconcile"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

// Payments is what the routes for checkout, refunds and reconciliation work on.
type Payments struct {
	// Checkout and Daily are nil where no checkout is configured.
	Checkout   *checkout.Service
	Daily      *reconcile.Daily
	Reconciler reconcile.Reconciler
}

// maxEventSize is well above any event of Stripe's, so that one of a kind that is ignored is not sent again for days.
const maxEventSize = 1 << 20

func (a *API) paymentRoutes() {
	allowInScope(a, access.Operator, routine(operation("post-checkout", "POST /orders/{order}/checkout", "Get the page on which an order is paid; asking again gives the same page")), a.postCheckout)
	event := operation("post-stripe-event", "POST /notices/stripe", "Take an event that Stripe has signed; 2xx once any payment in it is stored")
	event.MaxBodyBytes, event.SkipValidateBody = maxEventSize, true
	public(a, event, a.postStripeEvent)
	a.refundRoutes()
	a.reconciliationRoutes()
}

// paymentStatus is 0 for an error that is not the checkout's.
func paymentStatus(err error) int {
	switch {
	case errors.Is(err, checkout.ErrSignature):
		return http.StatusUnauthorized
	case errors.Is(err, checkout.ErrOver), errors.Is(err, checkout.ErrUnsupported), errors.Is(err, checkout.ErrNone), errors.Is(err, reconcile.ErrNotOver):
		return http.StatusConflict
	case errors.Is(err, checkout.ErrAmount), errors.Is(err, orders.ErrAmount), errors.Is(err, checkout.ErrLongStatement):
		return http.StatusUnprocessableEntity
	case errors.Is(err, checkout.ErrUnavailable):
		return http.StatusBadGateway
	}
	return 0
}

type checkoutRequest struct {
	Order string `path:"order" pattern:"^[A-Za-z0-9]{1,64}$" patternDescription:"letters and digits"`
	Body  struct {
		ReturnURL string `json:"return_url" maxLength:"2048" doc:"Where the driver comes back to, whether or not they have paid"`
		Language  string `json:"language,omitempty" pattern:"^[A-Za-z0-9-]{2,35}$" patternDescription:"a language tag, such as en or zh"`
		Title     string `json:"title,omitempty" maxLength:"200" doc:"What is being bought"`
	}
}

type checkoutPage struct {
	URL string `json:"url"`
}

func (a *API) postCheckout(ctx context.Context, in *checkoutRequest) (*body[checkoutPage], error) {
	if err := a.reach(ctx, ledger.AnOrder, in.Order); err != nil {
		return nil, err
	}
	if a.Checkout == nil {
		return nil, checkout.ErrNone
	}
	if back, err := url.Parse(in.Body.ReturnURL); err != nil || back.Host == "" || back.Scheme != "https" && back.Scheme != "http" {
		return nil, huma.Error422UnprocessableEntity(`return_url: it must look like "https://host/path"`)
	}
	order, err := a.Ledger.Order(ctx, in.Order)
	if err != nil {
		return nil, err
	}
	page, err := a.Checkout.Begin(ctx, order, checkout.Trip(in.Body))
	return answer(checkoutPage{page}, err)
}

type stripeEvent struct {
	Signature string `header:"Stripe-Signature"`
	RawBody   []byte `contentType:"application/json"`
}

func (a *API) postStripeEvent(ctx context.Context, in *stripeEvent) (*struct{}, error) {
	if a.Checkout == nil {
		return nil, checkout.ErrNone
	}
	return nil, a.Checkout.Hear(ctx, in.RawBody, in.Signature)
}
