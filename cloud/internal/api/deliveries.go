package api

import (
	"context"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/monitor"
)

func (a *API) deliveryRoutes() {
	allow(a, access.Viewer, operation("get-notify", "GET /notify", "Show the notify pool, its destinations and the Kafka lag"), a.getNotify)
	allow(a, access.Manager, operation("list-deliveries", "GET /deliveries", "List the deliveries that have failed, or those still owed"), a.listDeliveries)
	allow(a, access.Manager, operation("retry-delivery", "POST /deliveries/{n}/retry", "Try a failed delivery again, under a new number"), a.retryDelivery)
	allow(a, access.Manager, operation("dismiss-delivery", "DELETE /deliveries/{n}", "Give a failed delivery up"), a.dismissDelivery)
}

func (a *API) getNotify(ctx context.Context, _ *struct{}) (*body[monitor.View], error) {
	snapshot, err := a.Monitor.Look(ctx)
	return answer(snapshot.View(), err)
}

type deliverySearch struct {
	State  string `query:"state" enum:"failed,owed" default:"failed"`
	Before int64  `query:"before" minimum:"0" doc:"The number of the last delivery already seen"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

type deliveryList struct {
	Deliveries []ledger.Delivery `json:"deliveries" nullable:"false"`
	More       bool              `json:"more"`
}

func (a *API) listDeliveries(ctx context.Context, in *deliverySearch) (*body[deliveryList], error) {
	found, err := a.Ledger.Deliveries(ctx, in.State == "failed", in.Before, in.Limit+1)
	return answer(deliveryList{found[:min(len(found), in.Limit)], len(found) > in.Limit}, err)
}

type ofDelivery struct {
	N int64 `path:"n"`
}

func (a *API) retryDelivery(ctx context.Context, in *ofDelivery) (*body[ledger.Delivery], error) {
	return answer(a.Ledger.Retry(ctx, in.N))
}

func (a *API) dismissDelivery(ctx context.Context, in *ofDelivery) (*struct{}, error) {
	return nil, a.Ledger.Abandon(ctx, in.N)
}
