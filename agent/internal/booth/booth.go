// Package booth serves the page that booth staff work with, and the gate's JSON routes.
package booth

import (
	"embed"
	"net/http"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/shift"
	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/agent/internal/uplink"
	"github.com/boomgate/boomgate/internal/web"
)

//go:embed page words
var files embed.FS

// Booth is the gate as staff see it.
type Booth struct {
	*control.Control
	Uplink *uplink.Uplink
	Shifts *shift.Desk
	// Health tells only whether the gate works, and is served to anyone.
	Health, Metrics http.Handler
	// InstallerToken is empty if it could not be stored.
	InstallerToken string

	sessions *staff.Sessions
}

func (b *Booth) Handler() http.Handler {
	local := http.NewServeMux()
	local.Handle("GET /{$}", livePage(b, boothPages, b.view))
	local.Handle("GET /assets/{file}", web.Assets())
	local.Handle("GET /page/{file}", http.FileServerFS(files))
	local.HandleFunc("GET /display/{lane}", b.getDisplay)
	local.HandleFunc("GET /api/v1/status", b.getStatus)
	local.HandleFunc("GET /api/v1/stays", b.getStays)
	local.HandleFunc("GET /api/v1/lanes", b.getLanes)
	local.HandleFunc("GET /api/v1/validations", b.getValidations)
	local.HandleFunc("GET /api/v1/stays/{stay}/pictures/{side}", b.getStayPicture)
	local.HandleFunc("GET /api/v1/lanes/{lane}/pictures/{car}", b.getCarPicture)
	local.Handle("GET /metrics", b.Metrics)
	b.addActions(local)
	b.addShifts(local)
	b.addSessions(local)

	mux := http.NewServeMux()
	mux.Handle("GET /healthz", b.Health)
	mux.Handle("/", b.guard(web.Routes(local)))
	return mux
}
