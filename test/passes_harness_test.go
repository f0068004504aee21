package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// office is an operator who keeps a site's passes and its blocklist.
type office struct{ *site }

func openOffice(t *testing.T) office {
	t.Helper()
	return office{startSite(t, rig.Lot{})}
}

// officeZone is that of the default lot.
var officeZone = time.FixedZone("", 8*60*60)

// officeTime is the time on the lot's clocks, some while from now.
func officeTime(d time.Duration) string {
	return time.Now().Add(d).In(officeZone).Format(time.DateTime)
}

// ask calls a route of the lot, given as "METHOD /path".
func (o office) ask(route, body string) answer {
	o.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return call(o.t, o.Client, method, "/api/v1/lots/"+o.lot.Name()+path, body)
}

type listedPass struct {
	ID         string
	Plates     []string
	Holder     string
	ValidFrom  string `json:"valid_from"`
	ValidUntil string `json:"valid_until"`
	Status     string
	Spaces     int
	SwapWithin string `json:"swap_within"`
	Hours      []string
}

// change calls a route that answers with a pass.
func (o office) change(route, format string, values ...any) listedPass {
	o.t.Helper()
	return decode[listedPass](o.t, o.ask(route, fmt.Sprintf(format, values...)).want(http.StatusOK).body)
}

// listed returns the plates that a list's route gives, those of one pass joined by "+", and what to ask for next.
func (o office) listed(path string) (plates []string, next string) {
	o.t.Helper()
	list := decode[struct {
		Passes    []listedPass
		Blocklist []struct{ Plate string }
		Next      string
	}](o.t, o.ask("GET "+path, "").want(http.StatusOK).body)
	for _, p := range list.Passes {
		plates = append(plates, strings.Join(p.Plates, "+"))
	}
	for _, b := range list.Blocklist {
		plates = append(plates, b.Plate)
	}
	return plates, list.Next
}

func (o office) wantListed(path string, want ...string) {
	o.t.Helper()
	plates, next := o.listed(path)
	must(o.t, same(path, plates, want))
	must(o.t, same("next", next, ""))
}

func (o office) wantImported(path, file string, want rig.Merged) {
	o.t.Helper()
	must(o.t, same(path, decode[rig.Merged](o.t, o.ask("POST "+path, file).want(http.StatusOK).body), want))
}

func (o office) exported(list string) string {
	o.t.Helper()
	return o.ask("GET /"+list+"/export", "").want(http.StatusOK).body
}

func (o office) awaitPasses(g *gate, count int) {
	o.t.Helper()
	eventually(o.t, func() error { return same("passes at gate "+g.id, g.status().Passes, count) })
}
