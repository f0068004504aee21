package api

import (
	"context"
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

func (a *API) stayRoutes() {
	allow(a, access.Viewer, operation("list-stays", "GET /lots/{lot}/stays", "Find a lot's stays"), ofLot(a, a.listStays))
	a.historyRoutes()
	allowInScope(a, access.Viewer, operation("get-quote", "GET /stays/{stay}/quote", "Say what a stay owes now, line by line"), a.getQuote)
	allowInScope(a, access.Operator, routine(operation("post-order", "POST /orders", "Hold a stay's fee for 15 minutes; asking again gives the same open order")), a.postOrder)
	allowInScope(a, access.Viewer, operation("get-order", "GET /orders/{order}", "Get an order"), a.getOrder)
}

func (a *API) stay(ctx context.Context, text string) (ledger.Stay, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return ledger.Stay{}, huma.Error404NotFound(fmt.Sprintf("there is no stay %.70q", text))
	}
	s, err := a.Ledger.StayWithin(ctx, access.Of(ctx).Scope, id)
	visitOf(ctx).entry.Lot = s.Lot
	return s, err
}

type ofStay struct {
	Stay string `path:"stay"`
}

func (a *API) getQuote(ctx context.Context, in *ofStay) (*body[tariff.Quote], error) {
	s, err := a.stay(ctx, in.Stay)
	if err != nil {
		return nil, err
	}
	if s.PricedElsewhere() {
		return answer(a.Providers.Quote(ctx, s))
	}
	quote, err := s.Quote(time.Now())
	if err != nil {
		return nil, huma.Error409Conflict(err.Error())
	}
	return answer(quote, nil)
}

type orderRequest struct {
	Stay string `json:"stay"`
}

func (a *API) postOrder(ctx context.Context, in *body[orderRequest]) (*body[orders.Order], error) {
	s, err := a.stay(ctx, in.Body.Stay)
	if err != nil {
		return nil, err
	}
	if s.PricedElsewhere() {
		return answer(a.Providers.Order(ctx, s))
	}
	return answer(a.Ledger.OrderFor(ctx, s.ID))
}

type ofOrder struct {
	Order string `path:"order" pattern:"^[A-Za-z0-9]{1,64}$" patternDescription:"letters and digits"`
}

func (a *API) getOrder(ctx context.Context, in *ofOrder) (*body[orders.Order], error) {
	if err := a.reach(ctx, ledger.AnOrder, in.Order); err != nil {
		return nil, err
	}
	return answer(a.Ledger.Order(ctx, in.Order))
}
