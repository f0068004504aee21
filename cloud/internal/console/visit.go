package console

import (
	"bytes"
	"errors"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/internal/words"
)

// visit is one request for a page.
type visit struct {
	console  Console
	page     page
	r        *http.Request
	language config.Language

	// These are read afresh for each update of a live page.
	now   time.Time
	actor access.Actor
	// standing are the alarms, once they have been asked for.
	standing []ledger.Standing

	// lots are those that the visitor could see at lotsReadAt.
	lots       lots
	lotsReadAt time.Time
	// lot is the one that the path names, or else the zero lot.
	lot lot
}

// lotsKeptFor spares a busy lane's updates the reading of every lot's file. Rights are still checked for each update.
const lotsKeptFor = time.Second

// frame is the dot of page/frame.html.
type frame struct {
	Title             string
	MainMenu, LotMenu []link
	Calls             []helpCall
	View              any
}

// parsed holds templates by name. Many routes share one, and parsing is most of a cloud's start.
var parsed sync.Map

func mustParse(name string) *template.Template {
	t, known := parsed.Load(name)
	if !known {
		t = template.Must(template.New("").Funcs(new(visit).functions()).ParseFS(files, "page/frame.html", "page/*.part.html", "page/"+name+".html"))
		parsed.Store(name, t)
	}
	return t.(*template.Template)
}

func (c Console) serve(p page) http.Handler {
	own, failure := mustParse(p.name), mustParse("failure")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{console: c, page: p, r: r, language: chooseLanguage(w, r)}
		err := v.admit()
		if err == nil {
			err = v.answer(w, v.bind(own))
		}
		if err != nil {
			v.fail(w, v.bind(failure), err)
		}
	})
}

// bind gives templates this visit's functions.
func (v *visit) bind(t *template.Template) *template.Template {
	return template.Must(t.Clone()).Funcs(v.functions()) // Only clones are ever executed.
}

// admit learns who is asking, and refuses them a page that is not for them.
func (v *visit) admit() (err error) {
	if v.now, v.standing = time.Now(), nil; v.page.role == anybody {
		return nil
	}
	if v.actor, err = get[access.Actor](v, "/session", nil); err != nil {
		return err
	}
	if v.now.Sub(v.lotsReadAt) >= lotsKeptFor {
		if v.lots, err = v.readLots(); err != nil {
			return err
		}
		v.lotsReadAt = v.now
	}
	id := v.r.PathValue("lot")
	if v.lot = v.lots[id]; id != "" && !v.actor.Covers(id) || !v.page.admits(v.actor) {
		return refusal{Status: http.StatusForbidden}
	}
	if v.lot.ID != id {
		return refusal{Status: http.StatusNotFound}
	}
	return nil
}

func (v *visit) answer(w http.ResponseWriter, t *template.Template) error {
	if v.wantsStream() {
		watched := ""
		if t.Lookup("live") != nil && !v.page.gateless {
			watched = v.lot.ID
		}
		web.Stream(w, v.r, v.console.Changed(watched), v.updates(t))
		return nil
	}
	view, err := v.page.view(v)
	switch {
	case err != nil:
		return err
	case v.page.isPart():
		return v.write(w, http.StatusOK, t, "main", view)
	}
	return v.write(w, http.StatusOK, t, "frame", v.frame(v.say("title_"+message(v.page.name)), view))
}

func (v *visit) wantsStream() bool {
	return v.r.Header.Get("Accept") == "text/event-stream" && v.page.role != anybody && !v.page.isPart()
}

// reloadNow is an update that no page has a place for, so the browser loads the page again and learns why it may not stay.
const reloadNow = `<div id="ended" data-live></div>`

// updates renders a stream's news. The visitor is admitted anew each time, so a stream ends with its session.
func (v *visit) updates(t *template.Template) func() (string, error) {
	var ended error
	return func() (string, error) {
		if ended != nil {
			return "", ended
		}
		var html strings.Builder
		err := v.admit()
		if err == nil {
			err = v.update(&html, t)
		}
		if status := statusOf(err); status == http.StatusUnauthorized || status == http.StatusForbidden {
			ended = err
			return reloadNow, nil
		}
		return html.String(), err
	}
}

func (v *visit) update(html io.Writer, t *template.Template) error {
	calls, err := v.helpCalls()
	if err == nil {
		err = t.ExecuteTemplate(html, "calls", calls)
	}
	if err != nil || t.Lookup("live") == nil {
		return err
	}
	view, err := v.page.view(v)
	switch {
	case err == nil:
		return t.ExecuteTemplate(html, "live", view)
	case statusOf(err) < http.StatusInternalServerError:
		// The browser shows an error page, which still hears of help calls.
		return nil
	}
	return err
}

func (v *visit) frame(title string, view any) frame {
	f := frame{Title: title, MainMenu: v.menu(mainMenu), View: view}
	if v.lot.ID != "" {
		f.LotMenu = v.menu(lotMenu)
	}
	if v.actor.Name != "" {
		f.Calls, _ = v.helpCalls() // The page's stream brings them too, and shows when it cannot.
	}
	return f
}

func (v *visit) write(w http.ResponseWriter, status int, t *template.Template, name string, dot any) error {
	var html bytes.Buffer
	if err := t.ExecuteTemplate(&html, name, dot); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Language", string(v.language))
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // It fails only if the browser has gone.
	return nil
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.Status
	}
	return http.StatusInternalServerError
}

// leads are the sentences that come before the API's own words, which are in English. Status 0 is no answer at all.
var leads = map[int]message{
	0:                                "refused_unanswered",
	http.StatusBadRequest:            "refused_input",
	http.StatusUnauthorized:          "refused_stranger",
	http.StatusForbidden:             "refused_role",
	http.StatusNotFound:              "refused_unknown",
	http.StatusConflict:              "refused_conflict",
	http.StatusRequestEntityTooLarge: "refused_size",
	http.StatusTooManyRequests:       "refused_haste",
	http.StatusInternalServerError:   "refused_fault",
}

func (v *visit) fail(w http.ResponseWriter, t *template.Template, err error) {
	status, detail := statusOf(err), ""
	if _, refused := errors.AsType[refusal](err); refused {
		detail = err.Error()
	} else {
		v.console.Log.Error("a console page failed", "page", v.page.name, "error", err)
	}
	switch {
	case v.wantsStream() || v.page.isPart():
		web.Problem(w, status, detail)
	case status == http.StatusUnauthorized:
		http.Redirect(w, v.r, root+"/sign-in?"+url.Values{"next": {v.r.URL.RequestURI()}}.Encode(), http.StatusSeeOther)
	default:
		lead, known := leads[status]
		if !known {
			lead = leads[status/100*100]
		}
		if err := v.write(w, status, t, "frame", v.frame(v.say(lead), detail)); err != nil {
			web.Problem(w, http.StatusInternalServerError, err.Error())
		}
	}
}

const languageCookie = "console_language"

func chooseLanguage(w http.ResponseWriter, r *http.Request) config.Language {
	remembered := ""
	if cookie, err := r.Cookie(languageCookie); err == nil {
		remembered = cookie.Value
	}
	language := words.Choose(r, remembered, config.English)
	if r.URL.Query().Has("lang") {
		const year = 365 * 24 * 60 * 60
		http.SetCookie(w, &http.Cookie{Name: languageCookie, Value: string(language), Path: Home, MaxAge: year, HttpOnly: true, SameSite: http.SameSiteLaxMode})
	}
	return language
}
