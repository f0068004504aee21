package paypage

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"net/url"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/words"
)

var (
	//go:embed page/*.html
	files embed.FS
	// The style and the script go within each page, which makes it one request on a garage's weak signal.
	//go:embed page/phone.css
	style string
	//go:embed page/print.js
	script string
)

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"translate": catalogue.Say,
	"style":     func() template.CSS { return template.CSS(style) },
	"script":    func() template.JS { return template.JS(script) },
}).ParseFS(files, "page/*.html"))

var headers = map[string]string{
	// There is no form-action: browsers apply it to every redirect after a form, and a checkout may go on to any bank or wallet.
	"Content-Security-Policy": fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; frame-ancestors 'none'",
		sourceHash(style), sourceHash(script)),
	"Cache-Control":          "no-store",
	"Referrer-Policy":        "no-referrer",
	"X-Content-Type-Options": "nosniff",
	"X-Robots-Tag":           "noindex",
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// tone is how a note looks. It is a class in the style sheet.
type tone string

const (
	good    tone = "good"
	caution tone = "caution"
	trouble tone = "trouble"
)

// note tells the reader where things stand, and what to do.
type note struct {
	Tone        tone
	Title, Hint string
}

// note takes its hint from the message of the same name with "_hint".
func (v *visit) note(t tone, m message, values ...string) note {
	return note{t, v.say(m, values...), v.say(m+"_hint", values...)}
}

// line is a row of a bill or a receipt.
type line struct{ Name, Value string }

// frame is what every page has around its View.
type frame[View any] struct {
	Language, Other config.Language
	// Switch is this page in the Other language.
	Switch    string
	Lot, Home string
	// Test says that the checkout takes no money.
	Test bool
	View View
}

func (f frame[View]) Say(m message, values ...string) string {
	return catalogue.Say(f.Language, m, values...)
}

func render[View any](v *visit, status int, name string, view View) error {
	f := frame[View]{Language: v.language(), Home: v.home, Test: v.testing(), View: view}
	f.Other = words.Other(f.Language)
	query := v.r.URL.Query()
	if query.Has("lang") {
		v.remember(languageCookie, string(f.Language))
	}
	query.Set("lang", string(f.Other))
	f.Switch = (&url.URL{RawQuery: query.Encode()}).String()
	if v.lot != nil {
		f.Lot = v.lot.Name
	}
	var page bytes.Buffer
	if err := templates.ExecuteTemplate(&page, name, f); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.Header().Set("Content-Language", string(f.Language))
	v.w.WriteHeader(status)
	_, _ = page.WriteTo(v.w) // It fails only if the phone has gone.
	return nil
}

// tell answers with a page that holds only a note.
func (v *visit) tell(status int, n note) error { return render(v, status, "told", n) }
