package access_test

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/ids"
)

// route is one operation of the OpenAPI document.
type route struct {
	ID           string `json:"operationId"`
	Security     []map[string][]access.Role
	Lots         string `json:"x-lots"`
	Parameters   []struct{ Name, In string }
	method, path string
}

func (r route) role() access.Role { return r.Security[0]["token"][0] }

// selfGuarded routes take no token. Each has a well-formed body, and the answer to a stranger who sends it.
var selfGuarded = map[string]struct {
	body   string
	status int
}{
	"sign-in":             {`{"name":"nobody","password":"a wrong password"}`, http.StatusUnauthorized},
	"post-notice":         {`{"id":"x","order":"{order}","amount":1,"currency":"CNY"}`, http.StatusUnauthorized},
	"post-provider-event": {`{}`, http.StatusUnauthorized},
	"post-stripe-event":   {`{}`, http.StatusConflict},
}

// bodies are what the routes that find a thing's lot for themselves are sent. Each such route that changes something must be here.
var bodies = map[string][]string{
	"post-order":        {`{"stay":"{stay}"}`},
	"post-checkout":     {`{"return_url":"https://pay.example/"}`},
	"put-validation":    {``},
	"dismiss-exception": {`{"note":"seen"}`},
	"dismiss-refund":    {`{"note":"seen"}`},
	"resolve-refund":    {`{"state":"succeeded"}`},
	"post-refund": {
		`{"key":"a","outside":true,"amount":1,"exception":"{key}"}`, `{"key":"b","outside":true,"amount":1,"payment":"{payment}"}`,
		`{"key":"c","outside":true,"amount":1,"stay":"{paid}","payment":"notice:{payment}"}`,
	},
}

// ofPeople concern no lot's things, and have tests of their own.
var ofPeople = []string{
	"get-session", "sign-out", "change-password", "list-accounts", "put-account", "delete-account", "list-tokens", "post-token", "delete-token",
	"list-mqtt-users", "put-mqtt-user", "delete-mqtt-user", "certify-mqtt-user",
}

// Every other route that changes something needs a manager, and these need more than a viewer though they only read.
var (
	forOperators = []string{"post-order", "post-checkout", "put-validation", "reset-passback", "open-lane", "acknowledge-lane"}
	forManagers  = []string{"get-lot-config", "get-lot-version", "export-passes", "export-blocklist", "export-inside", "export-door-list", "list-audit", "list-set-aside", "list-deliveries"}
	forAdmins    = []string{"list-accounts", "put-account", "delete-account", "list-tokens", "post-token", "delete-token", "list-providers", "put-provider", "list-webhooks", "put-webhook", "replay-set-aside"}
	unaudited    = []string{"post-order", "post-checkout", "preview-lot-config"}
)

func (r route) leastRole() access.Role {
	switch {
	case slices.Contains(forAdmins, r.ID):
		return access.Admin
	case slices.Contains(forOperators, r.ID):
		return access.Operator
	case slices.Contains(forManagers, r.ID), r.method != http.MethodGet && !slices.Contains(ofPeople, r.ID):
		return access.Manager
	}
	return access.Viewer
}

var parameter = regexp.MustCompile(`\{\w+\}`)

// fill puts a lot's ids in a path or a body.
func (in things) fill(t *testing.T, text string) string {
	return parameter.ReplaceAllStringFunc(text, func(name string) string {
		value, known := map[string]string{
			"{lot}": in.lot, "{gate}": in.gate, "{stay}": in.stay, "{paid}": in.paid, "{order}": in.order, "{payment}": in.payment,
			"{key}": in.exception, "{refund}": in.refund, "{pass}": in.plate, "{plate}": in.plate, "{zone}": "east", "{slot}": in.slot, "{booking}": in.booking,
			"{offer}": "cinema", "{lane}": "out", "{side}": "entry", "{version}": "1", "{n}": "1", "{day}": "2026-01-01", "{id}": ids.New().String(), "{name}": "somebody",
		}[name]
		if !known {
			t.Fatalf("give %s a value, so that its route can be tested", name)
		}
		return value
	})
}

