package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// uploadWithin lets the largest file come at 1 Mbit/s.
const uploadWithin = 5 * time.Minute

func (a *API) importRoutes() {
	a.importRoute("passes", "Merge a CSV file into a lot's passes", (*ledger.Rights).ImportPasses)
	a.importRoute("blocklist", "Merge a CSV file into a lot's blocklist", (*ledger.Rights).ImportBlocklist)
	a.importRoute("inside", "Begin the stays of a CSV file's cars, which are already inside", (*ledger.Rights).ImportCars)

	a.exportRoute("passes", "Get a lot's passes as CSV", func(ctx context.Context, lot *policy.Policy, to io.Writer) error {
		list, err := a.Lists.Passes(ctx, lot, ledger.Listing{})
		return errors.Join(err, rights.ExportPasses(to, list.Items, lot.Zone))
	})
	a.exportRoute("blocklist", "Get a lot's blocklist as CSV", func(ctx context.Context, lot *policy.Policy, to io.Writer) error {
		list, err := a.Lists.Blocklist(ctx, lot, ledger.Listing{})
		return errors.Join(err, rights.ExportBlocks(to, list.Items, lot.Zone))
	})
	a.exportRoute("inside", "Get the cars that are inside a lot as CSV", func(ctx context.Context, lot *policy.Policy, to io.Writer) error {
		stays, err := a.Lists.Inside(ctx, lot)
		return errors.Join(err, rights.ExportCars(to, stays, lot))
	})
}

type importRequest struct {
	InLot
	DryRun      bool   `query:"dry_run" doc:"Check and count, and change nothing"`
	Dates       string `query:"dates" enum:"dmy,mdy" doc:"How to read a date such as 01/02/2026"`
	Charset     string `query:"charset" doc:"Such as gbk, for a file that is neither UTF-8 nor UTF-16"`
	ContentType string `header:"Content-Type" hidden:"true"`
	RawBody     []byte `contentType:"text/csv"`
}

// Resolve takes a bare ?dry_run at its word, since the other reading would change the list.
func (in *importRequest) Resolve(ctx huma.Context) []error {
	address := ctx.URL()
	in.DryRun = in.DryRun || address.Query().Has("dry_run") && ctx.Query("dry_run") == ""
	return nil
}

// uploadedFile is the body or, where that is a form, the first file in it.
func uploadedFile(contentType string, body []byte) ([]byte, error) {
	kind, parameters, _ := mime.ParseMediaType(contentType) // Whatever else it says, the body is the file.
	if kind != "multipart/form-data" {
		return body, nil
	}
	for form := multipart.NewReader(bytes.NewReader(body), parameters["boundary"]); ; {
		part, err := form.NextPart()
		if err != nil {
			return nil, err
		}
		if part.FileName() != "" {
			return io.ReadAll(part)
		}
	}
}

type importReport struct {
	DryRun bool `json:"dry_run"`
	rights.Merged
}

func (a *API) importRoute(list, summary string, merge func(*ledger.Rights, context.Context, ledger.Import) (rights.Merged, error)) {
	op := operation("import-"+list, "POST /lots/{lot}/"+list+"/import", summary)
	// A misspelt dry_run must not become a real one.
	op.MaxBodyBytes, op.BodyReadTimeout, op.RejectUnknownQueryParameters = sheet.MaxBytes, uploadWithin, true
	allow(a, access.Manager, op, ofLot(a, func(ctx context.Context, lot *policy.Policy, in *importRequest) (*body[importReport], error) {
		file, err := uploadedFile(in.ContentType, in.RawBody)
		if err != nil {
			return nil, huma.Error400BadRequest("the form holds no whole file")
		}
		options := sheet.Options{Charset: in.Charset, Dates: sheet.DateOrder(in.Dates), Zone: lot.Zone}
		report, err := merge(a.Lists, ctx, ledger.Import{Lot: lot, File: rights.File{Bytes: file, Options: options}, DryRun: in.DryRun})
		return answer(importReport{in.DryRun, report}, fileProblem("nothing was imported", err))
	}))
}

func fileProblem(outcome string, err error) error {
	if errors.Is(err, sheet.ErrTooLarge) {
		return huma.NewError(http.StatusRequestEntityTooLarge, err.Error())
	}
	faults, bad := errors.AsType[*sheet.Faults](err)
	if !bad {
		return err
	}
	details := make([]error, len(faults.List))
	for i, fault := range faults.List {
		details[i] = &huma.ErrorDetail{Location: fault.Place(), Message: fault.Problem}
	}
	return huma.Error422UnprocessableEntity(outcome+": "+faults.Error(), details...)
}

func (a *API) exportRoute(list, summary string, export func(context.Context, *policy.Policy, io.Writer) error) {
	op := operation("export-"+list, "GET /lots/{lot}/"+list+"/export", summary)
	allow(a, access.Manager, answersCSV(op), ofLot(a, func(ctx context.Context, lot *policy.Policy, _ *InLot) (*csvFile, error) {
		return download(lot.ID+"-"+list, func(to io.Writer) error { return export(ctx, lot, to) })
	}))
}
