package api

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/feewords"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

func (a *API) historyRoutes() {
	allow(a, access.Viewer, operation("get-stay", "GET /lots/{lot}/stays/{stay}", "Get a stay with its fee, facts, orders, payments and refunds"), a.getHistory)
	allow(a, access.Viewer, operation("list-payments", "GET /lots/{lot}/payments", "List the payments of a lot's stays"), ofLot(a, a.listTakings))
}

type historyQuery struct {
	InLot
	Stay     string          `path:"stay"`
	Language feewords.Reader `query:"lang" enum:"en,zh" default:"en" doc:"The language of the fee's lines"`
}

// StayHistory is all that is known of a stay. Each list runs from the oldest.
type StayHistory struct {
	stay.Summary
	State      stay.State        `json:"state" enum:"inside,left,no_entry,unlisted"`
	JoinedTo   uuid.UUID         `json:"joined_to,omitzero" doc:"The stay that this one turned out to be the end of"`
	Lines      []tariff.Line     `json:"lines" nullable:"false" doc:"They add up to due. There are none where the stay cannot be priced here"`
	Facts      []json.RawMessage `json:"facts" nullable:"false" doc:"As their writers recorded them, also those of kinds that this version does not know"`
	Orders     []orders.Order    `json:"orders" nullable:"false"`
	Payments   []ListedPayment   `json:"payments" nullable:"false"`
	Refunds    []orders.Refund   `json:"refunds" nullable:"false"`
	Exceptions []ledger.Received `json:"exceptions" nullable:"false"`
}

func (a *API) getHistory(ctx context.Context, in *historyQuery) (*body[StayHistory], error) {
	id, err := uuid.Parse(in.Stay)
	if err != nil {
		return nil, huma.Error404NotFound(fmt.Sprintf("there is no stay %.70q", in.Stay))
	}
	h, err := a.Ledger.History(ctx, in.Lot, id)
	if err != nil {
		return nil, err
	}
	s, now := h.Stay.Stay, time.Now()
	view := StayHistory{
		Summary: s.Summary(now), State: s.State(), JoinedTo: s.JoinedTo, Lines: []tariff.Line{}, Facts: make([]json.RawMessage, len(h.Facts)),
		Orders: h.Orders, Payments: paymentsOf(s), Refunds: h.Refunds, Exceptions: h.Exceptions,
	}
	for i, f := range h.Facts {
		view.Facts[i] = f.Record()
	}
	if bill, err := s.Bill(now); err == nil && !s.PricedElsewhere() {
		view.Lines = in.Language.Settle(s, bill)
	}
	return answer(view, nil)
}
