package booth

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/internal/web"
)

var signInPages = parsePages("page/signin.html")

type signInView struct {
	frame
	// Names are offered only on the booth's own computer, which can also go Back to the lanes without signing in.
	Names []string
	Back  bool
}

type signInBody struct {
	Name string `json:"name"`
	PIN  string `json:"pin"`
}

func (b *Booth) addSessions(mux *http.ServeMux) {
	b.sessions = staff.NewSessions(b.roster)
	mux.HandleFunc("GET /sign-in", b.withCalls(func(w http.ResponseWriter, r *http.Request) {
		if b.staffed() {
			b.showSignIn(w, r, http.StatusOK)
		} else {
			http.Redirect(w, r, "/", http.StatusSeeOther)
		}
	}))
	mux.HandleFunc("POST /api/v1/session", b.signIn)
	mux.HandleFunc("GET /api/v1/session", func(w http.ResponseWriter, r *http.Request) {
		if person := staff.Of(r.Context()); person != (staff.Person{}) {
			web.JSON(w, person)
		} else {
			refuse(w, r, errSignIn)
		}
	})
	mux.HandleFunc("DELETE /api/v1/session", func(w http.ResponseWriter, r *http.Request) {
		b.endSession(r)
		b.setCookie(w, r, "", -1)
		w.WriteHeader(http.StatusNoContent)
	})
}

var errSignIn = refusal{status: http.StatusUnauthorized, message: "sign_in_first"}

// askToSignIn shows a browser the form in place of the page that it asked for.
func (b *Booth) askToSignIn(w http.ResponseWriter, r *http.Request) {
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		b.showSignIn(w, r, http.StatusUnauthorized)
	} else {
		refuse(w, r, errSignIn)
	}
}

func (b *Booth) showSignIn(w http.ResponseWriter, r *http.Request, status int) {
	view := signInView{frame: b.frame(r), Back: atBooth(r)}
	for _, person := range b.roster() {
		if atBooth(r) {
			view.Names = append(view.Names, person.Name)
		}
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = signInPages[view.Language].ExecuteTemplate(w, "page", view) // It fails only if the client has gone.
}

func (b *Booth) signIn(w http.ResponseWriter, r *http.Request) {
	body, ok := web.ReadJSON[signInBody](w, r)
	if !ok {
		return
	}
	token, err := b.sessions.SignIn(r.Context(), body.Name, body.PIN, staff.Origin{Remote: !atBooth(r), Address: web.Client(r)})
	if tooMany, is := errors.AsType[staff.TooManyError](err); is {
		seconds := strconv.Itoa(int(math.Ceil(tooMany.Wait.Seconds())))
		w.Header().Set("Retry-After", seconds)
		err = refusal{http.StatusTooManyRequests, "too_many_pins", []string{"Seconds", seconds}}
	} else if errors.Is(err, staff.ErrWrong) {
		// The name is left out, since people type their PIN there.
		b.Log.Warn("a sign-in was refused", "from", web.Client(r))
		err = refusal{status: http.StatusUnauthorized, message: "wrong_pin"}
	}
	if err != nil {
		refuse(w, r, err)
		return
	}
	b.endSession(r)
	b.setCookie(w, r, token, int(staff.SessionLength.Seconds()))
	person := b.sessions.Person(token)
	b.Log.Info("signed in", "name", person.Name, "from", web.Client(r))
	web.JSON(w, person)
}

// endSession also wakes the pages that it had open.
func (b *Booth) endSession(r *http.Request) {
	b.sessions.SignOut(b.sessionToken(r))
	b.Shown.Ring()
}

// cookieName has the gate's id, since a browser gives every port of a computer the same cookies.
func (b *Booth) cookieName() string { return "boomgate_booth_" + b.Gate.ID + "_session" }

func (b *Booth) setCookie(w http.ResponseWriter, r *http.Request, token string, maxAge int) {
	http.SetCookie(w, &http.Cookie{
		Name: b.cookieName(), Value: token, Path: "/", MaxAge: maxAge, HttpOnly: true, Secure: web.HTTPS(r), SameSite: http.SameSiteStrictMode,
	})
}

func (b *Booth) sessionToken(r *http.Request) string {
	return cookieValue(r, b.cookieName())
}

func cookieValue(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}
