package booth

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"time"

	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/internal/words"
)

var catalogue = words.MustLoad(files)

// languageCookie is set by the page's switch.
const languageCookie = "boomgate_booth_language"

// frame is what every staff page's view embeds: who reads it, in which language, and when.
type frame struct {
	Language  config.Language
	Lot, Gate string
	// Person is nobody until someone signs in, and always unless the lot is Staffed.
	Person  staff.Person
	Staffed bool
	// Now is in the lot's zone.
	Now time.Time
}

func (b *Booth) frame(r *http.Request) frame {
	lot := b.Policy()
	return frame{
		Language: languageOf(r, cmp.Or(lot.Language, config.English)), Lot: cmp.Or(lot.Name, "Boomgate"), Gate: b.Gate.ID,
		Person: staff.Of(r.Context()), Staffed: b.staffed(), Now: b.now(),
	}
}

func languageOf(r *http.Request, otherwise config.Language) config.Language {
	return words.Choose(r, cookieValue(r, languageCookie), otherwise)
}

func (f frame) say(m words.Message, values ...string) string {
	return catalogue.Say(f.Language, m, values...)
}

// When writes an instant by the lot's clock, with its date unless that is today's.
func (f frame) When(t time.Time) string {
	if t = t.In(f.Now.Location()); t.Format(time.DateOnly) == f.Now.Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format(f.say("date_layout"))
}

// OtherLanguage is the one that the page's switch offers.
func (f frame) OtherLanguage() config.Language { return words.Other(f.Language) }

// pages is one page's templates in each language. They have those of frame.html, and the function Say.
type pages map[config.Language]*template.Template

func parsePages(names ...string) pages {
	parsed := pages{}
	for _, l := range words.Languages {
		say := func(key string, values ...any) string {
			texts := make([]string, len(values))
			for i, value := range values {
				texts[i] = fmt.Sprint(value)
			}
			return catalogue.Say(l, words.Message(key), texts...)
		}
		parsed[l] = template.Must(template.New("").Funcs(template.FuncMap{"Say": say}).ParseFS(files, append(names, "page/frame.html")...))
	}
	return parsed
}

// livePage serves templates that define "page" and "live" in the reader's language.
func livePage[View any](b *Booth, p pages, view func(*http.Request) View) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		web.LivePage[View]{Templates: p[b.frame(r).Language], View: view, Changed: b.Shown}.ServeHTTP(w, r)
	}
}
