package api

import (
	"context"
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// Rights is what the routes for passes, the blocklist and imports work on.
type Rights struct{ Lists *ledger.Rights }

func (a *API) rightsRoutes() {
	a.passRoutes()
	a.blocklistRoutes()
	a.importRoutes()
}

func (in InLot) lotID() string { return in.Lot }

// ofLot gives a handler the lot that its path names, and answers for the fields that it refuses.
func ofLot[In interface{ lotID() string }, Out any](a *API, handle func(context.Context, *policy.Policy, In) (*Out, error)) func(context.Context, In) (*Out, error) {
	return func(ctx context.Context, in In) (*Out, error) {
		lot, err := a.Ledger.Lot(ctx, in.lotID())
		if err != nil {
			return nil, err
		}
		out, err := handle(ctx, lot, in)
		if _, invalid := errors.AsType[rights.Invalid](err); invalid {
			err = huma.Error422UnprocessableEntity(err.Error())
		}
		return out, err
	}
}

// Searching is the query of a list of passes or of blocked plates.
type Searching struct {
	InLot
	Plate  string `query:"plate" doc:"A whole plate, in any spelling"`
	Text   string `query:"q" maxLength:"500" doc:"Part of a plate, a holder or a reason"`
	Status string `query:"status" enum:"upcoming,active,ended"`
	Limit  int    `query:"limit" minimum:"1" maximum:"100000" doc:"If left out there is none"`
	After  string `query:"after" pattern:"^[\\pL\\pM\\pN-]{0,36}$" doc:"The next of the page before"`
}

func (in *Searching) listing() (ledger.Listing, error) {
	wanted, err := plate.ParseSearch(in.Plate)
	if err != nil {
		return ledger.Listing{}, rights.Invalid{Field: "plate", Problem: err.Error()}
	}
	search := rights.Search{Plate: wanted, Status: rights.Status(in.Status), Now: time.Now()}
	return ledger.Listing{Search: search.Containing(in.Text), After: in.After, Limit: in.Limit}, nil
}

// fields reads a request's fields, and keeps the first that is bad.
type fields struct {
	zone *time.Location
	err  error
}

func (f *fields) check(field string, err error) {
	if err != nil && f.err == nil {
		f.err = rights.Invalid{Field: field, Problem: err.Error()}
	}
}

// instant is zero for a field that was left out.
func (f *fields) instant(field string, text *string, parse func(string, sheet.Options) (time.Time, error)) time.Time {
	if text == nil {
		return time.Time{}
	}
	options := sheet.Options{Zone: f.zone}
	at, err := parse(*text, options)
	// The advice that suits a file would name options that these routes lack.
	if err != nil && (len(*text) < len(time.DateOnly) || (*text)[4] != '-') || sheet.AssumesDayFirst(*text, options) {
		err = errors.New(`write a date as "2026-01-31", or a time as in RFC 3339`)
	}
	f.check(field, err)
	return at
}
