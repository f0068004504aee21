package api

import (
	"context"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func (a *API) lotRoutes() {
	put := operation("put-lot-config", "PUT /lots/{lot}/config", "Store a lot file and send it to the lot's gates")
	put.MaxBodyBytes = config.MaxFileSize + 1
	allow(a, access.Manager, put, a.putConfig)
	allow(a, access.Manager, operation("get-lot-config", "GET /lots/{lot}/config", "Get the lot file in force"), a.getConfig)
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

type lotFile struct {
	InLot
	RawBody []byte `contentType:"application/toml"`
}

func (a *API) putConfig(ctx context.Context, in *lotFile) (*body[lot], error) {
	next, err := policy.ParseAny("lot file", slices.Clone(in.RawBody))
	if err != nil {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	}
	if next.ID != in.Lot {
		return nil, huma.Error422UnprocessableEntity(`lot: the file is for "` + next.ID + `", but the path names "` + in.Lot + `"`)
	}
	if err = a.Ledger.PutLot(ctx, next); err == nil {
		a.Fleet.SendConfig(next.ID)
	}
	return answer(lotOf(next), err)
}

type lotText struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (a *API) getConfig(ctx context.Context, in *InLot) (*lotText, error) {
	p, err := a.Ledger.Lot(ctx, in.Lot)
	if err != nil {
		return nil, err
	}
	return &lotText{ContentType: "application/toml", Body: p.Text}, nil
}

type lotList struct {
	Lots []lot `json:"lots" nullable:"false"`
}

func (a *API) listLots(ctx context.Context, _ *struct{}) (*body[lotList], error) {
	policies, err := a.Ledger.Lots(ctx)
	list := lotList{Lots: []lot{}}
	for _, p := range policies {
		list.Lots = append(list.Lots, lotOf(p))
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
	return nil, a.Fleet.Unregister(ctx, ledger.Gate{ID: in.Gate, Lot: in.Lot})
}

type gateList struct {
	Gates []fleet.GateView `json:"gates" nullable:"false"`
}

func (a *API) listGates(ctx context.Context, in *InLot) (*body[gateList], error) {
	_, err := a.Ledger.Lot(ctx, in.Lot)
	return answer(gateList{slices.DeleteFunc(a.Fleet.Gates(), func(g fleet.GateView) bool { return g.Lot != in.Lot })}, err)
}
