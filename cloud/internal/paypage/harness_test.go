package paypage_test

import (
	"context"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/paypage"
	frame "github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/alarmlog"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/web"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	usualKeys = `name = "Central Car Park"
pay_url = "https://pay.example.com"
receipt = ["Central Parking Ltd", "Tax no. 91310000"]
tax = { name = "VAT", percent = 6, included = true }
waive_top_up_below = "1.00"
validation = [{ id = "cafe", name = "Corner Café", time = "1h", quota = 2, per = "day" }]
`
	hourly = "[[tariff]]\nfree = '10m'\nsteps = [{ every = '1h', price = '5.00' }]"
)

var north = ledger.Gate{ID: "north", Lot: "central"}

// place is the lot "central" and its pages. It is noon there, until a test moves the clock.
type place struct {
	t       *testing.T
	now     time.Time
	options frame.Options
	pages   http.Handler
	lot     *policy.Policy
	version int
}

func newPlace(t *testing.T) *place {
	t.Parallel()
	p := &place{t: t, now: time.Date(2026, 3, 2, 4, 0, 0, 0, time.UTC)}
	clock := func() time.Time { return p.now }
	books, err := ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir(), Now: clock})
	p.must(err)
	t.Cleanup(func() { p.must(books.Close()) })
	p.options = frame.Options{
		Ledger: books, Settings: config.PayPage{RequestsPerMinute: 600, SearchesPerMinute: 100}, Log: slog.New(slog.DiscardHandler), Clock: clock,
	}
	p.setLot(usualKeys + hourly)
	p.setCheckout(config.CheckoutTest, checkout.Pretend{})
	return p
}

func (p *place) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *place) lotFile(id, rest string) *policy.Policy {
	p.t.Helper()
	p.version++
	lot, err := policy.Parse("lot.toml", fmt.Appendf(nil, "lot = %q\nversion = %d\ncurrency = 'CNY'\ntime_zone = 'Asia/Shanghai'\n%s", id, p.version, rest))
	p.must(err)
	_, err = p.options.Ledger.Publish(p.t.Context(), ledger.Edit{File: lot})
	p.must(err)
	return lot
}

func (p *place) setLot(rest string) {
	p.t.Helper()
	p.lot = p.lotFile(north.Lot, rest)
	p.must(p.options.Ledger.Register(p.t.Context(), north))
	p.record(car{}, fact.Tariff{Rules: p.lot.Rules})
}

func (p *place) setCheckout(driver config.CheckoutDriver, system checkout.System) {
	o := &p.options
	o.Checkout = checkout.New(checkout.Options{
		Settings: config.Checkout{Driver: driver}, System: system, Ledger: o.Ledger, Intake: intake.New(o.Ledger, o.Log, prometheus.NewRegistry()),
		Alarms: alarm.NewSet(alarmlog.To(o.Log)), Log: o.Log, Now: o.Clock,
	})
	p.restart()
}

func (p *place) restart() {
	site := frame.NewSite(p.options)
	paypage.AddTo(site, paypage.Options{})
	p.pages = web.Behind([]config.Network{"10.0.0.0/8"}, p.options.Log, site)
}

// bank is a payment system that opens checkouts as a test says.
type bank struct {
	checkout.Pretend
	open func(orders.Checkout) (orders.Session, error)
}

func (b bank) Open(_ context.Context, c orders.Checkout) (orders.Session, error) { return b.open(c) }

func (p *place) setFailingBank(err error) {
	p.setCheckout(config.CheckoutPlatform, bank{open: func(orders.Checkout) (orders.Session, error) { return orders.Session{}, err }})
}

func (p *place) pass(d time.Duration) { p.now = p.now.Add(d) }

type car struct {
	stay  uuid.UUID
	plate plate.Plate
}

func (c car) path() string { return "/pay/central/stay/" + c.stay.String() }

func (p *place) record(c car, body fact.Body) {
	p.t.Helper()
	f, err := fact.New(fact.Header{ID: ids.New(), Lot: north.Lot, Stay: c.stay, At: p.now, Gate: north.ID}, body, fact.Personal{Plate: c.plate})
	p.must(err)
	p.must(p.options.Ledger.Feed(north).Accept(p.t.Context(), []wire.Record{f.Record()}, nil))
}

// park records an entry of some time ago.
func (p *place) park(text plate.Plate, ago time.Duration) car {
	p.t.Helper()
	p.pass(-ago)
	defer p.pass(ago)
	c := car{ids.New(), text}
	p.record(c, fact.Entered{Lane: "in", Tariff: p.lot.Hash, Currency: "CNY"})
	return c
}

// owing is a car that is inside, and owes 10.00.
func (p *place) owing() car { return p.park("沪A12345", 90*time.Minute) }

// debtor is a car that left an offline gate yesterday, owing 5.00.
func (p *place) debtor(text plate.Plate) car {
	p.pass(-24 * time.Hour)
	defer p.pass(24 * time.Hour)
	c := p.park(text, time.Hour)
	p.record(c, fact.Exited{Lane: "out", Reason: fact.ReasonOffline, Charged: 500})
	return c
}

func (p *place) lastOrder(c car) orders.Order {
	p.t.Helper()
	order, err := p.options.Ledger.LastOrder(p.t.Context(), c.stay)
	if p.must(err); order == nil {
		p.t.Fatalf("%s has no order", c.plate)
	}
	return *order
}

func (p *place) shopLink() string {
	shop, err := p.options.Ledger.Shop(p.t.Context(), north.Lot, "cafe")
	p.must(err)
	token, err := p.options.Ledger.IssueToken(p.t.Context(), shop)
	p.must(err)
	return "/shop/" + token
}

// phone keeps cookies, and follows redirects within the site.
type phone struct {
	*place
	address string
	header  http.Header
	cookies map[string]*http.Cookie
}

func (p *place) phone(language string) *phone {
	return &phone{p, "192.0.2.1:40000", http.Header{"Accept-Language": {language}}, map[string]*http.Cookie{}}
}

type page struct {
	*phone
	*httptest.ResponseRecorder
	path string
}

func (ph *phone) send(method, path, form string) page {
	r := httptest.NewRequestWithContext(ph.t.Context(), method, path, strings.NewReader(form))
	r.RemoteAddr, r.Header = ph.address, ph.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, cookie := range ph.cookies {
		r.AddCookie(cookie)
	}
	w := httptest.NewRecorder()
	ph.pages.ServeHTTP(w, r)
	for _, cookie := range w.Result().Cookies() {
		ph.cookies[cookie.Name] = cookie
	}
	if to := w.Header().Get("Location"); strings.HasPrefix(to, "/") {
		return ph.open(to)
	}
	return page{ph, w, path}
}

func (ph *phone) open(path string) page { return ph.send(http.MethodGet, path, "") }

func (ph *phone) search(text string) page {
	return ph.open("/pay/central?plate=" + url.QueryEscape(text))
}

// pay goes through the test checkout.
func (ph *phone) pay(c car) page { return ph.open(c.path()).submit().submit() }

var (
	postedForm  = regexp.MustCompile(`(?s)<form[^>]* method="post"(?: action="([^"]+)")?>(.*?)</form>`)
	hiddenField = regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`)
	randomID    = regexp.MustCompile(`[A-Z2-7]{26}|[0-9a-f]{8}-[0-9a-f-]{27}`)
	markup      = regexp.MustCompile(`(?s)<head>.*</head>|<[^>]*>`)
)

// submit posts the page's first form.
func (pg page) submit() page {
	pg.t.Helper()
	form := postedForm.FindStringSubmatch(pg.Body.String())
	if form == nil {
		pg.t.Fatalf("%s has nothing to submit: %s", pg.path, pg.text())
	}
	if form[1] == "" {
		form[1] = pg.path
	}
	values := url.Values{}
	for _, field := range hiddenField.FindAllStringSubmatch(form[2], -1) {
		values.Set(field[1], field[2])
	}
	return pg.send(http.MethodPost, form[1], values.Encode())
}

// follow takes the first link that has an attribute, such as `id="cancel"`.
func (pg page) follow(attribute string) page {
	pg.t.Helper()
	link := regexp.MustCompile(`<a ` + attribute + `[^>]* href="([^"]+)"`).FindStringSubmatch(pg.Body.String())
	if link == nil {
		pg.t.Fatalf("%s has no link with %s: %s", pg.path, attribute, pg.text())
	}
	to := html.UnescapeString(link[1])
	if strings.HasPrefix(to, "?") {
		path, _, _ := strings.Cut(pg.path, "?")
		to = path + to
	}
	return pg.open(to)
}

func (pg page) reload() page { return pg.open(pg.path) }

func (pg page) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(pg.Body.String(), " "))), " ")
}

func (pg page) want(status int, texts ...string) page {
	pg.t.Helper()
	shown := pg.text()
	if pg.Code != status {
		pg.t.Fatalf("%s: status %d, want %d: %s", pg.path, pg.Code, status, shown)
	}
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			pg.t.Errorf("%s lacks %q: %s", pg.path, text, shown)
		}
	}
	return pg
}

func (pg page) shows(texts ...string) page { pg.t.Helper(); return pg.want(http.StatusOK, texts...) }

// hides looks in the whole source, but for ids, which can spell a short text by chance.
func (pg page) hides(texts ...string) page {
	pg.t.Helper()
	source := randomID.ReplaceAllString(pg.Body.String(), "")
	for _, text := range texts {
		if strings.Contains(source, text) {
			pg.t.Errorf("%s holds %q: %s", pg.path, text, pg.text())
		}
	}
	return pg
}
