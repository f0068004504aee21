// Package console is the operators' pages, under /console/.
//
// The console is a client of the API. A page is rendered from what the API answers, in process, to the visitor's own
// cookie, and its buttons call the API from the browser. So it can do nothing that the API would refuse.
//
// To add a page named NAME:
//
//  1. Write a view, func(*visit) (View, error), which reads the API with [get]. Its errors become error pages.
//  2. Write page/NAME.html. It defines "main", whose dot is the View. [visit.functions] lists what it may call, and
//     page/frame.html has the parts that pages share. The head of static/forms.js says how forms and dialogs are written.
//  3. Put its words in words/PART.en.toml and words/PART.zh.toml. Its title is "title_NAME".
//  4. List it in [pages], and in a menu if it belongs in one.
//
// A page keeps itself current if it also defines "live", for use within "main". Each element of that with an id and
// data-live is replaced when it changes, so those must always be there, and must hold nothing that people type into.
package console

import (
	"embed"
	"log/slog"
	"net/http"

	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/internal/words"
)

//go:embed page static words
var files embed.FS

var catalogue = words.MustLoad(files)

type message = words.Message

// Home is the console's path.
const Home = "/console/"

const root = "/console"

var headers = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":          "no-store",
	"Referrer-Policy":        "same-origin",
	"X-Content-Type-Options": "nosniff",
	"X-Robots-Tag":           "noindex",
}

// Console is what the pages work on.
type Console struct {
	API http.Handler
	// Changed rings when a lot's gates change, and for help calls in any lot. For no lot, it rings only for help calls.
	Changed func(lot string) *wake.Bells
	Log     *slog.Logger
}

// Handler serves the console, and leaves every other path to the API.
func (c Console) Handler() http.Handler {
	own := http.NewServeMux()
	own.Handle("GET "+root+"/assets/", http.StripPrefix(root, web.Assets()))
	own.Handle("GET "+root+"/static/", http.StripPrefix(root, http.FileServerFS(files)))
	for _, p := range pages() {
		own.Handle(p.method+" "+root+p.path, c.serve(p))
	}
	own.Handle(Home, c.serve(noSuchPage()))
	guarded := http.NewCrossOriginProtection().Handler(own)

	mux := http.NewServeMux()
	mux.Handle("/", c.API)
	mux.Handle("GET /{$}", http.RedirectHandler(Home, http.StatusFound))
	mux.HandleFunc(Home, func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		guarded.ServeHTTP(w, r)
	})
	return mux
}
