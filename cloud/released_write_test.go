package cloud_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud"
	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/internal/released"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

// nowhere has a port that cannot be, so a delivery fails before any socket is opened, and stays owed. Loopback is never proxied.
const nowhere = "https://127.0.0.1:99999/"

const lot = "/lots/central"

// writer fills every table of a ledger: through the API where that can, and otherwise as the cloud's own parts do.
type writer struct {
	cloudNotes
	t     *testing.T
	ctx   context.Context
	home  home
	story *released.Story
	api   *released.Server
}

func writeCloud(t *testing.T, h home) (openAPI, metrics released.Surface) {
	w := &writer{t: t, ctx: access.With(t.Context(), access.Actor{Name: "ana"}), home: h}
	w.Routes = []string{
		"/accounts", "/tokens", "/audit", "/lots", "/webhooks", "/providers", "/mqtt-users", "/set-aside", "/exceptions", "/refunds", "/reconciliation/days",
		"/reports?from=2026-03-01&to=2026-03-02", "/lots/mall/stays",
	}
	for list := range strings.FieldsSeq(`config/versions/1 config/versions stays payments debts passes?plate=PASS1 passes?plate=NEW1 blocklist
		validations commands erasures zones slots bookings gates/north/certificates`) {
		w.Routes = append(w.Routes, lot+"/"+list)
	}
	h.withLedger(t, w.takeStory)

	broker := make(released.Link, 1)
	w.api = h.run(t, "checkout = { driver = 'test', takes_no_money = true }", broker)
	w.people()
	w.payByPhone()
	slot := w.sellBays()
	time.Sleep(time.Minute)
	session := <-broker
	session.Receive(link.Message{Topic: wire.Up.Topic("north"), Payload: released.Must(wire.Message{Have: &wire.Have{}}.Encode())})
	session.Receive(link.Message{Topic: wire.Status.Topic("north"), Payload: released.Must(json.Marshal(released.Status(time.Now())))})
	time.Sleep(5 * time.Second)
	openAPI, metrics = released.OpenAPI(w.api.Get("/openapi.json")), released.Metrics(w.api.Get("/metrics"))
	w.api.Stop()

	h.withLedger(t, func(l *ledger.Ledger) {
		w.trust(l)
		w.provider(l)
		w.chores(l)
		w.cutShort("import_parts", func() error {
			file := rights.File{Bytes: []byte("plate,holder,valid_from,valid_until\nLATE1,Flat 9,2026-01-01,2026-12-31\n")}
			_, err := ledger.NewRights(l).ImportPasses(w.ctx, ledger.Import{Lot: w.story.Lot, File: file})
			return err
		})
		w.cutShort("cancellations", func() error { return l.CancelSlot(w.ctx, slot) })
	})
	released.Check(cloud.Backup(w.ctx, h.settings(""), filepath.Join(h.dir, "backup.zip")))
	released.Write(h.dir, "notes.json", released.Must(json.Marshal(w.cloudNotes)))
	return openAPI, metrics
}

// takeStory is a gate handing all that it has to a restored cloud.
func (w *writer) takeStory(l *ledger.Ledger) {
	w.story = released.NewStory(fact.Key(w.home.query(`SELECT value FROM settings WHERE name = 'seal'`)[0]))
	released.Must(l.Publish(w.ctx, ledger.Edit{File: w.story.Lot}))
	released.Check(l.Register(w.ctx, north))
	records, end := []wire.Record{wire.Record("{}")}, wire.Position{}
	for _, f := range w.story.Facts {
		records, end = append(records, f.Record()), end.Next(f.ID)
	}
	released.Check(l.Feed(north).Accept(w.ctx, records, &end))
	for _, id := range w.story.Stays[2:6] {
		w.Routes = append(w.Routes, fmt.Sprint(lot, "/stays/", id))
	}
}

// made is whichever of these an answer has.
type made struct {
	ID, Token, URL, Path string
	CheckoutURL          string `json:"checkout_url"`
	Payments             []struct{ Reference string }
}

func (w *writer) call(route, body string, values ...any) (answer made) {
	w.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	if !strings.HasPrefix(path, "/pay/") {
		path = "/api/v1" + path
	}
	return released.Decode[made]([]byte(cmp.Or(string(w.api.Call(method, path, fmt.Sprintf(body, values...))), "{}")))
}

func (w *writer) people() {
	w.call("PUT /accounts/ana", `{"role":"manager","lots":["central"],"password":%q}`, password)
	w.Token = w.call("POST /tokens", `{"name":"reports","role":"viewer","lots":["central"]}`).Token
	w.Shop = released.Must(url.Parse(w.call("POST "+lot+"/validations/cafe/link", "").URL)).Path
	w.call("PUT /webhooks/books", `{"url":%q,"lots":["central"]}`, nowhere)
	w.call("PUT /providers/acme", `{"url":%q}`, nowhere)
	w.call("POST "+lot+"/passes", `{"plates":["NEW1"],"holder":"张伟","valid_from":"2026-01-01","valid_until":"2026-12-31"}`)
	w.call("PUT "+lot+"/blocklist/BAN2", `{"reason":"broke the arm"}`)
	w.call("POST "+lot+"/personal-data/erase", `{"plate":"HALF2"}`)
}

