package access_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	password = "a long enough password"
	offer    = "[[validation]]\nid = 'cinema'\nname = 'Cinema'\ntime = '1h'"
)

func got[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	got(0, err)(t)
}

func want[T any](t *testing.T, what string, have, wanted T) {
	t.Helper()
	if diff := cmp.Diff(wanted, have); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// things are the ids of what is in one lot.
type things struct{ lot, gate, plate, stay, paid, order, payment, exception, refund, slot, booking string }

// company is a running cloud with two lots. Its tests stand as their own trusted proxy, so that they can come from any address.
type company struct {
	t              *testing.T
	dir            string
	root           caller
	central, annex things
}

func newCompany(t *testing.T, keys string) *company {
	t.Parallel()
	c := &company{t: t, dir: t.TempDir()}
	database := ledger.Options{URL: newDatabaseURL(t), Dir: filepath.Join(c.dir, "cloud-data")}
	books := got(ledger.Open(t.Context(), database))(t)
	c.central = stock(t, books, things{lot: "central", gate: "north", plate: "KLM481"})
	c.annex = stock(t, books, things{lot: "annex", gate: "south", plate: "XYZ902"})
	got(books.Settle(t.Context(), orders.Notice{ID: "of-no-lot", Order: "UNKNOWN", Amount: 100, Currency: "CNY"}))(t)
	must(t, books.Close())

	tables := fmt.Sprintf("%s\ntrusted_proxies = ['127.0.0.1']\n%s[database]\nurl = %q", keys, rig.EmbeddedBroker(got(rig.FixedAddress())(t)), database.URL)
	cloud, _, stop, err := rig.EmbedCloud(got(rig.WriteCloudFile(c.dir, tables))(t), slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, stop()) })
	c.root = caller{t, cloud.URL, http.Header{}}.bearing(cloud.Token)
	return c
}

// stock gives a lot a gate with an alarm, and a car that has paid twice, had some of it back, and owes again.
func stock(t *testing.T, books *ledger.Ledger, in things) things {
	ctx, gate := t.Context(), ledger.Gate{ID: in.gate, Lot: in.lot}
	lot := got(policy.ParseAny("lot", rig.Lot{ID: in.lot, Keys: offer}.Text()))(t)
	got(books.Publish(ctx, ledger.Edit{File: lot}))(t)
	must(t, books.Register(ctx, gate))
	must(t, books.SetAlarms(ctx, gate, []alarm.Alarm{{Code: "arm_stuck", Subject: "out", Severity: alarm.Critical, Text: "Stuck."}}))
	record := func(stay uuid.UUID, car string, body fact.Body) {
		header := fact.Header{ID: ids.New(), Lot: in.lot, Stay: stay, At: time.Now().Add(-5 * time.Hour), Gate: in.gate}
		must(t, books.Feed(gate).Accept(ctx, []wire.Record{got(fact.New(header, body, fact.Personal{Plate: plate.Plate(car)}))(t).Record()}, nil))
	}
	owing, paying := ids.New(), ids.New()
	record(uuid.Nil, "", fact.Tariff{Rules: lot.Rules})
	record(owing, in.plate, fact.Entered{Lane: "in", Tariff: lot.Hash, Currency: "CNY"})
	record(paying, "P"+in.plate, fact.Entered{Lane: "in", Tariff: lot.Hash, Currency: "CNY"})
	in.stay, in.order, in.payment = owing.String(), got(books.OrderFor(ctx, owing))(t).ID, "paid-"+ids.New().String()
	in.paid = paying.String()
	paid := got(books.OrderFor(ctx, paying))(t)
	for _, id := range []string{in.payment, in.payment + "-again"} {
		got(books.Settle(ctx, orders.Notice{ID: id, Order: paid.ID, Amount: paid.Amount, Currency: paid.Currency}))(t)
	}
	in.exception = got(books.Exceptions(ctx, ledger.ExceptionOpen, ledger.Page{Limit: 1}))(t)[0].Key
	request := orders.RefundRequest{Key: "key-" + in.lot, Exception: in.exception, Amount: 1, Outside: true}
	in.refund = got(books.RequestRefund(ctx, request, ledger.Refunder{}))(t).ID
	return stockBays(t, books, in)
}

