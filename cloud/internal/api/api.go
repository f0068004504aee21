// Package api is the cloud's HTTP interface. Its OpenAPI document is made from these handlers.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/enroll"
	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/monitor"
	"github.com/boomgate/boomgate/cloud/internal/outbox"
	"github.com/boomgate/boomgate/cloud/internal/provider"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/web"
)

// API is what the routes work on.
type API struct {
	Ledger    *ledger.Ledger
	Fleet     *fleet.Fleet
	Intake    *intake.Intake
	Outbox    *outbox.Outbox
	Providers *provider.Providers
	Monitor   *monitor.Monitor
	Metrics   http.Handler
	Log       *slog.Logger
	// Office is nil for a cloud that issues no certificates.
	Office *enroll.Office
	// PhonePages serves /pay/ and /shop/.
	PhonePages http.Handler
	Eraser     *ledger.Eraser
	Sales      *sales.Service
	Payments
	Rights

	AdminToken     string
	NoticeSecret   signing.Secret
	PrivateMetrics bool

	routes              huma.API
	guesses             *access.Guesses
	warnOfClearPassword sync.Once
}

func (a *API) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", a.metrics)
	mux.Handle("/pay/", a.PhonePages)
	mux.Handle("/shop/", a.PhonePages)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		var trouble error
		if a.Ledger.Ping(r.Context()) != nil {
			trouble = errors.New("the database does not answer")
		} else if a.Ledger.Cluster.Stranded() {
			trouble = errors.New("this replica cannot reach the broker, and another can")
		}
		web.Health(w, trouble)
	})

	settings := huma.DefaultConfig("Boomgate cloud", "1")
	// The built-in viewer loads from a CDN, and the hooks add a field to every answer.
	settings.DocsPath, settings.SchemasPath, settings.CreateHooks = "", "", nil
	settings.Components.SecuritySchemes, settings.Components.Schemas = securitySchemes, newSchemas()
	settings.Transformers = []huma.Transformer{withoutEcho}
	// curl -d labels any body as a form.
	settings.Formats = map[string]huma.Format{
		"application/json": huma.DefaultJSONFormat, "json": huma.DefaultJSONFormat,
		"application/x-www-form-urlencoded": huma.DefaultJSONFormat,
	}
	a.routes = humago.New(mux, settings)
	a.accessRoutes()
	a.lotRoutes()
	a.enrollmentRoutes()
	a.stayRoutes()
	a.noticeRoutes()
	a.paymentRoutes()
	a.rightsRoutes()
	a.bayRoutes()
	a.validationRoutes()
	a.reportRoutes()
	a.destinationRoutes()
	a.deliveryRoutes()
	a.troubleRoutes()
	a.privacyRoutes()
	return web.Routes(mux)
}

// body is an answer in JSON.
type body[T any] struct{ Body T }

func answer[T any](value T, err error) (*body[T], error) { return &body[T]{value}, err }

// operation describes a route given as "METHOD /path", under /api/v1.
func operation(id, route, summary string) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	return huma.Operation{OperationID: id, Method: method, Path: "/api/v1" + path, Summary: summary}
}

// public adds a route whose handler decides who may use it.
func public[In, Out any](a *API, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	huma.Register(a.routes, op, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if _, answered := errors.AsType[huma.StatusError](err); err != nil && !answered {
			err = a.problem(ctx, op, err)
		}
		return out, err
	})
}

func (a *API) problem(ctx context.Context, op huma.Operation, err error) huma.StatusError {
	if status, ok := errors.AsType[huma.StatusError](err); ok {
		return status
	}
	if problem := bayProblem(err); problem != nil {
		return problem
	}
	if status := paymentStatus(err); status != 0 {
		return huma.NewError(status, err.Error())
	}
	switch {
	case errors.Is(err, ledger.ErrNotFound):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, ledger.ErrConflict), errors.Is(err, provider.ErrNotPayable):
		return huma.Error409Conflict(err.Error())
	case errors.Is(err, intake.ErrUnusable), errors.Is(err, intake.ErrStillUnusable), errors.Is(err, provider.ErrBadReport):
		return huma.Error422UnprocessableEntity(err.Error())
	case errors.Is(err, provider.ErrUnavailable):
		return huma.Error502BadGateway(err.Error())
	}
	level := slog.LevelError
	if errors.Is(ctx.Err(), context.Canceled) {
		// The asker has gone, and each database has its own words for a query that is cut short.
		level = slog.LevelDebug
	}
	a.Log.Log(ctx, level, "a request failed", "operation", op.OperationID, "error", err)
	return huma.Error503ServiceUnavailable("the ledger cannot be used just now; it is safe to send the request again")
}

// Paging is the query of a list that runs from the newest to the oldest.
type Paging struct {
	Before string `query:"before" pattern:"^[0-9a-f-]{0,36}$" doc:"The key of the last item already seen"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// page fetches one item too many, to learn whether there are more.
func page[T any](ctx context.Context, p *Paging, list func(context.Context, ledger.Page) ([]T, error)) (items []T, more bool, err error) {
	items, err = list(ctx, ledger.Page{Before: p.Before, Limit: p.Limit + 1, Scope: new(access.Of(ctx).Scope)})
	return items[:min(len(items), p.Limit)], len(items) > p.Limit, err
}