func (in things) all() []string {
	return []string{in.lot, in.gate, in.plate, in.stay, in.paid, in.order, in.payment, in.exception, in.refund, in.slot, in.booking}
}

func (r route) takes(query string) bool {
	return slices.Contains(r.Parameters, struct{ Name, In string }{query, "query"})
}

func (r route) call(by caller, in things, body, query string) reply {
	by.t.Helper()
	if r.takes("from") {
		query += fmt.Sprintf("&from=%s&to=%s", time.Now().AddDate(0, 0, -2).Format(time.DateOnly), time.Now().AddDate(0, 0, 1).Format(time.DateOnly))
	}
	return by.send(r.method, in.fill(by.t, r.path)+"?"+query, in.fill(by.t, body))
}

func (r route) bodies() []string {
	if bodies[r.ID] == nil {
		return []string{""}
	}
	return bodies[r.ID]
}

// routes come with those that only read first, and those that delete last.
func (c *company) routes() (all []route) {
	document := read[struct{ Paths map[string]map[string]route }](c.stranger().send(http.MethodGet, "/openapi.json", ""))
	for path, methods := range document.Paths {
		for method, r := range methods {
			r.method, r.path = strings.ToUpper(method), path
			all = append(all, r)
		}
	}
	turn := map[string]int{http.MethodGet: -1, http.MethodDelete: 1}
	slices.SortFunc(all, func(a, b route) int {
		return cmp.Or(turn[a.method]-turn[b.method], len(b.path)-len(a.path), cmp.Compare(a.ID, b.ID))
	})
	return all
}

func TestEveryRouteRefusesAStrangerAnotherLotAndTooLowARole(t *testing.T) {
	c := newCompany(t, "")
	c.root.ask("POST /lots/central/passes", `{"plates":[%q],"valid_from":"2099-01-01","valid_until":"2099-12-31"}`, c.central.plate).is(http.StatusOK)
	holders := map[string]caller{}
	for _, role := range access.Roles {
		for _, lot := range []string{"", "central", "annex"} {
			holders[rights(role, lot)], _ = c.root.makeToken(role, lot)
		}
	}
	signedIn := c.hire("mei", access.Admin, "")
	revoked, token := c.root.makeToken(access.Admin, "")
	c.root.ask("DELETE /tokens/"+token.ID, "").is(http.StatusNoContent)
	_, sessionSecret, _ := strings.Cut(signedIn.header.Get("Cookie"), "=")
	strangers := []caller{c.stranger(), revoked, c.stranger().with("Cookie", "boomgate_session=stale"), c.stranger().bearing(sessionSecret)}

	routes := c.routes()
	for _, r := range routes {
		if rule, listed := selfGuarded[r.ID]; listed {
			r.call(c.stranger(), c.central, rule.body, "").is(rule.status)
			continue
		}
		if len(r.Security) == 0 {
			t.Fatalf("%s has no rule for who may use it", r.ID)
		}
		if !r.role().Includes(r.leastRole()) {
			t.Errorf("%s is open to the role %s", r.ID, r.role())
		}
		for _, stranger := range strangers {
			r.call(stranger, c.central, r.bodies()[0], "").is(http.StatusUnauthorized)
		}
		for _, lower := range access.Roles[:slices.Index(access.Roles, r.role())] {
			r.call(holders[rights(lower, "")], c.central, r.bodies()[0], "").is(http.StatusForbidden, "needs the role")
		}
		if r.method != http.MethodGet {
			r.call(signedIn.with("Sec-Fetch-Site", "same-site"), c.central, r.bodies()[0], "").is(http.StatusForbidden, "another site")
		}
		if !slices.Contains(ofPeople, r.ID) {
			c.refusesAnotherLot(r, holders[rights(access.Admin, "annex")], holders[rights(access.Admin, "central")])
		}
	}
	for _, r := range routes {
		if r.Lots == "all" {
			c.admits(r, holders[rights(r.role(), "")])
		} else if r.Lots != "" {
			c.admits(r, holders[rights(r.role(), "central")])
		}
	}
	c.root.ask("GET /audit?limit=1000", "").is(http.StatusOK).hides(c.central.plate, c.central.order, sessionSecret, token.Secret, password)
}

