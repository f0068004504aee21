package api

import (
	"context"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

func (a *API) troubleRoutes() {
	admin(a, operation("list-exceptions", "GET /exceptions", "List the payments that a person must look at"), a.listExceptions)
	admin(a, operation("list-set-aside", "GET /set-aside", "List the records that could not be used"), a.listAside)
	admin(a, operation("list-alarms", "GET /alarms", "List the alarms that stand, in the cloud and at its gates"), a.listAlarms)
}

type exceptionList struct {
	Exceptions []ledger.Received `json:"exceptions" nullable:"false"`
	More       bool              `json:"more"`
}

func (a *API) listExceptions(ctx context.Context, in *Paging) (*body[exceptionList], error) {
	items, more, err := page(ctx, in, a.Ledger.Exceptions)
	return answer(exceptionList{items, more}, err)
}

type asideList struct {
	Records []ledger.Aside `json:"records" nullable:"false"`
	More    bool           `json:"more"`
}

func (a *API) listAside(ctx context.Context, in *Paging) (*body[asideList], error) {
	items, more, err := page(ctx, in, a.Ledger.Asides)
	return answer(asideList{items, more}, err)
}

type alarmList struct {
	Alarms []ledger.Standing `json:"alarms" nullable:"false"`
}

func (a *API) listAlarms(ctx context.Context, _ *struct{}) (*body[alarmList], error) {
	alarms, err := a.Ledger.Alarms(ctx)
	return answer(alarmList{alarms}, err)
}