func (w *writer) payByPhone() {
	stay := w.story.Stays[len(w.story.Stays)-1]
	order := w.call("POST /orders", `{"stay":%q}`, stay).ID
	w.api.Call(http.MethodPost, w.call("POST /orders/"+order+"/checkout", `{"return_url":"http://127.0.0.1/healthz"}`).URL, "")
	for _, payment := range w.call(fmt.Sprint("GET /stays/", stay, "/payments"), "").Payments {
		w.call("POST /refunds", `{"key":"goodwill","stay":%q,"payment":%q,"amount":100,"reason":"slow arm"}`, stay, payment.Reference)
	}
	w.Routes = append(w.Routes, "/orders/"+order, fmt.Sprint(lot, "/stays/", stay))
}

// sellBays leaves one bay sold, one given back and one held, and returns a slot that has sold nothing.
func (w *writer) sellBays() uuid.UUID {
	w.call("PUT "+lot+"/zones/east", `{"name":"East","layout":{"rows":[{"label":"B","cells":[{"kind":"standard"},{"kind":"standard"},{},{"kind":"standard"}]}]}}`)
	schedule := func(day string) string {
		return w.call("POST "+lot+"/slots", `{"zone":"east","name":"Concert","start":%q,"end":%[1]q,"prices":{"standard":3000}}`, day).ID
	}
	slot := schedule("2026-03-07")
	hold := func(bay string) string {
		return w.call("POST /pay/central/bays/"+slot+"/hold", `{"picks":[{"bay":%q,"plate":"FAN%[1]s"}]}`, bay).Path
	}
	buy := func(bay string) string {
		booking := hold(bay)
		w.api.Call(http.MethodPost, w.call("POST "+booking, "").CheckoutURL, "")
		return lot + "/bookings/" + filepath.Base(booking)
	}
	w.Routes = append(w.Routes, buy("B1"), lot+"/slots/"+slot, lot+"/zones/east")
	w.call("POST "+buy("B2")+"/cancel", "")
	hold("B3")
	return uuid.MustParse(schedule("2026-03-08"))
}

func (w *writer) trust(l *ledger.Ledger) {
	authority := released.Must(l.Authority(w.ctx))
	invite := func(gate ledger.Gate) string {
		released.Check(l.Register(w.ctx, gate))
		secret, _, err := l.Invite(w.ctx, gate, 24*time.Hour)
		released.Check(err)
		return secret
	}
	_, _, err := l.Enroll(w.ctx, authority, invite(north), newKey(), 24*time.Hour)
	released.Check(err)
	w.Invitation = invite(ledger.Gate{ID: "south", Lot: "central"})
	released.Must(l.PutMQTTUser(w.ctx, access.Scope{Lots: []string{"central"}}, "pricing", []string{"central"}))
}

func (w *writer) provider(l *ledger.Ledger) {
	mall := released.Must(policy.ParseAny("lot.toml", []byte("lot = 'mall'\nversion = 1\ncurrency = 'CNY'\ntime_zone = 'UTC'\nprovider = 'acme'")))
	released.Must(l.Publish(w.ctx, ledger.Edit{File: mall}))
	header := fact.Header{ID: ids.New(), Lot: "mall", Stay: ids.New(), At: time.Now()}
	released.Check(l.Report(w.ctx, released.Must(fact.New(header, fact.Entered{Currency: "CNY", Provider: "acme", ProviderStay: "v7"}, fact.Personal{Plate: "MALL1"}))))
	draft := released.Must(l.Draft(w.ctx, released.Must(l.Stay(w.ctx, header.Stay)), tariff.Quote{Amount: 700, Currency: "CNY"}))
	order := released.Must(l.Activate(w.ctx, draft, "theirs-7"))
	released.Must(l.Settle(w.ctx, orders.Notice{ID: "pay-7", Order: order.ID, Amount: 700, Currency: "CNY"}))
	released.Must(l.Settle(w.ctx, orders.Notice{ID: "pay-8", Order: "unknown", Amount: 100, Currency: "CNY"}))
}

func (w *writer) chores(l *ledger.Ledger) {
	header := fact.Header{Lot: "central", Stay: ids.New(), At: time.Now(), Gate: "north"}
	for _, body := range []fact.Body{fact.Entered{Lane: "in", Tariff: w.story.Lot.Hash, Currency: "CNY"}, fact.Exited{Lane: "out", Reason: fact.ReasonFree}} {
		header.ID = ids.New()
		released.Check(l.Feed(north).Accept(w.ctx, []wire.Record{released.Must(fact.New(header, body, fact.Personal{Plate: "QUICK1"})).Record()}, nil))
	}
	command := ledger.RemoteCommand{ID: ids.New(), Lot: "central", Gate: "north", Lane: "out", Action: wire.Open, Author: "ana", Reason: "ambulance"}
	released.Must(l.AddCommand(w.ctx, command))
	released.Check(l.SettleCommand(w.ctx, north, wire.Done{Command: command.ID, Outcome: wire.Opened}))
	released.Check(l.SaveReconciliation(w.ctx, "2026-03-01", 1))
	released.Check(l.Age(w.ctx, time.Hour))
	released.Check(l.ReviewPayments(w.ctx))
}

// cutShort leaves work as a crash would, just before it clears its table.
func (w *writer) cutShort(table string, work func() error) {
	w.home.query(fmt.Sprintf(w.home.dialect().crash, table))
	if err := work(); err == nil || !strings.Contains(err.Error(), "crash") {
		w.t.Errorf("the work on %s ended with %v", table, err)
	}
	w.home.query(w.home.dialect().mend)
}
