package api

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/checkout/reconcile"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
)

func (a *API) reconciliationRoutes() {
	comparison(a, operation("reconcile", "GET /reconciliation", "Compare payments and refunds with the checkout's list"), a.reconcile)
	upload := operation("reconcile-statement", "POST /reconciliation", "Compare payments and refunds with a CSV statement")
	upload.MaxBodyBytes, upload.BodyReadTimeout = sheet.MaxBytes+1, uploadWithin
	comparison(a, upload, a.reconcileStatement)
	takeIn := operation("take-in-payments", "POST /reconciliation/take-in", "Store the payments that only the checkout lists, and compare again")
	takeIn.RejectUnknownQueryParameters = true
	allow(a, access.Manager, takeIn, a.takeIn)
	allow(a, access.Viewer, operation("list-reconciled-days", "GET /reconciliation/days", "List what the daily comparison found"), a.listReconciled)
	allow(a, access.Manager, operation("check-day", "POST /reconciliation/days/{day}/check", "Compare a UTC day again now, and bring its alarm up to date"), a.checkDay)
	allow(a, access.Manager, operation("accept-day", "POST /reconciliation/days/{day}/accept", "Say why a day's differences need no more attention"), a.acceptDay)
}

// comparison adds a route that answers in JSON, and its twin under /export that answers in CSV.
func comparison[In any](a *API, op huma.Operation, compare func(context.Context, *In) (reconcile.Result, error)) {
	// A misspelt parameter would make differences, or hide them.
	op.RejectUnknownQueryParameters = true
	allow(a, access.Manager, op, func(ctx context.Context, in *In) (*body[reconcile.Result], error) { return answer(compare(ctx, in)) })

	op.OperationID, op.Path, op.Summary = op.OperationID+"-export", op.Path+"/export", op.Summary+", and get the differences as CSV"
	allow(a, access.Manager, answersCSV(op), func(ctx context.Context, in *In) (*csvFile, error) {
		result, err := compare(ctx, in)
		if err != nil {
			return nil, err
		}
		return download("differences-"+result.From.Format(time.DateOnly), result.WriteCSV)
	})
}

// InDays is the query for some whole days.
type InDays struct {
	From books.Date `query:"from" required:"true" example:"2026-10-01" doc:"The first day"`
	To   books.Date `query:"to" example:"2026-10-31" doc:"The last day. It defaults to from"`
	Zone string     `query:"time_zone" default:"UTC" maxLength:"64" example:"Asia/Shanghai" doc:"The time zone of those days"`
}

func (in InDays) period() (reconcile.Period, error) {
	zone, err := time.LoadLocation(in.Zone)
	if err != nil || zone == time.Local {
		return reconcile.Period{}, huma.Error422UnprocessableEntity(fmt.Sprintf(`time_zone: %q is not a time zone, such as "Asia/Shanghai"`, in.Zone))
	}
	period, err := reconcile.Days(in.From, cmp.Or(in.To, in.From), zone)
	if err != nil {
		return period, huma.Error422UnprocessableEntity(err.Error())
	}
	return period, nil
}

func (a *API) reconcile(ctx context.Context, in *InDays) (reconcile.Result, error) {
	period, err := in.period()
	if err != nil {
		return reconcile.Result{}, err
	}
	return a.Reconciler.WithCheckout(ctx, period)
}

func (a *API) takeIn(ctx context.Context, in *InDays) (*body[reconcile.Result], error) {
	period, err := in.period()
	if err != nil {
		return nil, err
	}
	return answer(a.Reconciler.TakeIn(ctx, period))
}

type statementUpload struct {
	InDays
	Lot         string            `query:"lot" pattern:"^[a-z0-9_-]{1,64}$" patternDescription:"a lot's id" doc:"For a statement of one lot's payments"`
	Source      string            `query:"source" enum:"stripe,notices" doc:"Whose payments it lists: Stripe's, or those told of by notices. The default is the checkout's"`
	Currency    string            `query:"currency" maxLength:"3" doc:"For rows that name none"`
	Unit        config.AmountUnit `query:"amount_unit" enum:"major,minor" default:"major"`
	Decimal     sheet.DecimalMark `query:"decimal" enum:"point,comma" doc:"How to read a number such as 1.234"`
	Charset     string            `query:"charset" doc:"Such as gbk, for a file that is neither UTF-8 nor UTF-16"`
	ContentType string            `header:"Content-Type" hidden:"true"`
	RawBody     []byte            `contentType:"text/csv"`
}

func (a *API) reconcileStatement(ctx context.Context, in *statementUpload) (none reconcile.Result, err error) {
	// The payments that notices tell of have no source in the ledger.
	scope := reconcile.Scope{Lot: in.Lot, Source: strings.TrimSuffix(cmp.Or(in.Source, a.Reconciler.Source()), "notices")}
	if scope.Period, err = in.period(); err == nil && in.Lot != "" {
		_, err = a.Ledger.Lot(ctx, in.Lot)
	}
	if err != nil {
		return none, err
	}
	file, err := uploadedFile(in.ContentType, in.RawBody)
	if err != nil {
		return none, huma.Error400BadRequest("the form holds no whole file")
	}
	statement, err := reconcile.Read(file, reconcile.Format{
		Options: sheet.Options{Charset: in.Charset, Decimal: in.Decimal}, Currency: money.Currency(in.Currency), Unit: in.Unit,
	})
	if err != nil {
		return none, fileProblem("nothing was compared", err)
	}
	return a.Reconciler.WithStatement(ctx, scope, statement)
}

type reconciledList struct {
	Days []ledger.Reconciled `json:"days" nullable:"false"`
	More bool                `json:"more"`
}

func (a *API) listReconciled(ctx context.Context, in *Paging) (*body[reconciledList], error) {
	items, more, err := page(ctx, in, a.Ledger.Reconciliations)
	return answer(reconciledList{items, more}, err)
}

// OfDay is the path of a UTC day.
type OfDay struct {
	Day books.Date `path:"day" format:"date" pattern:"^2[01]" patternDescription:"a date, such as 2026-10-01"`
}

func (a *API) checkDay(ctx context.Context, in *OfDay) (*body[reconcile.Result], error) {
	if a.Daily == nil {
		return nil, checkout.ErrNone
	}
	return answer(a.Daily.Check(ctx, in.Day))
}

type dayAcceptance struct {
	OfDay
	Noted
}

func (a *API) acceptDay(ctx context.Context, in *dayAcceptance) (*struct{}, error) {
	if a.Daily == nil {
		return nil, checkout.ErrNone
	}
	return nil, a.Daily.Accept(ctx, in.Day, in.Body.Note)
}
