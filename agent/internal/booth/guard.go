package booth

import (
	"context"
	"crypto/subtle"
	"net/http"
	"regexp"
	"time"

	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
)

func (b *Booth) roster() []config.Staff { return b.Policy().Staff }
func (b *Booth) staffed() bool          { return len(b.roster()) > 0 }

type localKey struct{}

// atBooth reports whether a request is from the booth's own computer.
func atBooth(r *http.Request) bool {
	is, _ := r.Context().Value(localKey{}).(bool)
	return is
}

// guard decides who reaches the routes. What it does not name needs sign-in, so a new route is closed from the start.
func (b *Booth) guard(routes http.Handler) http.Handler {
	staffed := http.NewServeMux()
	for _, public := range []string{"GET /assets/{file}", "GET /page/{file}", "GET /sign-in", "POST /api/v1/session", "DELETE /api/v1/session"} {
		staffed.Handle(public, routes)
	}
	if staffed.Handle("/", b.signedIn(routes)); b.Gate.Booth.PublicMetrics {
		staffed.Handle("GET /metrics", routes)
	}
	withStaff := web.Behind(b.Gate.Booth.TrustedProxies, b.Log, web.Protect(b.orInstaller(staffed)))

	withoutStaff := http.NewServeMux()
	withoutStaff.Handle("GET /metrics", b.Metrics)
	withoutStaff.Handle("/", web.LocalOnly(b.orInstaller(routes)))

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// This comes first, since Behind takes away a proxy's headers.
		r = r.WithContext(context.WithValue(r.Context(), localKey{}, web.Local(r)))
		if b.staffed() {
			withStaff.ServeHTTP(w, r)
		} else {
			withoutStaff.ServeHTTP(w, r)
		}
	})
}

// signedIn lets the booth's own computer read without signing in.
func (b *Booth) signedIn(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		token := b.sessionToken(r)
		person, reading := b.sessions.Person(token), r.Method == http.MethodGet || r.Method == http.MethodHead
		if person == (staff.Person{}) && (!reading || !atBooth(r)) {
			b.askToSignIn(w, r)
			return
		}
		ctx, end := context.WithCancel(staff.With(r.Context(), person))
		defer end()
		if reading && person != (staff.Person{}) {
			go b.endWithSession(ctx, end, token)
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	}
}

// endWithSession cuts a page's stream of updates once its reader is no longer signed in.
func (b *Booth) endWithSession(ctx context.Context, end func(), token string) {
	defer end()
	changed, stop := b.Shown.Listen()
	defer stop()
	for ctx.Err() == nil && b.sessions.Person(token) != (staff.Person{}) {
		select {
		case <-changed:
		case <-time.After(time.Minute):
		case <-ctx.Done():
		}
	}
}

// Supervises is true of anyone where there are no staff, since the page then has one user.
func (f frame) Supervises() bool { return !f.Staffed || f.Person.Supervises() }

func (b *Booth) supervised(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !b.frame(r).Supervises() {
			refuse(w, r, refusal{status: http.StatusForbidden, message: "supervisors_only"})
			return
		}
		next.ServeHTTP(w, r)
	}
}

var accountPattern = regexp.MustCompile(`^[\x21-\x7e]{1,64}$`)

// orInstaller gives the holder of the installer's token what doctor, pulse and backup need, and no more.
func (b *Booth) orInstaller(next http.Handler) http.HandlerFunc {
	tools := http.NewServeMux()
	tools.HandleFunc("GET /api/v1/status", b.getStatus)
	tools.HandleFunc("GET /api/v1/snapshot", b.getSnapshot)
	tools.Handle("POST /api/v1/lanes/{lane}/open", action(func(r *http.Request, body openBody) error {
		body.Test = true
		return b.open(r, body)
	}))
	return func(w http.ResponseWriter, r *http.Request) {
		shown, account := web.Bearer(r.Header.Get("Authorization")), r.Header.Get(staff.InstallerHeader)
		if shown == "" || subtle.ConstantTimeCompare([]byte(shown), []byte(b.InstallerToken)) != 1 || !accountPattern.MatchString(account) {
			next.ServeHTTP(w, r)
			return
		}
		web.Routes(tools).ServeHTTP(w, r.WithContext(staff.With(r.Context(), staff.Installer(account))))
	}
}
