// Package booth serves the page that booth staff work with, and the gate's JSON routes.
package booth

import (
	"embed"
	"html/template"
	"net/http"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/uplink"
	"github.com/boomgate/boomgate/internal/web"
)

//go:embed page words
var files embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"parts": alarmParts}).ParseFS(files, "page/booth.html", "page/dialogs.html", "page/lane.html"))

// Booth is the gate as staff see it.
type Booth struct {
	*control.Control
	Uplink *uplink.Uplink
	// Health and Metrics tell nothing of any car, and are served to other computers too.
	Health, Metrics http.Handler
}

func (b *Booth) Handler() http.Handler {
	local := http.NewServeMux()
	local.Handle("GET /{$}", web.LivePage[pageView]{Templates: templates, View: b.view, Changed: b.Shown})
	local.Handle("GET /assets/{file}", web.Assets())
	local.Handle("GET /page/{file}", http.FileServerFS(files))
	local.HandleFunc("GET /display/{lane}", b.getDisplay)
	local.HandleFunc("GET /api/v1/status", b.getStatus)
	local.HandleFunc("GET /api/v1/stays", b.getStays)
	local.HandleFunc("GET /api/v1/lanes", b.getLanes)
	local.HandleFunc("GET /api/v1/validations", b.getValidations)
	local.HandleFunc("GET /api/v1/stays/{stay}/pictures/{side}", b.getStayPicture)
	local.HandleFunc("GET /api/v1/lanes/{lane}/pictures/{car}", b.getCarPicture)
	b.addActions(local)

	mux := http.NewServeMux()
	mux.Handle("GET /healthz", b.Health)
	mux.Handle("GET /metrics", b.Metrics)
	mux.Handle("/", web.LocalOnly(web.Routes(local)))
	return mux
}
