package web

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"time"

	"github.com/boomgate/boomgate/internal/wake"
)

//go:embed assets
var assets embed.FS

// Assets serves the shared style sheet and script under /assets/.
func Assets() http.Handler { return http.FileServerFS(assets) }

const (
	// settle gathers a burst of changes into one update.
	settle = 100 * time.Millisecond
	// heartbeat lets the page tell a quiet server from a dead one, and keeps fees and clocks current.
	heartbeat    = 2 * time.Second
	writeTimeout = 10 * time.Second
)

// LivePage is a page that keeps itself current. The server sends its template
// "live" again whenever that changes, and the script swaps the parts that differ.
type LivePage[View any] struct {
	// Templates defines "page" and, for use within it, "live".
	Templates *template.Template
	View      func(*http.Request) View
	Changed   *wake.Bells
}

// ServeHTTP answers with the page or, to its script, with the stream of updates.
func (p LivePage[View]) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Accept") == "text/event-stream" {
		Stream(w, r, p.Changed, func() (string, error) { return p.render("live", r) })
		return
	}
	page, err := p.render("page", r)
	if err != nil {
		Problem(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprint(w, page)
}

func (p LivePage[View]) render(name string, r *http.Request) (string, error) {
	var html bytes.Buffer
	err := p.Templates.ExecuteTemplate(&html, name, p.View(r))
	return html.String(), err
}

// Stream sends a page's script what render gives, whenever that changes. It ends when render fails.
func Stream(w http.ResponseWriter, r *http.Request, bells *wake.Bells, render func() (string, error)) {
	changed, stop := bells.Listen()
	defer stop()
	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	for last := ""; ; {
		html, err := render()
		if err != nil {
			return
		}
		news := ""
		if html != last {
			news, last = html, html
		}
		data, _ := json.Marshal(news) // A string always encodes, and on one line.
		_ = control.SetWriteDeadline(time.Now().Add(writeTimeout))
		fmt.Fprintf(w, "retry: 1000\ndata: %s\n\n", data)
		if control.Flush() != nil {
			return
		}
		time.Sleep(settle)
		select {
		case <-changed:
		case <-time.After(heartbeat):
		case <-r.Context().Done():
			return
		case <-Stopping(r):
			return
		}
	}
}
