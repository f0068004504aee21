package stripe

import (
	"cmp"
	"context"
	"net/http"

	api "github.com/stripe/stripe-go/v85"

	"github.com/boomgate/boomgate/cloud/internal/orders"
)

const refunds = "/v1/refunds"

func (s *Stripe) Refund(ctx context.Context, r orders.Refund) (orders.Outcome, error) {
	var made api.Refund
	if r.TheirID != "" {
		err := s.call(ctx, http.MethodGet, api.FormatURLPath(refunds+"/%s", r.TheirID), &api.RefundRetrieveParams{}, &made)
		return outcomeOf(&made), err
	}
	amount, inexact := toStripe(r.Amount, r.Currency)
	if inexact != nil {
		return failed(inexact.Error()), nil
	}
	// Stripe forgets an idempotency key after a day, and the cloud may have been away for longer.
	var earlier *api.Refund
	err := s.eachRefund(ctx, &api.RefundListParams{PaymentIntent: &r.Payment}, func(listed *api.Refund) error {
		if listed.Metadata[refundKey] == r.ID {
			earlier = listed
		}
		return nil
	})
	if earlier != nil {
		return outcomeOf(earlier), nil
	}
	if err != nil && answerIn(err).Code != api.ErrorCodeResourceMissing {
		return orders.Outcome{}, err
	}
	params := &api.RefundCreateParams{PaymentIntent: &r.Payment, Amount: &amount, Metadata: map[string]string{refundKey: r.ID, orderKey: r.Order}}
	params.SetIdempotencyKey("boomgate-refund-" + r.ID)
	if err = s.call(ctx, http.MethodPost, refunds, params, &made); refuses(answerIn(err)) {
		return failed(err.Error()), nil
	}
	return outcomeOf(&made), err
}

// refuses tells a no from an answer that leaves it open whether the refund was made, or that a mended key would change.
func refuses(answer api.Error) bool {
	status := answer.HTTPStatusCode
	return answer.Type != api.ErrorTypeIdempotency && answer.Code != api.ErrorCodeRateLimit &&
		(status == http.StatusBadRequest || status == http.StatusPaymentRequired || answer.Code == api.ErrorCodeResourceMissing)
}

func failed(why string) orders.Outcome { return orders.Outcome{State: orders.Failed, Failure: why} }

func outcomeOf(r *api.Refund) orders.Outcome {
	outcome := orders.Outcome{State: orders.Pending, TheirID: r.ID}
	switch r.Status {
	case api.RefundStatusSucceeded:
		outcome.State = orders.Succeeded
	case api.RefundStatusFailed, api.RefundStatusCanceled:
		outcome.State, outcome.Failure = orders.Failed, cmp.Or(string(r.FailureReason), string(r.Status))
	default:
	}
	return outcome
}
