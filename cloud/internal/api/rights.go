package api

import (
	"context"
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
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
	at, err := parse(*text, sheet.Options{Zone: f.zone})
	// The advice that suits a file would name options that these routes lack.
	if err != nil && (len(*text) < len(time.DateOnly) || (*text)[4] != '-') {
		err = errors.New(`write a date as "2026-01-31", or a time as in RFC 3339`)
	}
	f.check(field, err)
	return at
}
