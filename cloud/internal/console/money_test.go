package console_test

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/link"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	central     = "/console/lots/central"
	moneyMarkup = `"'><b x={{.}}>`
)

// till is an office with the lot "central", whose gate "north" tells of cars.
type till struct {
	*office
	lot     *policy.Policy
	records []wire.Record
}

func openTill(t *testing.T) *till {
	t.Parallel()
	o, lot := &till{office: openOffice(t)}, rig.Lot{Keys: fmt.Sprintf("[[validation]]\nid = 'cinema'\nname = %q\ntime = '1h'", "shop"+moneyMarkup)}
	o.must(o.SetUp(t.Context(), lot, "north"))
	var err error
	o.lot, err = policy.Parse("lot", lot.Text())
	o.must(err)
	o.note(uuid.Nil, time.Now(), fact.Tariff{Rules: o.lot.Rules}, fact.Personal{})
	return o
}

func (o *till) note(stay uuid.UUID, at time.Time, body fact.Body, personal fact.Personal) uuid.UUID {
	f, err := fact.New(fact.Header{ID: ids.New(), Lot: "central", Stay: stay, At: at, Gate: "north", ClockTrusted: true}, body, personal)
	o.must(err)
	o.records = append(o.records, f.Record())
	return f.ID
}

func (o *till) enter(p string, at time.Time) uuid.UUID {
	stay := ids.New()
	o.note(stay, at, fact.Entered{Lane: "in", Tariff: o.lot.Hash, Currency: "CNY"}, fact.Personal{Plate: plate.Plate(p)})
	return stay
}

// tell sends all that has been noted.
func (o *till) tell() {
	up, err := wire.Message{Urgent: &wire.Urgent{Records: o.records}}.Encode()
	o.must(err)
	o.session.Receive(link.Message{Topic: wire.Up.Topic("north"), Payload: up})
}

func TestMoneyPagesKeepTextAsTextAndControlsToTheirRoles(t *testing.T) {
	o, now := openTill(t), time.Now()
	shown := func(label string) string { return html.EscapeString(label + moneyMarkup) }
	typed := func(label string) string { return fmt.Sprintf("%q", label+moneyMarkup) }
	car := o.enter("AB123", now.Add(-150*time.Minute))
	o.note(car, now, fact.Paid{Reference: "ref" + moneyMarkup, Method: "method" + moneyMarkup, Amount: 300, Currency: "CNY", LeaveBy: fact.NoLeave}, fact.Personal{})
	wrong := o.note(car, now, fact.Exited{Lane: "lane" + moneyMarkup, Reason: "why" + moneyMarkup},
		fact.Personal{Plate: "plate" + moneyMarkup, Read: "read" + moneyMarkup, Note: "note" + moneyMarkup, By: "by" + moneyMarkup})
	o.note(car, now, fact.Undone{Of: wrong}, fact.Personal{})
	o.note(car, now, fact.Unknown{Name: "towed"}, fact.Personal{Note: "later" + moneyMarkup})
	o.tell()
	r, stay := o.root(), central+"/stays/"+car.String()
	r.sees(stay, "towed")

	order, err := o.Order(t.Context(), car)
	o.must(err)
	for _, body := range []string{
		fmt.Sprintf(`{"id":%s,"order":%q,"amount":1,"currency":"CNY"}`, typed("notice"), order.ID),
		`{"id":"stray","order":"UNKNOWN","amount":1,"currency":"CNY"}`,
	} {
		_, err = o.Notify(t.Context(), []byte(body))
		o.must(err)
	}
	o.api(http.MethodPost, "/refunds", fmt.Sprintf(`{"key":"k","stay":%q,"payment":%s,"amount_text":"1,50","outside":true,"reason":%s}`, car, typed("ref"), typed("reason")))
	o.api(http.MethodPost, "/lots/central/passes", fmt.Sprintf(`{"plates":["PP1"],"holder":%s,"valid_until":"2100-01-01"}`, typed("holder")))
	o.api(http.MethodPut, "/lots/central/blocklist/BB1", fmt.Sprintf(`{"reason":%s}`, typed("block")))

	for path, texts := range map[string][]string{
		stay: {
			shown("ref"), shown("method"), shown("lane"), shown("why"), shown("plate"), shown("read"), shown("note"), shown("by"), shown("later"),
			shown("shop"), shown("notice"), shown("reason"), "taken back", "cannot word: towed", "3 × 1\u00a0h at 5.00", "13.50 CNY",
		},
		central + "/payments":   {shown("ref"), shown("method"), "1.50 CNY"},
		central + "/exceptions": {shown("notice"), "AB123"},
		"/console/exceptions":   {shown("notice"), "stray"},
		central + "/refunds":    {shown("reason"), "AB123", "admin"},
		central + "/passes":     {shown("holder"), "2100-01-01"},
		central + "/blocklist":  {shown("block")},
		central + "/reports":    {shown("method"), "<rect"},
	} {
		if page := r.sees(path, texts...); strings.Contains(page, "<b x") || path == central+"/exceptions" && strings.Contains(page, "stray") {
			t.Errorf("%s has markup, or what is not this lot's:\n%s", path, page)
		}
	}
	for _, file := range []string{"plate,valid_until,<b x>\nA1,never,1\n", "plate,valid_until\nA1,<b x>\n"} {
		if got := r.fetch(http.MethodPost, central+"/import-check/passes", file); !strings.Contains(got.text, "&lt;b x") || strings.Contains(got.text, "<b x") {
			t.Errorf("the check of %q is %s", file, got.text)
		}
	}
	r.sees(central+"/passes?q=A1", "Nothing")

	for _, role := range access.Roles[:3] {
		staff := o.holding(string(role), "central")
		for _, control := range []struct {
			page, text string
			needs      access.Role
		}{
			{stay, `id="validate"`, access.Operator}, {stay, `"refund"`, access.Manager}, {central + "/payments", `"refund"`, access.Manager},
			{central + "/exceptions", `"dismiss"`, access.Manager}, {central + "/passes", `"passback"`, access.Operator},
			{central + "/passes", `"renew"`, access.Manager}, {central + "/passes", "/export", access.Manager},
			{central + "/passes", `"import"`, access.Manager}, {central + "/blocklist", `"unblock"`, access.Manager},
		} {
			if shown := strings.Contains(staff.sees(control.page), control.text); shown != role.Includes(control.needs) {
				t.Errorf("to the role %s, %s on %s is shown: %v", role, control.text, control.page, shown)
			}
		}
	}

	o.must(o.SetUp(t.Context(), rig.Lot{ID: "harbour"}))
	neighbour := o.holding("admin", "harbour")
	for path, status := range map[string]int{
		"/console/lots/harbour/stays/" + car.String(): http.StatusNotFound,
		"/console/exceptions?lot=central":             http.StatusForbidden,
		"/console/refunds?lot=central":                http.StatusForbidden,
	} {
		if got := neighbour.fetch(http.MethodGet, path, ""); got.status != status {
			t.Errorf("%s answers another lot's admin with %d", path, got.status)
		}
	}
}

