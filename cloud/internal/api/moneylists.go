package api

import (
	"context"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// AcrossLots is the query of a list that spans the asker's lots.
type AcrossLots struct {
	Paging
	Lot string `query:"lot" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"a lot's id" doc:"Leave it out for all of your lots"`
}

// pageAcross is page for the lot that the query names, if it names one.
func pageAcross[T any](ctx context.Context, in *AcrossLots, list func(ledger.Page) ([]T, error)) ([]T, bool, error) {
	if in.Lot != "" && !access.Of(ctx).Covers(in.Lot) {
		return nil, false, notYourLot(in.Lot)
	}
	return page(ctx, &in.Paging, func(_ context.Context, p ledger.Page) ([]T, error) {
		if in.Lot != "" {
			p.Scope = &access.Scope{Lots: []string{in.Lot}}
		}
		return list(p)
	})
}

type exceptionQuery struct {
	AcrossLots
	State ledger.ExceptionState `query:"state" enum:"open,refunded,dismissed,lapsed,all" default:"open"`
}

// ListedException is an exception, and the car that it is about.
type ListedException struct {
	ledger.Received
	Lot string `json:"lot,omitempty"`
	Purchase
}

// Purchase is what a payment was for, beside any stay.
type Purchase struct {
	Booking uuid.UUID   `json:"booking,omitzero" doc:"In place of stay, for the payment of a booking"`
	Plate   plate.Plate `json:"plate,omitempty" doc:"That of the stay, or the first of the booking"`
}

// purchaseOf also returns the lot. Both are empty for the payment of an unknown order.
func (a *API) purchaseOf(ctx context.Context, stay uuid.UUID, order string) (lot string, p Purchase, err error) {
	if stay != uuid.Nil {
		lot, p.Plate, err = a.Ledger.CarOf(ctx, stay)
	} else {
		lot, p.Booking, p.Plate, err = a.Ledger.BookingOf(ctx, order)
	}
	return lot, p, err
}

// ExceptionPage is a page of exceptions.
type ExceptionPage struct {
	Exceptions []ListedException `json:"exceptions" nullable:"false"`
	More       bool              `json:"more"`
}

func (a *API) listExceptions(ctx context.Context, in *exceptionQuery) (*body[ExceptionPage], error) {
	if in.State == "all" {
		in.State = ""
	}
	items, more, err := pageAcross(ctx, &in.AcrossLots, func(p ledger.Page) ([]ledger.Received, error) { return a.Ledger.Exceptions(ctx, in.State, p) })
	list := ExceptionPage{make([]ListedException, len(items)), more}
	for i := 0; err == nil && i < len(items); i++ {
		e := &list.Exceptions[i]
		e.Received = items[i]
		e.Lot, e.Purchase, err = a.purchaseOf(ctx, e.Stay, e.Order)
	}
	return answer(list, err)
}

type refundQuery struct {
	AcrossLots
	State orders.RefundState `query:"state" enum:"pending,succeeded,failed,returned"`
}

// ListedRefund is a refund, and the car that it is about.
type ListedRefund struct {
	orders.Refund
	Purchase
}

// RefundPage is a page of refunds.
type RefundPage struct {
	Refunds []ListedRefund `json:"refunds" nullable:"false"`
	More    bool           `json:"more"`
}

func (a *API) listRefunds(ctx context.Context, in *refundQuery) (*body[RefundPage], error) {
	items, more, err := pageAcross(ctx, &in.AcrossLots, func(p ledger.Page) ([]orders.Refund, error) { return a.Ledger.Refunds(ctx, in.State, p) })
	list := RefundPage{make([]ListedRefund, len(items)), more}
	for i := 0; err == nil && i < len(items); i++ {
		r := &list.Refunds[i]
		r.Refund = items[i]
		_, r.Purchase, err = a.purchaseOf(ctx, r.Stay, r.Order)
	}
	return answer(list, err)
}
