package api

import (
	"context"
	"errors"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

func (a *API) accessRoutes() {
	a.sessionRoutes()
	allowInScope(a, access.Admin, operation("list-accounts", "GET /accounts", "List the accounts that can do no more than you"), a.listAccounts)
	allowInScope(a, access.Admin, operation("put-account", "PUT /accounts/{name}", "Make an account, or change its rights or password"), a.putAccount)
	allowInScope(a, access.Admin, operation("delete-account", "DELETE /accounts/{name}", "Remove an account, with its sessions and tokens"), a.deleteAccount)
	allowInScope(a, access.Admin, operation("list-tokens", "GET /tokens", "List your tokens, and those that can do no more than you"), a.listTokens)
	allowInScope(a, access.Admin, operation("post-token", "POST /tokens", "Make a token, which is shown only once"), a.postToken)
	allowInScope(a, access.Admin, operation("delete-token", "DELETE /tokens/{id}", "Revoke a token"), a.deleteToken)
	trail := operation("list-audit", "GET /audit", "List who did what in your lots")
	trail.RejectUnknownQueryParameters = true
	allowInScope(a, access.Manager, trail, a.listAudit)
}

// Granted is the rights that an account or a token is given.
type Granted struct {
	Role    access.Role `json:"role" enum:"viewer,operator,manager,admin"`
	AllLots bool        `json:"all_lots,omitempty" doc:"Every lot, and those made later"`
	Lots    []string    `json:"lots,omitempty" maxItems:"1000"`
}

// to refuses rights that the asker lacks.
func (g Granted) to(ctx context.Context, name string) (access.Actor, error) {
	actor, err := access.NewActor(name, g.Role, access.Scope{AllLots: g.AllLots, Lots: g.Lots})
	if err != nil {
		return actor, huma.Error422UnprocessableEntity(err.Error())
	}
	noteInTrail(ctx, actor.Rights())
	if asker := access.Of(ctx); !asker.Holds(actor) {
		return actor, huma.Error403Forbidden("nobody grants more than they hold, and you are " + asker.Rights())
	}
	return actor, nil
}

type accountList struct {
	Accounts []ledger.Account `json:"accounts" nullable:"false"`
}

func (a *API) listAccounts(ctx context.Context, _ *struct{}) (*body[accountList], error) {
	accounts, err := a.Ledger.Accounts(ctx, access.Of(ctx))
	return answer(accountList{accounts}, err)
}

// OfAccount is the path of an account.
type OfAccount struct {
	Name string `path:"name" doc:"1 to 64 letters, digits and . _ @ + -, in either case"`
}

type accountTerms struct {
	Granted
	Password string `json:"password,omitempty" doc:"At least 10 characters, and at most 72 bytes. Leave it out to keep the old one"`
}

type accountRequest struct {
	OfAccount
	Body accountTerms
}

func (a *API) putAccount(ctx context.Context, in *accountRequest) (_ *body[ledger.Account], err error) {
	var account ledger.Account
	if account.Actor, err = in.Body.to(ctx, in.Name); err != nil {
		return nil, err
	}
	if in.Body.Password != "" {
		// Else a stolen cookie or token would be as good as the password.
		if account.Name == visitOf(ctx).who.Owner {
			return nil, huma.Error409Conflict("password: change your own at /session/password, which asks for the current one")
		}
		if account.Password, err = access.HashPassword(account.Name, in.Body.Password); err != nil {
			return nil, huma.Error422UnprocessableEntity(err.Error())
		}
		noteInTrail(ctx, "new password")
	}
	if err = a.Ledger.PutAccount(ctx, access.Of(ctx), account); errors.Is(err, ledger.ErrNeedsPassword) {
		err = huma.Error422UnprocessableEntity(err.Error())
	}
	return answer(account, err)
}

func (a *API) deleteAccount(ctx context.Context, in *OfAccount) (*struct{}, error) {
	name, err := access.ParseName(in.Name)
	if err != nil {
		return nil, huma.Error422UnprocessableEntity("name: " + err.Error())
	}
	return nil, a.Ledger.DeleteAccount(ctx, access.Of(ctx), name)
}

type tokenList struct {
	Tokens []ledger.Credential `json:"tokens" nullable:"false"`
}

func (a *API) listTokens(ctx context.Context, _ *struct{}) (*body[tokenList], error) {
	tokens, err := a.Ledger.Tokens(ctx, access.Of(ctx))
	return answer(tokenList{tokens}, err)
}

type tokenTerms struct {
	Name string `json:"name" maxLength:"32" doc:"What it is for. It acts as OWNER/NAME"`
	Granted
	Days int `json:"days,omitempty" minimum:"1" maximum:"3650" default:"365" doc:"How long it lasts"`
}

func (a *API) postToken(ctx context.Context, in *body[tokenTerms]) (*body[ledger.Issued], error) {
	asker := visitOf(ctx).who
	if asker.Kind == ledger.TokenCredential {
		return nil, huma.Error409Conflict("a token makes no tokens, since they would outlive it; sign in, or use the admin token")
	}
	actor, err := in.Body.to(ctx, in.Body.Name)
	if err != nil {
		return nil, err
	}
	token, err := a.Ledger.MakeToken(ctx, asker.Owner, actor, time.Duration(in.Body.Days)*24*time.Hour)
	if err == nil {
		noteInTrail(ctx, token.Name+", id "+token.ID)
	}
	return answer(token, err)
}

type ofToken struct {
	ID string `path:"id" format:"uuid"`
}

func (a *API) deleteToken(ctx context.Context, in *ofToken) (*struct{}, error) {
	token, err := a.Ledger.DeleteToken(ctx, access.Of(ctx), in.ID)
	if err == nil {
		noteInTrail(ctx, token.Name)
	}
	return nil, err
}
