package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func (a *API) reportRoutes() {
	report := operation("get-report", "GET /reports", "Get the books of one lot or all, by day, month or period")
	export := operation("export-report", "GET /reports/export", "Get a report's rows as CSV")
	// A misspelt lot must not give the books of all.
	report.RejectUnknownQueryParameters, export.RejectUnknownQueryParameters = true, true
	allowInScope(a, access.Viewer, report, a.getReport)
	allowInScope(a, access.Viewer, answersCSV(export), a.exportReport)
	allow(a, access.Viewer, operation("list-debts", "GET /lots/{lot}/debts", "List the stays that have ended and still owe"), a.listDebts)
}

type reportQuery struct {
	Lot  string         `query:"lot" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"a lot's id" doc:"Leave it out for all of your lots"`
	From books.Date     `query:"from" required:"true" example:"2026-10-01" doc:"The first day, in each lot's own time zone"`
	To   books.Date     `query:"to" example:"2026-10-31" doc:"The last day. It defaults to from"`
	By   books.Grouping `query:"by" enum:"day,month,period" default:"day"`
}

func (in *reportQuery) days() books.Query {
	return books.Query{From: in.From, To: cmp.Or(in.To, in.From), By: in.By}
}

// reported returns one lot, or all of the asker's. The money that names no lot is only in the scope of all lots.
func (a *API) reported(ctx context.Context, id string) ([]*policy.Policy, error) {
	scope := access.Of(ctx).Scope
	if id != "" {
		if !scope.Covers(id) {
			return nil, notYourLot(id)
		}
		visitOf(ctx).entry.Lot = id
		lot, err := a.Ledger.Lot(ctx, id)
		return []*policy.Policy{lot}, err
	}
	lots, err := a.Ledger.Lots(ctx)
	return slices.DeleteFunc(append(lots, policy.None()), func(lot *policy.Policy) bool { return !scope.Covers(lot.ID) }), err
}

func (a *API) report(ctx context.Context, in *reportQuery) (books.Report, error) {
	lots, err := a.reported(ctx, in.Lot)
	if err != nil {
		return books.Report{}, err
	}
	if err := in.days().Check(len(lots)); err != nil {
		return books.Report{}, huma.Error422UnprocessableEntity(err.Error())
	}
	return a.Ledger.Books(ctx, lots, in.days())
}

// booksReport has a name of its own, since OpenAPI has one namespace and a provider sends a Report.
type booksReport books.Report

func (a *API) getReport(ctx context.Context, in *reportQuery) (*body[booksReport], error) {
	report, err := a.report(ctx, in)
	return answer(booksReport(report), err)
}

func (a *API) exportReport(ctx context.Context, in *reportQuery) (*csvFile, error) {
	report, err := a.report(ctx, in)
	if err != nil {
		return nil, err
	}
	return download(fmt.Sprintf("%s-%s-%s", cmp.Or(in.Lot, "all"), in.From, in.days().To), report.WriteCSV)
}

type debtQuery struct {
	InLot
	Paging
}

type debtList struct {
	Stays []stay.Summary `json:"stays" nullable:"false"`
	More  bool           `json:"more"`
}

func (a *API) listDebts(ctx context.Context, in *debtQuery) (*body[debtList], error) {
	stays, more, err := page(ctx, &in.Paging, func(ctx context.Context, p ledger.Page) ([]ledger.Stay, error) {
		return a.Ledger.Debts(ctx, in.Lot, p)
	})
	list, now := debtList{[]stay.Summary{}, more}, time.Now()
	for _, s := range stays {
		list.Stays = append(list.Stays, s.Summary(now))
	}
	return answer(list, err)
}
