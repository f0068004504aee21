package baypage

import (
	"encoding/json"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/paypage"
	"github.com/boomgate/boomgate/cloud/internal/phone"
	"github.com/boomgate/boomgate/cloud/internal/sales"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/alarmlog"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/web"
)

const lotKeys = `version = 1
name = "Central Car Park"
currency = "CNY"
time_zone = "Asia/Shanghai"
pay_url = "https://pay.example.com"
receipt = ["Central Parking Ltd"]
tax = { name = "VAT", percent = 6, included = true }
[[tariff]]
steps = [{ every = "1h", price = "5.00" }]
`

// venue is the lot "central" at noon, with a final at 18:00. Bays are 20.00, but A1 is 30.00, A2 costs nothing and A3 is not sold.
type venue struct {
	t       *testing.T
	now     time.Time
	options phone.Options
	sales   *sales.Service
	pages   http.Handler
	slot    bays.Slot
	path    string
	drivers int
}

func newVenue(t *testing.T) *venue {
	t.Parallel()
	v := &venue{t: t, now: time.Date(2026, 3, 2, 4, 0, 0, 0, time.UTC)}
	clock := func() time.Time { return v.now }
	books, err := ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir(), Now: clock})
	v.must(err)
	t.Cleanup(func() { v.must(books.Close()) })
	v.options = phone.Options{Ledger: books, Settings: config.PayPage{RequestsPerMinute: 600, SearchesPerMinute: 30}, Log: slog.New(slog.DiscardHandler), Clock: clock}
	for _, id := range []string{"central", "other"} {
		lot, err := policy.Parse("lot.toml", fmt.Appendf(nil, "lot = %q\n%s", id, lotKeys))
		v.must(err)
		_, err = books.Publish(t.Context(), ledger.Edit{File: lot})
		v.must(err)
	}
	v.setCheckout(config.CheckoutTest, checkout.Pretend{})

	layout := bays.Grid(3, 10)
	for c, kind := range []bays.Kind{bays.Charging, bays.Accessible, bays.Large} {
		layout.Rows[0].Cells[c].Kind = kind
	}
	_, err = v.sales.PutZone(t.Context(), bays.Zone{Lot: "central", ID: "north", Name: "North stand", Layout: layout})
	v.must(err)
	v.schedule("The <final>", 6*time.Hour, bays.Prices{bays.Standard: 2000, bays.Charging: 3000, bays.Accessible: 0})
	return v
}

func (v *venue) schedule(name string, in time.Duration, prices bays.Prices) {
	var err error
	v.slot, err = v.sales.Schedule(v.t.Context(), "central", "north", bays.Terms{Name: name, Start: v.now.Add(in), End: v.now.Add(in + 4*time.Hour), Prices: prices})
	v.must(err)
	v.path = "/pay/central/bays/" + v.slot.ID.String()
}

// setCheckout takes a nil system for a cloud with no checkout.
func (v *venue) setCheckout(driver config.CheckoutDriver, system checkout.System) {
	o := &v.options
	selling := sales.Options{Ledger: o.Ledger, Log: o.Log, Now: o.Clock}
	if o.Checkout = nil; system != nil {
		o.Checkout = checkout.New(checkout.Options{
			Settings: config.Checkout{Driver: driver}, System: system, Ledger: o.Ledger, Intake: intake.New(o.Ledger, o.Log, prometheus.NewRegistry()),
			Alarms: alarm.NewSet(alarmlog.To(o.Log)), Log: o.Log, Now: o.Clock,
		})
		selling.Refunder = o.Checkout.Refunder()
	}
	v.sales = sales.New(selling)
	site := phone.NewSite(*o)
	paypage.AddTo(site, paypage.Options{Sales: v.sales})
	AddTo(site, v.sales)
	v.pages = web.Behind([]config.Network{"10.0.0.0/8"}, o.Log, site)
}