func (c *company) refusesAnotherLot(r route, outsider, insider caller) {
	t := c.t
	unreal := things{"nowhere", "nogate", "NOPLATE1", ids.New().String(), ids.New().String(), "NOORDER", "nopayment", ids.New().String(), ids.New().String(), ids.New().String(), ids.New().String()}
	var swaps []string
	for i, id := range c.central.all() {
		swaps = append(swaps, id, unreal.all()[i])
	}
	// alike checks that the answer is the one for things that do not exist.
	alike := func(actual, unreal reply) reply {
		want(t, actual.request+", against things that do not exist", strings.NewReplacer(swaps...).Replace(actual.body), unreal.body)
		return actual
	}
	switch {
	case r.Lots == "all":
		r.call(insider, c.central, "", "").is(http.StatusForbidden, "all lots")
	case r.Lots == "path":
		alike(r.call(outsider, c.central, "", ""), r.call(outsider, unreal, "", "")).is(http.StatusForbidden)
		smuggled := c.central
		smuggled.lot = c.annex.lot
		answer := r.call(outsider, smuggled, "{}", "")
		answer.hides(c.central.lot)
		if regexp.MustCompile(`\{(gate|stay|pass|order|key|refund|slot|booking)\}`).MatchString(r.path) && answer.status/100 != 4 {
			t.Errorf("%s takes a thing of another lot: %d %s", answer.request, answer.status, answer.body)
		} else if r.method == http.MethodGet && answer.status == http.StatusOK {
			answer.hides(c.central.all()...)
		}
	case r.method != http.MethodGet && bodies[r.ID] == nil:
		t.Errorf("%s finds its lot for itself, so give it a body that names a lot's things", r.ID)
	case r.method != http.MethodGet || parameter.MatchString(r.path):
		for _, body := range r.bodies() {
			alike(r.call(outsider, c.central, body, ""), r.call(outsider, unreal, body, "")).is(http.StatusNotFound)
		}
	default:
		// The outsider's own trail has the id that it tried to export a door list by.
		secrets := slices.DeleteFunc(c.central.all(), func(id string) bool { return r.ID == "list-audit" && id == c.central.slot })
		r.call(outsider, c.central, "", "").is(http.StatusOK).hides(append(secrets, "of-no-lot")...)
		shown := r.call(insider, c.central, "", "").is(http.StatusOK).body
		if !slices.ContainsFunc(c.central.all(), func(id string) bool { return strings.Contains(shown, id) }) {
			t.Errorf("%s lists nothing of the lot even to its own, so stock the lot for it: %s", r.ID, shown)
		}
		if r.takes("lot") {
			alike(r.call(outsider, c.central, "", "lot=central"), r.call(outsider, unreal, "", "lot=nowhere")).is(http.StatusForbidden)
		}
	}
}

func (c *company) admits(r route, holder caller) {
	for _, body := range r.bodies() {
		answer := r.call(holder, c.central, body, "")
		lost := answer.status == http.StatusNotFound && r.Lots == "own" && !slices.Contains(ofPeople, r.ID)
		if lost || slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusInternalServerError}, answer.status) {
			c.t.Errorf("%s turns away its own role: %d %s", answer.request, answer.status, answer.body)
		}
		if r.method == http.MethodGet && !strings.HasSuffix(r.path, "/export") || slices.Contains(unaudited, r.ID) {
			continue
		}
		entries := read[trail](c.root.ask("GET /audit?limit=5", "")).Entries
		i := slices.IndexFunc(entries, func(e ledger.AuditEntry) bool { return e.Action == r.ID && e.Status == answer.status })
		if i < 0 || entries[i].Actor != "admin/robot" || (r.Lots == "path" || bodies[r.ID] != nil) && entries[i].Lot != c.central.lot {
			c.t.Errorf("%s is not in the trail with its actor and lot: %+v", answer.request, entries)
		}
	}
}
