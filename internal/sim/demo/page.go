package demo

import (
	"cmp"
	"context"
	"embed"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/parking/money"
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
	Plate  string `json:"plate"`
	On     bool   `json:"on"`
	Mishap mishap `json:"mishap"`
}

func (d *demo) handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", web.LivePage[view]{Templates: templates, View: d.view, Changed: &d.changed})
	mux.Handle("GET /assets/{file}", web.Assets())
	mux.Handle("GET /page/demo.css", http.FileServerFS(files))
	mux.Handle("GET /page/demo.js", http.FileServerFS(files))
	for name, do := range map[string]func(context.Context, action) error{
		"enter":   func(_ context.Context, a action) error { return d.park.enter(a.Plate, a.Mishap) },
		"booked":  func(_ context.Context, a action) error { return d.park.enterBooked(a.Mishap) },
		"pay":     func(ctx context.Context, a action) error { return d.park.pay(ctx, plate.Plate(a.Plate)) },
		"leave":   func(_ context.Context, a action) error { return d.park.leave(plate.Plate(a.Plate), a.Mishap) },
		"back":    always(func(action) { d.park.exit.turn.Ring() }),
		"replay":  func(context.Context, action) error { return d.replay.ask() },
		"cut":     always(func(a action) { d.setCut(a.On) }),
		"traffic": always(func(a action) { d.pilot.on.Store(a.On) }),
	} {
		mux.HandleFunc("POST /"+name, func(w http.ResponseWriter, r *http.Request) {
			defer d.changed.Ring()
			if a, ok := web.ReadJSON[action](w, r); ok {
				if err := do(r.Context(), a); err != nil {
					web.Problem(w, http.StatusConflict, err.Error())
				}
			}
		})
	}
	return web.LocalOnly(web.Routes(mux))
}

// always is for an action that cannot be refused.
func always(do func(action)) func(context.Context, action) error {
	return func(_ context.Context, a action) error {
		do(a)
		return nil
	}
}

type view struct {
	BoothURL, CloudURL, ShopURL, EventURL string
	Status                                wire.GateStatus
	Cut, Traffic                          bool
	Lanes                                 []laneView
	Cars                                  []carView
	Replay                                replayView
}

type laneView struct {
	ID, Name string
	Plate    plate.Plate
	Motion   motion
	Up       bool
	// Says is the gate's verdict on a car that waits.
	Says string
}

type carView struct {
	car
	AtGate, InCloud, PayPage string
	MayPay                   bool
}

func (v carView) Over() bool { return v.over() }

func (d *demo) view(r *http.Request) view {
	v := view{
		BoothURL: d.gate.URL, CloudURL: d.cloud.URL, ShopURL: d.shop, EventURL: d.event.MapPage(),
		Cut: d.cable.IsCut(), Traffic: d.pilot.on.Load(), Lanes: d.park.lanes(), Replay: d.replay.view(),
	}
	// What cannot be fetched shows as unknown until the next update.
	v.Status, _ = d.gate.Status(r.Context())
	cars := d.park.look().cars
	slices.Reverse(cars)
	slices.SortStableFunc(cars, func(a, b car) int { return placeOrder[a.Place] - placeOrder[b.Place] })
	for _, c := range cars[:min(len(cars), shownCars)] {
		knownAs := string(cmp.Or(c.EnteredAs, c.LeftAs, c.Plate))
		atGate, _ := d.gate.Stays(r.Context(), knownAs)
		inCloud, _ := d.cloud.Stays(r.Context(), lotID, knownAs)
		mayPay := len(inCloud) > 0 && inCloud[0].Due > 0 && c.EnteredAs != ""
		v.Cars = append(v.Cars, carView{c, describe(atGate), describe(inCloud), d.cloud.PayPage(lotID, string(c.Plate)), mayPay})
	}
	for i, l := range v.Lanes {
		v.Lanes[i].Says = d.says(r.Context(), l.ID)
	}
	return v
}

var placeOrder = map[place]int{gone: 1, outside: 1}

func describe(stays []stay.Summary) string {
	if len(stays) == 0 {
		return "not heard of"
	}
	latest, text := stays[0], "inside"
	if latest.ExitedAt != nil {
		text = "left"
	}
	if latest.EnteredAt == nil {
		text += " with no entry"
	}
	if latest.Booked {
		text += " on a booking"
	}
	if latest.Match != "" {
		text += " by a match"
	}
	if latest.Paid > 0 {
		text += ", paid " + latest.Currency.Format(latest.Paid)
	}
	if latest.Due > 0 {
		text += ", owes " + latest.Currency.Format(latest.Due)
	}
	return text
}

func (p *park) lanes() (views []laneView) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range []*lane{p.entry, p.exit} {
		view := laneView{ID: l.id, Name: l.name, Motion: l.motion, Up: l.up}
		if l.car != nil {
			view.Plate = l.car.Plate
		}
		views = append(views, view)
	}
	return views
}

func (d *demo) says(ctx context.Context, laneID string) string {
	answer, _ := rig.Get[struct {
		Lanes []struct {
			ID  string
			Car struct {
				Verdict, Arm string
				Due          money.Amount
				Currency     money.Currency
			}
		}
	}](ctx, d.gate.Client, "/lanes")
	for _, l := range answer.Lanes {
		switch car := l.Car; {
		case l.ID != laneID || car.Arm != "down":
		case car.Due > 0:
			return "owes " + car.Currency.Format(car.Due)
		default:
			return strings.ReplaceAll(car.Verdict, "_", " ")
		}
	}
	return ""
}
