package phone

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"net/url"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/internal/words"
)

//go:embed page words
var frameFiles embed.FS

var catalogue = words.MustLoad(frameFiles)

// Kit is one package's templates, words, style and script.
type Kit struct {
	templates *template.Template
	catalogue words.Catalogue
	headers   map[string]string
}

// MustLoad reads embedded folders named page and words. The templates must define "told", whose View is a [Note].
func MustLoad(files fs.FS) *Kit {
	// The style and the script go within each page, which makes it one request on a garage's weak signal.
	style, script := joined(frameFiles, "page/*.css")+joined(files, "page/*.css"), joined(frameFiles, "page/*.js")+joined(files, "page/*.js")
	kit := &Kit{catalogue: words.MustLoad(files), headers: map[string]string{
		// There is no form-action: browsers apply it to every redirect after a form, and a checkout may go on to any bank or wallet.
		"Content-Security-Policy": fmt.Sprintf(
			"default-src 'none'; style-src %s; script-src %s; connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
			sourceHash(style), sourceHash(script)),
		"Cache-Control":          "no-store",
		"Referrer-Policy":        "no-referrer",
		"X-Content-Type-Options": "nosniff",
		"X-Robots-Tag":           "noindex",
	}}
	kit.templates = template.Must(template.New("").Funcs(template.FuncMap{
		"translate": kit.catalogue.Say,
		"frameSay":  catalogue.Say,
		"style":     func() template.CSS { return template.CSS(style) },
		"script":    func() template.JS { return template.JS(script) },
	}).Parse(joined(frameFiles, "page/*.html") + joined(files, "page/*.html")))
	return kit
}

func joined(files fs.FS, pattern string) (text string) {
	names, _ := fs.Glob(files, pattern) // The patterns are well formed.
	for _, name := range names {
		content, _ := fs.ReadFile(files, name) // An embedded file can always be read.
		text += string(content)
	}
	return text
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Tone is how a note looks. It is a class in the style sheet.
type Tone string

const (
	Good    Tone = "good"
	Caution Tone = "caution"
	Trouble Tone = "trouble"
)

// Note tells the reader where things stand, and what to do.
type Note struct {
	Tone  Tone   `json:"tone"`
	Title string `json:"title"`
	Hint  string `json:"hint"`
}

// Note takes its hint from the message of the same name with "_hint".
func (v *Visit) Note(t Tone, m Message, values ...string) Note {
	return noteFrom(v.kit.catalogue, v.Language(), t, m, values...)
}

func noteFrom(c words.Catalogue, l config.Language, t Tone, m Message, values ...string) Note {
	return Note{t, c.Say(l, m, values...), c.Say(l, m+"_hint", values...)}
}

// Line is a row of a bill or a receipt.
type Line struct{ Name, Value string }

// frame is what every page has around its View.
type frame[View any] struct {
	Language, Other config.Language
	// Switch is this page in the Other language.
	Switch    string
	Lot, Home string
	// Test says that the checkout takes no money.
	Test      bool
	View      View
	catalogue words.Catalogue
}

func (f frame[View]) Say(m Message, values ...string) string {
	return f.catalogue.Say(f.Language, m, values...)
}

// Render answers with one of the kit's templates.
func Render[View any](v *Visit, status int, name string, view View) error {
	f := frame[View]{Language: v.Language(), Home: v.Home, Test: v.Testing(), View: view, catalogue: v.kit.catalogue}
	f.Other = words.Other(f.Language)
	query := v.R.URL.Query()
	if query.Has("lang") {
		v.Remember(languageCookie, string(f.Language))
	}
	query.Set("lang", string(f.Other))
	f.Switch = (&url.URL{RawQuery: query.Encode()}).String()
	if v.Lot != nil {
		f.Lot = v.Lot.Name
	}
	var page bytes.Buffer
	if err := v.kit.templates.ExecuteTemplate(&page, name, f); err != nil {
		return err
	}
	v.W.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.W.Header().Set("Content-Language", string(f.Language))
	v.W.WriteHeader(status)
	_, _ = page.WriteTo(v.W) // It fails only if the phone has gone.
	return nil
}

// Tell answers with a page that holds only a note or, to a program, with a problem.
func (v *Visit) Tell(status int, n Note) error {
	if v.WantsJSON() {
		web.Problem(v.W, status, n.Title)
		return nil
	}
	return Render(v, status, "told", n)
}
