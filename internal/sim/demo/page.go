package demo

import (
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/sync/wire"
)

//go:embed page
var files embed.FS

var templates = template.Must(template.ParseFS(files, "page/*.html"))

const shownCars = 10

// action is what a button on the page sends.
type action struct {
	Plate string `json:"plate"`
	On    bool   `json:"on"`
}

func (d *demo) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", web.LivePage[view]{Templates: templates, View: d.view, Changed: &d.changed})
	mux.Handle("GET /assets/{file}", web.Assets())
	mux.Handle("GET /page/demo.css", http.FileServerFS(files))
	mux.Handle("GET /page/demo.js", http.FileServerFS(files))
	for name, do := range map[string]func(context.Context, action) error{
		"enter":   func(ctx context.Context, a action) error { return d.park.enter(ctx, a.Plate) },
		"pay":     func(ctx context.Context, a action) error { return d.park.pay(ctx, plate.Plate(a.Plate)) },
		"leave":   func(_ context.Context, a action) error { return d.park.leave(plate.Plate(a.Plate)) },
		"replay":  func(context.Context, action) error { return d.replay.ask() },
		"cut":     func(_ context.Context, a action) error { d.setCut(a.On); return nil },
		"traffic": func(_ context.Context, a action) error { d.pilot.on.Store(a.On); return nil },
	} {
		mux.HandleFunc("POST /"+name, func(w http.ResponseWriter, r *http.Request) {
			defer d.changed.Ring()
			if a, ok := web.ReadJSON[action](w, r); ok {
				answer(w, do(r.Context(), a))
			}
		})
	}
	return web.LocalOnly(web.Routes(mux))
}

func answer(w http.ResponseWriter, err error) {
	if refused, ok := errors.AsType[*rig.StatusError](err); ok {
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(refused.Status)
		_, _ = w.Write([]byte(refused.Body)) // It fails only if the browser has gone.
	} else if err != nil {
		web.Problem(w, http.StatusConflict, err.Error())
	}
}

type view struct {
	BoothURL, CloudURL string
	Status             wire.GateStatus
	Cut, Traffic       bool
	Lanes              []laneView
	Cars               []carView
	Replay             replayView
}

type laneView struct {
	ID, Name string
	// Plate is that of the car before the arm or, while that is up, of the one going through.
	Plate plate.Plate
	Up    bool
}

type carView struct {
	car
	AtGate, InCloud string
	MayPay          bool
}

func (d *demo) view(r *http.Request) view {
	v := view{BoothURL: d.gate.URL, CloudURL: d.cloud.URL, Cut: d.cable.IsCut(), Traffic: d.pilot.on.Load(), Lanes: d.park.lanes(), Replay: d.replay.view()}
	// What cannot be fetched shows as unknown until the next update.
	v.Status, _ = d.gate.Status(r.Context())
	cars := d.park.all()
	slices.Reverse(cars)
	slices.SortStableFunc(cars, func(a, b car) int { return placeOrder[a.Place] - placeOrder[b.Place] })
	for _, c := range cars[:min(len(cars), shownCars)] {
		atGate, _ := d.gate.Stays(r.Context(), string(c.Plate))
		inCloud, _ := d.cloud.Stays(r.Context(), lot.Name(), string(c.Plate))
		v.Cars = append(v.Cars, carView{c, describe(atGate), describe(inCloud), len(inCloud) > 0 && inCloud[0].Due > 0})
	}
	return v
}

var placeOrder = map[place]int{gone: 1}

func describe(stays []stay.Summary) string {
	if len(stays) == 0 {
		return "not heard of"
	}
	latest, text := stays[0], "inside"
	if latest.ExitedAt != nil {
		text = "left"
	}
	if latest.Paid > 0 {
		text += ", paid " + latest.Currency.Format(latest.Paid)
	}
	if latest.Due > 0 {
		text += ", owes " + latest.Currency.Format(latest.Due)
	}
	return text
}

func (p *park) lanes() []laneView {
	p.mu.Lock()
	defer p.mu.Unlock()
	return []laneView{p.entry.view("in", "Entry"), p.exit.view("out", "Exit")}
}

func (a arm) view(id, name string) laneView {
	switch {
	case a.car != nil:
		return laneView{ID: id, Name: name, Plate: a.car.Plate}
	case time.Since(a.liftedAt) < armUp:
		return laneView{ID: id, Name: name, Plate: a.passed, Up: true}
	}
	return laneView{ID: id, Name: name}
}
