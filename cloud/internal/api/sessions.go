package api

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-chi/httprate"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

const (
	sessionCookie = "boomgate_session"
	maxSignInSize = 4 << 10
)

func (a *API) sessionRoutes() {
	a.guesses = access.NewGuesses()
	signIn := operation("sign-in", "POST /session", "Sign in, and get a session's cookie")
	signIn.MaxBodyBytes, signIn.Middlewares = maxSignInSize, huma.Middlewares{a.receiveStranger}
	public(a, signIn, a.signIn)
	allowInScope(a, access.Viewer, operation("get-session", "GET /session", "Say who is asking, and what they may do"), a.getSession)
	allowInScope(a, access.Viewer, operation("sign-out", "DELETE /session", "Sign out"), a.signOut)
	allowInScope(a, access.Viewer, operation("change-password", "PUT /session/password", "Change your password, and end your other sessions"), a.changePassword)
}

// receiveStranger audits only the sign-ins whose password was checked, and there is a limit to those.
func (a *API) receiveStranger(ctx huma.Context, next func(huma.Context)) {
	request, _ := humago.Unwrap(ctx)
	if err := checkOrigin(request); err != nil {
		a.refuse(ctx, err)
		return
	}
	v := newVisit(ctx, ledger.Credential{})
	next(huma.WithContext(ctx, v.into(ctx.Context())))
	if status := ctx.Status(); status == http.StatusOK || status == http.StatusUnauthorized {
		a.endEntry(ctx, v)
	}
}

// prove returns the account, and whether the password is its own.
func (a *API) prove(ctx context.Context, name, password string) (account ledger.Account, right bool, err error) {
	v := visitOf(ctx)
	if !v.https && !v.address.IsLoopback() {
		a.warnOfClearPassword.Do(func() {
			a.Log.Warn("a password has crossed the network in the clear; set cert_file and key_file, or have a proxy in trusted_proxies send X-Forwarded-Proto", "from", v.address)
		})
	}
	right, wait := a.guesses.Try(ctx, name, httprate.CanonicalizeIP(v.address.String()), time.Now(), func() bool {
		account, err = a.Ledger.Account(ctx, name)
		// A ledger that is away is no wrong guess.
		return err != nil || account.Password.Matches(password)
	})
	if wait > 0 {
		err = huma.ErrorWithHeaders(
			huma.Error429TooManyRequests(fmt.Sprintf("too many attempts; try again in %.0f min", math.Ceil(wait.Minutes()))),
			http.Header{"Retry-After": {strconv.Itoa(int(math.Ceil(wait.Seconds())))}})
	}
	return account, right && err == nil, err
}

type signInRequest struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

type signedIn struct {
	Cookie http.Cookie `header:"Set-Cookie"`
	Body   access.Actor
}

// cookie with no secret has the browser forget the session.
func (v *visit) cookie(secret string) http.Cookie {
	c := http.Cookie{Name: sessionCookie, Value: secret, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: v.https}
	if secret == "" {
		c.MaxAge = -1
	}
	return c
}

func (a *API) signIn(ctx context.Context, in *body[signInRequest]) (*signedIn, error) {
	name, _ := access.ParseName(in.Body.Name) // What is no name is answered like one that nobody has.
	account, right, err := a.prove(ctx, name, in.Body.Password)
	// The trail never has what was typed, which may be a password in the wrong field.
	v := visitOf(ctx)
	v.entry.Actor = account.Name
	if err != nil {
		return nil, err
	}
	if !right {
		return nil, huma.Error401Unauthorized("the name or the password is wrong")
	}
	session, err := a.Ledger.BeginSession(ctx, account)
	return &signedIn{v.cookie(session.Secret), session.Actor}, err
}

func (a *API) getSession(ctx context.Context, _ *struct{}) (*body[access.Actor], error) {
	return answer(access.Of(ctx), nil)
}

type signedOut struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

var errNoSession = huma.Error409Conflict("this is for someone who has signed in; a token has no session and no password")

func (a *API) signOut(ctx context.Context, _ *struct{}) (*signedOut, error) {
	v := visitOf(ctx)
	if v.who.Kind != ledger.SessionCredential {
		return nil, errNoSession
	}
	return &signedOut{v.cookie("")}, a.Ledger.EndSession(ctx, v.who.ID)
}

type passwordChange struct {
	Current  string `json:"current"`
	Password string `json:"password" doc:"At least 10 characters, and at most 72 bytes"`
}

func (a *API) changePassword(ctx context.Context, in *body[passwordChange]) (*struct{}, error) {
	session := visitOf(ctx).who
	if session.Kind != ledger.SessionCredential {
		return nil, errNoSession
	}
	account, right, err := a.prove(ctx, session.Owner, in.Body.Current)
	if err != nil {
		return nil, err
	}
	if !right {
		return nil, huma.Error422UnprocessableEntity("current: that is not your password")
	}
	hash, err := access.HashPassword(account.Name, in.Body.Password)
	if err != nil {
		return nil, huma.Error422UnprocessableEntity(err.Error())
	}
	return nil, a.Ledger.ChangePassword(ctx, account, hash, session.ID)
}