func (v *venue) must(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

func (v *venue) pass(d time.Duration) { v.now = v.now.Add(d) }

// driver has a phone with an address of its own, which keeps cookies and follows redirects.
type driver struct {
	*venue
	address string
	header  http.Header
	jar     *cookiejar.Jar
}

func (v *venue) driver() *driver {
	v.drivers++
	jar, _ := cookiejar.New(nil)
	return &driver{v, fmt.Sprintf("192.0.2.%d:40000", v.drivers), http.Header{}, jar}
}

// program is a driver that asks for JSON.
func (v *venue) program() *driver {
	d := v.driver()
	d.header.Set("Accept", "application/json")
	return d
}

type page struct {
	*driver
	*httptest.ResponseRecorder
	at *url.URL
}

func (d *driver) send(method, target, body string) page {
	r := httptest.NewRequestWithContext(d.t.Context(), method, "https://pay.example.com"+target, strings.NewReader(body))
	r.RemoteAddr, r.Header = d.address, d.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, cookie := range d.jar.Cookies(r.URL) {
		r.AddCookie(cookie)
	}
	w := httptest.NewRecorder()
	d.pages.ServeHTTP(w, r)
	d.jar.SetCookies(r.URL, w.Result().Cookies())
	if to := w.Header().Get("Location"); to != "" {
		return d.open(to)
	}
	return page{d, w, r.URL}
}

func (d *driver) open(target string) page { return d.send(http.MethodGet, target, "") }

// pick goes from the map to the plates.
func (d *driver) pick(names ...string) page {
	return d.open(d.path + "/hold?" + url.Values{"bay": names}.Encode())
}

// hold gives each bay a plate that is "CAR" and its name.
func (d *driver) hold(names ...string) page {
	d.t.Helper()
	var plates []string
	for _, name := range names {
		plates = append(plates, "CAR"+name)
	}
	return d.pick(names...).press("hold", plates...)
}

var (
	forms  = regexp.MustCompile(`(?s)<form[^>]*?(?: action="([^"]+)")?>.*?</form>`)
	hidden = regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`)
	markup = regexp.MustCompile(`(?s)<head>.*</head>|<[^>]*>`)
)

// press posts the form that has a button, with any plates typed into it.
func (p page) press(button string, plates ...string) page {
	p.t.Helper()
	for _, form := range forms.FindAllStringSubmatch(p.Body.String(), -1) {
		if strings.Contains(form[0], `<button id="`+button+`"`) {
			values := url.Values{"plate": plates}
			for _, field := range hidden.FindAllStringSubmatch(form[0], -1) {
				values.Add(field[1], field[2])
			}
			if form[1] == "" {
				form[1] = p.at.RequestURI()
			}
			return p.send(http.MethodPost, form[1], values.Encode())
		}
	}
	p.t.Fatalf("%s has no button %q: %s", p.at, button, p.text())
	return p
}

func (p page) follow(attribute string) page {
	p.t.Helper()
	link := regexp.MustCompile(`<a [^>]*` + attribute + `[^>]* href="([^"]+)"`).FindStringSubmatch(p.Body.String())
	if link == nil {
		p.t.Fatalf("%s has no link with %s: %s", p.at, attribute, p.text())
	}
	return p.open(html.UnescapeString(link[1]))
}

func (p page) pay() page { p.t.Helper(); return p.press("pay").press("pretend") }

func (p page) reload() page { return p.open(p.at.RequestURI()) }

func (p page) bookingID() uuid.UUID { return uuid.MustParse(path.Base(p.at.Path)) }

func (p page) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(p.Body.String(), " "))), " ")
}

// want looks for each part in the page's text, or else in its source.
func (p page) want(status int, parts ...string) page {
	p.t.Helper()
	if p.Code != status {
		p.t.Fatalf("%s: status %d, want %d: %s", p.at, p.Code, status, p.text())
	}
	for _, part := range parts {
		if !strings.Contains(p.text(), part) && !strings.Contains(p.Body.String(), part) {
			p.t.Errorf("%s lacks %q: %s", p.at, part, p.text())
		}
	}
	return p
}

func (p page) shows(parts ...string) page { p.t.Helper(); return p.want(http.StatusOK, parts...) }

func (p page) hides(parts ...string) page {
	p.t.Helper()
	for _, part := range parts {
		if strings.Contains(p.Body.String(), part) {
			p.t.Errorf("%s holds %q: %s", p.at, part, p.text())
		}
	}
	return p
}

func decode[T any](p page) (value T) {
	p.t.Helper()
	p.must(json.Unmarshal(p.Body.Bytes(), &value))
	return value
}

// box is the source of a bay's checkbox, from its value on.
func box(name, state, rest string) string {
	return fmt.Sprintf(`value=%[1]q aria-label=%[1]q aria-describedby="is-%s kind-standard"%s>`, name, state, rest)
}