var (
	listedCar = regexp.MustCompile(`>(CAR\d+)</a>`)
	nextPage  = regexp.MustCompile(`href="([^"]+)" rel="next"`)
)

func TestListsGoOnFromPageToPageAndKeepTheirFilters(t *testing.T) {
	o := openTill(t)
	// Sixty cars come on each side of midnight in Shanghai.
	midnight := time.Date(2026, 3, 1, 16, 0, 0, 0, time.UTC)
	var cars []string
	for n := range 120 {
		p, at := fmt.Sprintf("CAR%03d", n), midnight.Add(time.Duration(n-60)*time.Second)
		stay := o.enter(p, at)
		o.note(stay, at, fact.Paid{Reference: p, Method: fact.Cash, Amount: 100, Currency: "CNY", LeaveBy: fact.NoLeave}, fact.Personal{})
		o.note(stay, at.Add(time.Hour), fact.Exited{Lane: "out", Reason: fact.ReasonOffline, Charged: 500}, fact.Personal{})
		cars = slices.Insert(cars, 0, p)
	}
	o.tell()
	r := o.root()
	r.sees(central+"/debts", cars[0])
	for path, want := range map[string][]string{
		"/stays":                                cars,
		"/stays?plate=car&state=owing":          cars,
		"/stays?from=2026-03-02&to=9999-12-31":  cars[:60],
		"/stays?from=0001-01-01&to=2026-03-01":  cars[60:],
		"/payments?method=cash&from=2026-03-02": cars[:60],
		"/payments?method=online&to=2026-03-02": nil,
		"/debts":                                cars,
	} {
		var listed []string
		for address := central + path; address != ""; {
			page := r.sees(address, "</html>")
			for _, match := range listedCar.FindAllStringSubmatch(page, -1) {
				listed = append(listed, match[1])
			}
			if address = ""; nextPage.MatchString(page) {
				address = html.UnescapeString(nextPage.FindStringSubmatch(page)[1])
			}
		}
		if !slices.Equal(listed, want) {
			t.Errorf("%s lists %v, want %v", path, listed, want)
		}
	}
	for path, cause := range map[string]string{
		"/stays?plate=%25": "letter or digit", "/stays?from=2026-02-30": "is not a date", "/stays?before=1_x_0": "earlier page",
		"/payments?from=2026-03-02&to=2026-03-01": "is before", "/reports?from=2020-01-01&to=2026-03-01": "732 days",
	} {
		r.sees(central+path, cause, `role="search"`)
	}
	r.sees(central+"/reports?from=2026-03-01&to=2026-03-02", "600.00 CNY", "2026-03-01 · Cash · 60.00", "2026-03-02 · Entries · 60", "00:00 · Cars · 59.5")
}
