package api

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
)

func (a *API) troubleRoutes() {
	allow(a, access.Manager, operation("list-set-aside", "GET /set-aside", "List the records that could not be used"), a.listAside)
	allow(a, access.Admin, operation("replay-set-aside", "POST /set-aside/{key}/replay", "Take a set-aside notice in again, as it came or as the body corrects it"), a.replay)
	allow(a, access.Manager, operation("dismiss-set-aside", "DELETE /set-aside/{key}", "Take a record off the list"), a.dismissAside)
	allowInScope(a, access.Viewer, operation("list-alarms", "GET /alarms", "List the alarms that stand, in the cloud and at its gates"), a.listAlarms)
}

type asideList struct {
	Records []ledger.Aside `json:"records" nullable:"false"`
	More    bool           `json:"more"`
}

func (a *API) listAside(ctx context.Context, in *Paging) (*body[asideList], error) {
	items, more, err := page(ctx, in, a.Ledger.Asides)
	return answer(asideList{items, more}, err)
}

// Keyed is the path of a set-aside record or an exception.
type Keyed struct {
	Key string `path:"key" format:"uuid"`
}

type replayRequest struct {
	Keyed
	Body *orders.Notice
}

func (a *API) replay(ctx context.Context, in *replayRequest) (_ *body[ledger.Receipt], err error) {
	var corrected []byte
	if in.Body != nil {
		if corrected, err = json.Marshal(in.Body); err != nil {
			return nil, err
		}
	}
	return answer(a.Intake.Replay(ctx, in.Key, corrected))
}

func (a *API) dismissAside(ctx context.Context, in *Keyed) (*struct{}, error) {
	return nil, a.Ledger.Dismiss(ctx, in.Key)
}

type alarmList struct {
	Alarms []ledger.Standing `json:"alarms" nullable:"false"`
}

func (a *API) listAlarms(ctx context.Context, _ *struct{}) (*body[alarmList], error) {
	alarms, err := a.Ledger.Alarms(ctx)
	// The cloud's own have no lot, so they are only in the scope of all lots.
	beyond := func(s ledger.Standing) bool { return !access.Of(ctx).Covers(s.Lot) }
	return answer(alarmList{slices.DeleteFunc(alarms, beyond)}, err)
}
