package stripe

import (
	"context"
	"errors"
	"net/http"
	"time"

	api "github.com/stripe/stripe-go/v85"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

// Statement leaves out whatever else the account sells.
func (s *Stripe) Statement(ctx context.Context, from, until time.Time) (lines []orders.Movement, err error) {
	add := func(line orders.Movement, amount int64, in api.Currency) error {
		if line.Order == "" || line.At.Before(from) || !line.At.Before(until) {
			return nil
		}
		line.Amount, line.Currency = fromStripe(amount, in)
		if lines = append(lines, line); len(lines) > checkout.MaxStatement {
			return checkout.ErrLongStatement
		}
		return nil
	}
	created := &api.RangeQueryParams{GreaterThanOrEqual: from.Unix(), LesserThanOrEqual: until.Unix()}
	charges := &api.ChargeListParams{CreatedRange: created}
	err = each(ctx, s, "/v1/charges", charges, func(c *api.Charge) string { return c.ID }, func(c *api.Charge) error {
		if c.Status != api.ChargeStatusSucceeded || c.PaymentIntent == nil {
			return nil
		}
		return add(orders.Movement{Type: orders.In, ID: c.PaymentIntent.ID, Order: c.Metadata[orderKey], At: unix(c.Created)}, c.Amount, c.Currency)
	})
	if err != nil {
		return nil, err
	}
	// A refund made on Stripe's dashboard has none of our metadata, but its payment has.
	params := &api.RefundListParams{CreatedRange: created, Expand: api.StringSlice([]string{"data.payment_intent"})}
	err = s.eachRefund(ctx, params, func(r *api.Refund) error {
		if outcomeOf(r).State == orders.Failed || r.PaymentIntent == nil {
			return nil
		}
		line := orders.Movement{Type: orders.Out, ID: r.ID, Payment: r.PaymentIntent.ID, Order: r.PaymentIntent.Metadata[orderKey], At: unix(r.Created)}
		return add(line, r.Amount, r.Currency)
	})
	return lines, err
}

func (s *Stripe) eachRefund(ctx context.Context, params *api.RefundListParams, visit func(*api.Refund) error) error {
	return each(ctx, s, refunds, params, func(r *api.Refund) string { return r.ID }, visit)
}

type listParams interface {
	api.ParamsContainer
	api.ListParamsContainer
}

// each visits the items of a list, page by page.
func each[T any](ctx context.Context, s *Stripe, path string, params listParams, id func(*T) string, visit func(*T) error) error {
	paging := params.GetListParams()
	paging.Limit = new(int64(100))
	for {
		var page struct {
			api.APIResource
			Data    []T  `json:"data"`
			HasMore bool `json:"has_more"`
		}
		if err := s.call(ctx, http.MethodGet, path, params, &page); err != nil {
			return err
		}
		after := api.StringValue(paging.StartingAfter)
		last := after
		for i := range page.Data {
			if err := visit(&page.Data[i]); err != nil {
				return err
			}
			last = id(&page.Data[i])
		}
		if !page.HasMore {
			return nil
		}
		if last == after {
			return errors.New("the pages of Stripe's list do not move on")
		}
		paging.StartingAfter = &last
	}
}
