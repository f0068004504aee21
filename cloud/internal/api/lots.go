package api

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func (a *API) lotRoutes() {
	a.configRoutes()
	a.remoteRoutes()
	allowInScope(a, access.Viewer, operation("list-fleet", "GET /gates", "List every gate and its status"), a.listFleet)
	allowInScope(a, access.Viewer, operation("list-lots", "GET /lots", "List the lots"), a.listLots)
	allow(a, access.Manager, operation("put-gate", "PUT /lots/{lot}/gates/{gate}", "Register a gate"), a.putGate)
	allow(a, access.Manager, operation("delete-gate", "DELETE /lots/{lot}/gates/{gate}", "Shut a gate out"), a.deleteGate)
	allow(a, access.Viewer, operation("list-gates", "GET /lots/{lot}/gates", "List a lot's gates and their status"), a.listGates)
}

// InLot is the path of a lot.
type InLot struct {
	Lot string `path:"lot" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"1 to 64 of a-z, 0-9, - and _"`
}

type atGate struct {
	InLot
	Gate string `path:"gate" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"1 to 64 of a-z, 0-9, - and _"`
}

type lot struct {
	ID       string `json:"lot"`
	Name     string `json:"name"`
	Version  int64  `json:"version"`
	Currency string `json:"currency"`
	TimeZone string `json:"time_zone"`
	Provider string `json:"provider,omitempty"`
}

func lotOf(p *policy.Policy) lot {
	return lot{p.ID, p.Name, p.Version, p.Currency, p.TimeZone, p.Provider}
}

type lotList struct {
	Lots []lot `json:"lots" nullable:"false"`
}

func (a *API) listLots(ctx context.Context, _ *struct{}) (*body[lotList], error) {
	policies, err := a.Ledger.Lots(ctx)
	list := lotList{Lots: []lot{}}
	for _, p := range policies {
		if access.Of(ctx).Covers(p.ID) {
			list.Lots = append(list.Lots, lotOf(p))
		}
	}
	return answer(list, err)
}

type registration struct {
	Gate string `json:"gate"`
	Lot  string `json:"lot"`
}

func (a *API) putGate(ctx context.Context, in *atGate) (*body[registration], error) {
	return answer(registration{in.Gate, in.Lot}, a.Fleet.Register(ctx, ledger.Gate{ID: in.Gate, Lot: in.Lot}))
}

func (a *API) deleteGate(ctx context.Context, in *atGate) (*struct{}, error) {
	return nil, a.enforced(ctx, a.Fleet.Unregister(ctx, ledger.Gate{ID: in.Gate, Lot: in.Lot}))
}

type gateList struct {
	Gates []fleet.GateView `json:"gates" nullable:"false"`
}

func (a *API) listGates(ctx context.Context, in *InLot) (*body[gateList], error) {
	_, err := a.Ledger.Lot(ctx, in.Lot)
	return answer(gateList{a.Fleet.GatesOf(in.Lot)}, err)
}

func (a *API) listFleet(ctx context.Context, _ *struct{}) (*body[gateList], error) {
	who := access.Of(ctx)
	return answer(gateList{slices.DeleteFunc(a.Fleet.Gates(), func(g fleet.GateView) bool { return !who.Covers(g.Lot) })}, nil)
}
