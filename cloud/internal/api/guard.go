package api

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/web"
)

// reach is how a route keeps to the asker's lots. OpenAPI shows it as x-lots.
type reach string

const (
	lotInPath reach = "path"
	ownLots   reach = "own"
	allLots   reach = "all"
)

type rule struct {
	role  access.Role
	reach reach
}

var securitySchemes = map[string]*huma.SecurityScheme{
	"token":   {Type: "http", Scheme: "bearer"},
	"session": {Type: "apiKey", In: "cookie", Name: sessionCookie},
}

// allow adds a route for those who have a role in the lot that its path names. If it names none, they need it in all lots.
func allow[In, Out any](a *API, role access.Role, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	r := rule{role, allLots}
	if strings.Contains(op.Path, "{lot}") {
		r.reach = lotInPath
	}
	public(a, a.guarded(op, r), handle)
}

// allowInScope adds a route for those who have a role in any lot. The handler must keep to
// their scope: it filters its list by access.Of or Page.Scope, or passes each id through a.reach.
func allowInScope[In, Out any](a *API, role access.Role, op huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	public(a, a.guarded(op, rule{role, ownLots}), handle)
}

// guarded has the rule checked before the body is read.
func (a *API) guarded(op huma.Operation, r rule) huma.Operation {
	op.Security = []map[string][]string{{"token": {string(r.role)}}, {"session": {string(r.role)}}}
	op.Extensions = map[string]any{"x-lots": r.reach}
	op.Middlewares = append(huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		request, _ := humago.Unwrap(ctx)
		who, err := a.identify(request)
		if err != nil {
			a.refuse(ctx, err)
			return
		}
		v := newVisit(ctx, who)
		ctx = huma.WithContext(ctx, v.into(ctx.Context()))
		if err := r.check(request, who); err != nil {
			a.refuse(ctx, err)
			a.endEntry(ctx, v)
			return
		}
		a.audit(ctx, v, next)
	}}, op.Middlewares...)
	return op
}

var crossOrigin http.CrossOriginProtection

// checkOrigin keeps other sites' pages from acting with a browser's cookie.
func checkOrigin(request *http.Request) error {
	if crossOrigin.Check(request) != nil {
		return huma.Error403Forbidden("a page of another site may not do this")
	}
	return nil
}

// check gives the same answer whether or not the lot exists.
func (r rule) check(request *http.Request, who ledger.Credential) error {
	switch lot := request.PathValue("lot"); {
	case r.reach == lotInPath && !who.Covers(lot):
		return notYourLot(lot)
	case !who.Role.Includes(r.role):
		return huma.Error403Forbidden(fmt.Sprintf("this needs the role %s, and %s has the role %s", r.role, who.Name, who.Role))
	case r.reach == allLots && !who.AllLots:
		return huma.Error403Forbidden(fmt.Sprintf("this needs the role %s in all lots, and %s has only some", r.role, who.Name))
	case who.Kind == ledger.SessionCredential:
		return checkOrigin(request)
	}
	return nil
}

func notYourLot(lot string) error {
	return huma.Error403Forbidden(fmt.Sprintf("%.70q is not one of your lots", lot))
}

// identify needs no ledger for the admin token, so that is the way in whatever has become of the accounts.
func (a *API) identify(request *http.Request) (ledger.Credential, error) {
	kind, secret := ledger.TokenCredential, web.Bearer(request.Header.Get("Authorization"))
	given, wanted := sha256.Sum256([]byte(secret)), sha256.Sum256([]byte(a.AdminToken))
	if secret != "" && subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 {
		return ledger.Credential{Actor: access.Root, Owner: access.Root.Name}, nil
	}
	if cookie, err := request.Cookie(sessionCookie); err == nil && secret == "" {
		kind, secret = ledger.SessionCredential, cookie.Value
	}
	if secret != "" {
		if who, err := a.Ledger.Credential(request.Context(), kind, secret); err != nil {
			return ledger.Credential{}, err
		} else if who != nil {
			return *who, nil
		}
	}
	return ledger.Credential{}, huma.Error401Unauthorized(`sign in, or send the admin token or an API token that is in force as "Authorization: Bearer TOKEN"`)
}

func (a *API) refuse(ctx huma.Context, err error) {
	problem := a.problem(ctx.Context(), *ctx.Operation(), err)
	if problem.GetStatus() == http.StatusUnauthorized {
		ctx.SetHeader("WWW-Authenticate", "Bearer")
	}
	_ = huma.WriteErr(a.routes, ctx, problem.GetStatus(), problem.Error()) // It fails only if the client has gone.
}

// reach refuses a thing of another lot as not found, and otherwise tells the audit trail its lot.
func (a *API) reach(ctx context.Context, thing ledger.Thing, id string) (err error) {
	visitOf(ctx).entry.Lot, err = a.Ledger.LotOf(ctx, access.Of(ctx).Scope, thing, id)
	return err
}

// metrics names every lot and gate, so where it is private it is for viewers of them all.
func (a *API) metrics(w http.ResponseWriter, r *http.Request) {
	if a.PrivateMetrics {
		who, err := a.identify(r)
		if err == nil {
			err = rule{access.Viewer, allLots}.check(r, who)
		}
		if err != nil {
			a.refuse(humago.NewContext(&huma.Operation{OperationID: "metrics"}, r, w), err)
			return
		}
	}
	a.Metrics.ServeHTTP(w, r)
}

// withoutEcho keeps a refused body, which may hold a password, out of the error.
func withoutEcho(_ huma.Context, _ string, answer any) (any, error) {
	if problem, ok := answer.(*huma.ErrorModel); ok {
		for _, detail := range problem.Errors {
			if strings.HasPrefix(detail.Location, "body") {
				detail.Value = nil
			}
		}
	}
	return answer, nil
}