// stockBays gives a lot a slot, in which the car has booked a bay that costs nothing.
func stockBays(t *testing.T, books *ledger.Ledger, in things) things {
	ctx, seller, start := t.Context(), sales.New(sales.Options{Ledger: books}), time.Now().Add(24*time.Hour)
	got(seller.PutZone(ctx, bays.Zone{Lot: in.lot, ID: "east", Layout: bays.Grid(1, 2)}))(t)
	slot := got(seller.Schedule(ctx, in.lot, "east", bays.Terms{Start: start, End: start.Add(time.Hour), Prices: bays.Prices{bays.Standard: 0}}))(t)
	booking := got(seller.Hold(ctx, sales.Request{Slot: slot.ID, Picks: []bays.Pick{{Bay: "A1", Plate: in.plate}}}))(t)
	in.slot, in.booking = slot.ID.String(), booking.ID.String()
	return in
}

// rights is the JSON fields of a role in a lot or, for "", in all.
func rights(role access.Role, lot string) string {
	if lot == "" {
		return fmt.Sprintf(`"role":%q,"all_lots":true`, role)
	}
	return fmt.Sprintf(`"role":%q,"lots":[%q]`, role, lot)
}

func (c *company) stranger() caller { return caller{c.t, c.root.url, http.Header{}} }

// hire makes an account, and signs in to it.
func (c *company) hire(name string, role access.Role, lot string) caller {
	c.t.Helper()
	c.root.ask("PUT /accounts/"+name, `{%s,"password":%q}`, rights(role, lot), password).is(http.StatusOK)
	return c.stranger().signIn(name, password).session()
}

// caller sends the same headers with each request.
type caller struct {
	t      *testing.T
	url    string
	header http.Header
}

func (c caller) with(name, value string) caller {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

func (c caller) bearing(token string) caller { return c.with("Authorization", "Bearer "+token) }

func (c caller) signIn(name, password string) reply {
	c.t.Helper()
	return c.ask("POST /session", `{"name":%q,"password":%q}`, name, password)
}

func (c caller) makeToken(role access.Role, lot string) (bearer caller, issued ledger.Issued) {
	c.t.Helper()
	issued = read[ledger.Issued](c.ask("POST /tokens", `{"name":"robot",%s}`, rights(role, lot)))
	return caller{c.t, c.url, http.Header{}}.bearing(issued.Secret), issued
}

func (c caller) rights() string {
	c.t.Helper()
	return read[access.Actor](c.ask("GET /session", "")).Rights()
}

// ask takes a route as "METHOD /path", under /api/v1.
func (c caller) ask(route, body string, args ...any) reply {
	c.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	return c.send(method, "/api/v1"+path, fmt.Sprintf(body, args...))
}

func (c caller) send(method, path, body string) reply {
	c.t.Helper()
	request := got(http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body)))(c.t)
	request.Header = c.header
	response, err := http.DefaultClient.Do(request)
	must(c.t, err)
	defer response.Body.Close()
	return reply{c, method + " " + path, response.StatusCode, response.Header, string(got(io.ReadAll(response.Body))(c.t))}
}

type reply struct {
	to      caller
	request string
	status  int
	header  http.Header
	body    string
}

func (r reply) is(status int, mentions ...string) reply {
	r.to.t.Helper()
	if r.status != status {
		r.to.t.Errorf("%s: status %d, want %d: %.300s", r.request, r.status, status, r.body)
	}
	for _, part := range mentions {
		if !strings.Contains(r.body, part) {
			r.to.t.Errorf("%s lacks %q: %s", r.request, part, r.body)
		}
	}
	return r
}

func (r reply) hides(parts ...string) {
	r.to.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.body, part) {
			r.to.t.Errorf("%s gives away %q: %.1000s", r.request, part, r.body)
		}
	}
}

func (r reply) cookie() *http.Cookie {
	r.to.t.Helper()
	return got(http.ParseSetCookie(r.is(http.StatusOK).header.Get("Set-Cookie")))(r.to.t)
}

func (r reply) session() caller {
	r.to.t.Helper()
	return r.to.with("Cookie", r.cookie().Name+"="+r.cookie().Value)
}

func read[T any](r reply) (value T) {
	r.to.t.Helper()
	must(r.to.t, json.Unmarshal([]byte(r.is(http.StatusOK).body), &value))
	return value
}

type trail struct {
	Entries []ledger.AuditEntry
	More    bool
}
