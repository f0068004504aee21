package api

import (
	"context"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

func (a *API) refundRoutes() {
	allowInScope(a, access.Viewer, operation("list-exceptions", "GET /exceptions", "List the payments that a person must look at"), a.listExceptions)
	allowInScope(a, access.Manager, operation("dismiss-exception", "POST /exceptions/{key}/dismiss", "Close an exception with no refund"), a.dismissException)
	allowInScope(a, access.Viewer, operation("list-stay-payments", "GET /stays/{stay}/payments", "List a stay's payments, and what has been given back"), a.listPayments)
	allowInScope(a, access.Manager, operation("post-refund", "POST /refunds", "Give money back, or record that it has been; the same key gives the same refund"), a.postRefund)
	allowInScope(a, access.Viewer, operation("list-refunds", "GET /refunds", "List refunds"), a.listRefunds)
	allowInScope(a, access.Viewer, operation("get-refund", "GET /refunds/{refund}", "Get a refund"), a.getRefund)
	allowInScope(a, access.Manager, operation("resolve-refund", "POST /refunds/{refund}/resolve", "Say how a pending refund has ended, where its payment system cannot"), a.resolveRefund)
	allowInScope(a, access.Manager, operation("dismiss-refund", "POST /refunds/{refund}/dismiss", "Say why a refund's failure needs no more attention"), a.dismissRefund)
}

// Noted is a request that closes a matter, and says why.
type Noted struct {
	Body struct {
		Note string `json:"note" maxLength:"500" pattern:"\\S" patternDescription:"more than blanks"`
	}
}

type exceptionDismissal struct {
	Keyed
	Noted
}

func (a *API) dismissException(ctx context.Context, in *exceptionDismissal) (*body[ledger.Received], error) {
	if err := a.reach(ctx, ledger.AnException, in.Key); err != nil {
		return nil, err
	}
	return answer(a.Ledger.DismissException(ctx, in.Key, in.Body.Note))
}

func (a *API) listPayments(ctx context.Context, in *ofStay) (*body[PaymentPage], error) {
	s, err := a.stay(ctx, in.Stay)
	return answer(PaymentPage{Payments: paymentsOf(s.Stay)}, err)
}

func (a *API) postRefund(ctx context.Context, in *body[orders.RefundRequest]) (*body[orders.Refund], error) {
	if err := in.Body.Check(); err != nil {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	}
	thing, id := ledger.APayment, in.Body.Payment
	if in.Body.Exception != "" {
		thing, id = ledger.AnException, in.Body.Exception
	} else if in.Body.Stay != "" {
		thing, id = ledger.AStay, strings.ToLower(in.Body.Stay)
	}
	if err := a.reach(ctx, thing, id); err != nil {
		return nil, err
	}
	in.Body.Scope = new(access.Of(ctx).Scope)
	var refund orders.Refund
	var err error
	if a.Checkout == nil {
		refund, err = a.Ledger.RequestRefund(ctx, in.Body, ledger.Refunder{})
	} else {
		refund, err = a.Checkout.Refund(ctx, in.Body)
	}
	if err == nil {
		noteInTrail(ctx, "refund "+refund.ID+", "+refund.Currency.Format(refund.Amount))
	}
	return answer(refund, err)
}

// OfRefund is the path of a refund.
type OfRefund struct {
	Refund string `path:"refund" format:"uuid"`
}

func (a *API) getRefund(ctx context.Context, in *OfRefund) (*body[orders.Refund], error) {
	if err := a.reach(ctx, ledger.ARefund, in.Refund); err != nil {
		return nil, err
	}
	return answer(a.Ledger.Refund(ctx, in.Refund))
}

type refundResolution struct {
	OfRefund
	Body struct {
		State   orders.RefundState `json:"state" enum:"succeeded,failed"`
		TheirID string             `json:"their_id,omitempty" doc:"The payment system's id for the refund"`
		Failure string             `json:"failure,omitempty" maxLength:"500"`
	}
}

func (a *API) resolveRefund(ctx context.Context, in *refundResolution) (*body[orders.Refund], error) {
	if err := a.reach(ctx, ledger.ARefund, in.Refund); err != nil {
		return nil, err
	}
	outcome := orders.Outcome(in.Body)
	if err := orders.CheckOptionalName("their_id", outcome.TheirID); err != nil {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	}
	if (outcome.State == orders.Failed) == (strings.TrimSpace(outcome.Failure) == "") {
		return nil, huma.Error422UnprocessableEntity("failure: a refund that has failed needs one, and no other takes one")
	}
	if a.Checkout == nil {
		return answer(a.Ledger.ResolveRefund(ctx, in.Refund, outcome))
	}
	return answer(a.Checkout.Resolve(ctx, in.Refund, outcome))
}

type refundDismissal struct {
	OfRefund
	Noted
}

func (a *API) dismissRefund(ctx context.Context, in *refundDismissal) (*body[orders.Refund], error) {
	if err := a.reach(ctx, ledger.ARefund, in.Refund); err != nil {
		return nil, err
	}
	return answer(a.Ledger.DismissRefund(ctx, in.Refund, in.Body.Note))
}
