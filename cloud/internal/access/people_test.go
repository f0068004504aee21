package access_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestAChangeToAnAccountActsAtOnceOnItsSessionsAndTokens(t *testing.T) {
	c := newCompany(t, "")
	desk := c.hire("mei", access.Admin, "")
	phone := c.stranger().signIn(" ＭＥＩ ", password).session()
	robot, token := desk.makeToken(access.Manager, "")
	want(t, "the token's name", token.Name, "mei/robot")

	c.root.ask("PUT /accounts/Mei", `{%s}`, rights(access.Viewer, "annex")).is(http.StatusOK)
	want(t, "rights", []string{desk.rights(), robot.rights()}, []string{"viewer of annex", "viewer of annex"})
	c.root.ask("GET /tokens", "").is(http.StatusOK, `"role":"viewer"`, `"owner":"mei"`).hides(token.Secret)
	c.root.ask("PUT /accounts/mei", `{%s}`, rights(access.Admin, "")).is(http.StatusOK)
	want(t, "rights", []string{desk.rights(), robot.rights()}, []string{"admin of all lots", "manager of all lots"})

	const next = "另一个足够长的密码啊"
	desk.ask("PUT /accounts/mei", `{%s,"password":%q}`, rights(access.Admin, ""), next).is(http.StatusConflict, "/session/password")
	desk.ask("PUT /session/password", `{"current":"not it","password":%q}`, next).is(http.StatusUnprocessableEntity, "current")
	desk.ask("PUT /session/password", `{"current":%q,"password":%q}`, password, next).is(http.StatusNoContent)
	desk.ask("GET /lots", "").is(http.StatusOK)
	phone.ask("GET /lots", "").is(http.StatusUnauthorized)
	c.stranger().signIn("mei", password).is(http.StatusUnauthorized)
	phone = c.stranger().signIn("mei", next).session()
	phone.ask("DELETE /session", "").is(http.StatusNoContent)
	phone.ask("GET /lots", "").is(http.StatusUnauthorized)

	phone = c.hire("mei", access.Admin, "")
	desk.ask("GET /lots", "").is(http.StatusUnauthorized)
	c.root.ask("DELETE /accounts/mei", "").is(http.StatusNoContent)
	c.hire("mei", access.Admin, "")
	phone.ask("GET /lots", "").is(http.StatusUnauthorized)
	robot.ask("GET /lots", "").is(http.StatusUnauthorized)
}

func TestNobodyGrantsOrTouchesMoreThanTheyHold(t *testing.T) {
	c := newCompany(t, "")
	local := c.hire("lena", access.Admin, "annex")
	c.root.ask("PUT /accounts/omar", `{"role":"viewer","lots":["annex","central"],"password":%q}`, password).is(http.StatusOK)
	_, theirs := c.root.makeToken(access.Viewer, "central")
	for _, beyond := range []string{rights(access.Viewer, ""), rights(access.Viewer, "central"), `"role":"viewer","lots":["annex","central"]`} {
		local.ask("PUT /accounts/new", `{%s,"password":%q}`, beyond, password).is(http.StatusForbidden, "more than they hold")
		local.ask("PUT /accounts/lena", `{%s}`, beyond).is(http.StatusForbidden)
		local.ask("POST /tokens", `{"name":"x",%s}`, beyond).is(http.StatusForbidden)
	}
	local.ask("PUT /accounts/omar", `{%s,"password":"mine from now on"}`, rights(access.Viewer, "annex")).is(http.StatusConflict, "taken")
	local.ask("DELETE /accounts/omar", "").is(http.StatusNotFound)
	local.ask("DELETE /tokens/"+theirs.ID, "").is(http.StatusNotFound)
	// A hash is bytes, which JSON gives in base64.
	hashBegins := base64.StdEncoding.EncodeToString(got(access.HashPassword("lena", password))(t)[:3])
	local.ask("GET /accounts", "").is(http.StatusOK, "lena").hides("omar", "password", "$2a$", hashBegins)
	robot, own := local.makeToken(access.Admin, "annex")
	local.ask("GET /tokens", "").is(http.StatusOK, own.ID).hides(theirs.ID)
	robot.ask("POST /tokens", `{"name":"heir",%s}`, rights(access.Viewer, "annex")).is(http.StatusConflict, "outlive")
	robot.ask("PUT /accounts/lena", `{%s,"password":"mine from now on"}`, rights(access.Admin, "annex")).is(http.StatusConflict)
	c.root.ask("PUT /mqtt-users/tariffs", `{"lots":["annex","central"]}`).is(http.StatusOK)
	local.ask("PUT /mqtt-users/new", `{"lots":["central"]}`).is(http.StatusForbidden)
	local.ask("PUT /mqtt-users/tariffs", `{"lots":["annex"]}`).is(http.StatusConflict).hides("central")
	local.ask("DELETE /mqtt-users/tariffs", "").is(http.StatusNotFound)
	local.ask("GET /mqtt-users", "").is(http.StatusOK).hides("tariffs")
	want(t, "the other account", c.stranger().signIn("omar", password).session().rights(), "viewer of annex, central")
}

func TestAManagerOfOneLotDoesNotReachBeyondIt(t *testing.T) {
	c := newCompany(t, "")
	manager, _ := c.root.makeToken(access.Manager, "annex")
	put := func(by caller, lot string, version int, keys string) reply {
		return by.ask("PUT /lots/"+lot+"/config", "%s", rig.Lot{ID: lot, Version: version, Keys: keys}.Text())
	}
	const ours, theirs = "pay_url = 'https://pay.example.com'", "pay_url = 'https://elsewhere.example.com'"
	put(c.root, "central", 2, ours).is(http.StatusOK)
	put(c.root, "annex", 2, theirs).is(http.StatusOK)
	put(manager, "annex", 3, theirs+"\nname = 'Annex'").is(http.StatusOK)
	put(manager, "annex", 4, ours).is(http.StatusOK)
	put(manager, "annex", 5, theirs).is(http.StatusConflict, "pay_url", "all lots")
	manager.ask("POST /lots/annex/config/rollback", `{"version":2}`).is(http.StatusConflict, "pay_url")
	c.root.ask("PUT /providers/acme", `{"url":"https://acme.invalid/"}`).is(http.StatusOK)
	for _, provider := range []string{"acme", "unheard-of"} {
		manager.ask("PUT /lots/annex/config", "lot = 'annex'\nversion = 5\ncurrency = 'CNY'\ntime_zone = 'UTC'\nprovider = %q", provider).is(http.StatusConflict, "provider", "all lots")
	}
	manager.ask("PUT /lots/annex/gates/north", "").is(http.StatusConflict).hides("central")

	const refund = `{"key":%q,"payment":%q,"amount":%d,"outside":true}`
	first := manager.ask("POST /refunds", refund, "key-central", c.annex.payment, 2).is(http.StatusOK).body
	want(t, "the same key again", manager.ask("POST /refunds", refund, "key-central", c.annex.payment, 2).body, first)
	manager.ask("POST /refunds", refund, "key-central", c.annex.payment, 3).is(http.StatusConflict, "other terms")
	manager.ask("POST /refunds", refund, "stray", "of-no-lot", 1).is(http.StatusNotFound)
	c.root.ask("POST /refunds", refund, "stray", "of-no-lot", 1).is(http.StatusOK)
}

func TestBadAccountsAreRefusedWithTheirCauseAndNeverTheirPassword(t *testing.T) {
	c := newCompany(t, "")
	for _, bad := range []struct{ name, terms, password, mention string }{
		{"mei", rights(access.Viewer, ""), "too short", "10 characters"},
		{"mei", rights(access.Viewer, ""), strings.Repeat("密", 25), "72 bytes"},
		{"mei", `"role":"owner","all_lots":true`, password, "viewer"},
		{"mei", `"all_lots":true`, password, "role"},
		{"mei", `"role":"viewer"`, password, "all_lots"},
		{"mei", `"role":"viewer","all_lots":true,"lots":["annex"]`, password, "not both"},
		{"mei", rights(access.Viewer, "No Good"), password, "lots"},
		{"Admin", rights(access.Viewer, ""), password, "kept"},
		{"mei%2Frobot", rights(access.Viewer, ""), password, "letters"},
		{"%3Cb%3E%00", rights(access.Viewer, ""), password, "letters"},
	} {
		c.root.ask("PUT /accounts/"+bad.name, `{%s,"password":%q}`, bad.terms, bad.password).is(http.StatusUnprocessableEntity, bad.mention).hides(bad.password)
	}
	c.root.ask("PUT /accounts/mei", `{%s}`, rights(access.Viewer, "")).is(http.StatusUnprocessableEntity, "needs one")
	c.stranger().ask("POST /session", `{"password":%q`, password).is(http.StatusBadRequest).hides(password)
	c.stranger().signIn("mei", strings.Repeat("x", 5000)).is(http.StatusRequestEntityTooLarge)
	c.root.ask("GET /accounts", "").is(http.StatusOK, `"accounts":[]`)
}

func TestSignInGivesNoHintAndLimitsGuesses(t *testing.T) {
	c := newCompany(t, "")
	c.hire("mei", access.Viewer, "annex")
	guesser := c.stranger().with("X-Forwarded-For", "192.0.2.1")
	for _, status := range append(slices.Repeat([]int{http.StatusUnauthorized}, 5), http.StatusTooManyRequests) {
		want(t, "a name that exists, against one that does not", guesser.signIn("mei", "a wrong guess").is(status).body, guesser.signIn("typed-password", "x").is(status).body)
	}
	if guesser.signIn("MEI", password).is(http.StatusTooManyRequests, "15 min").header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
	elsewhere := c.stranger().with("X-Forwarded-For", "192.0.2.2")
	elsewhere.with("Origin", "https://other.example").signIn("mei", password).is(http.StatusForbidden)
	plain, secure := elsewhere.signIn("mei", password).cookie(), elsewhere.with("X-Forwarded-Proto", "https").signIn("mei", password).cookie()
	want(t, "the cookie's flags", []bool{plain.HttpOnly, plain.SameSite == http.SameSiteLaxMode, plain.Secure, secure.Secure}, []bool{true, true, false, true})

	answer, tally := c.root.ask("GET /audit", ""), map[string]int{}
	answer.hides("typed-password", "a wrong guess", password, plain.Value)
	for _, e := range read[trail](answer).Entries {
		tally[fmt.Sprint(e.Actor, " ", e.Action, " ", e.Address, " ", e.Outcome)]++
	}
	want(t, "the trail", tally, map[string]int{
		"admin put-account 127.0.0.1 done": 1, "mei sign-in 127.0.0.1 done": 1, "mei sign-in 192.0.2.2 done": 2,
		"mei sign-in 192.0.2.1 refused": 5, " sign-in 192.0.2.1 refused": 5,
	})
}

func TestTheTrailIsScopedAndPagedAndHoldsNoPlate(t *testing.T) {
	c := newCompany(t, "")
	manager, _ := c.root.makeToken(access.Manager, "annex")
	manager.ask("PUT /lots/annex/blocklist/QQQ777", `{"reason":"QQQ777 again"}`).is(http.StatusOK)
	manager.ask("GET /lots/annex/blocklist/export", "").is(http.StatusOK, "QQQ777")
	manager.ask("PUT /lots/annex/gates/QQQ777", "").is(http.StatusUnprocessableEntity)
	manager.ask("PUT /lots/annex/gates/west", "").is(http.StatusOK)
	manager.ask("PUT /stays/"+c.annex.stay+"/validations/cinema", "").is(http.StatusOK)
	manager.ask("GET /lots/central/stays?plate=QQQ777", "").is(http.StatusForbidden)
	manager.ask("GET /lots/annex/stays", "").is(http.StatusOK)

	lines := func(by caller, query string) (all []string) {
		for before := ""; ; {
			page := read[trail](by.ask("GET /audit?limit=2&before="+before+query, ""))
			for _, e := range page.Entries {
				all, before = append(all, strings.TrimSpace(fmt.Sprintln(e.Actor, e.Action, e.Lot, e.Outcome, e.Status, e.Subject))), e.Key
			}
			if !page.More {
				return all
			}
		}
	}
	want(t, "the manager's trail", lines(manager, ""), []string{
		"admin/robot put-validation annex done 200 stay " + c.annex.stay + ", offer cinema",
		"admin/robot put-gate annex done 200 gate west",
		"admin/robot put-gate annex refused 422",
		"admin/robot export-blocklist annex done 200",
		"admin/robot put-blocked annex done 200",
	})
	want(t, "the other lot's", lines(c.root, "&lot=central"), []string{"admin/robot list-stays central refused 403"})
	c.root.ask("GET /audit", "").is(http.StatusOK, "manager of annex").hides("QQQ777")
}

func TestAChangeIsInTheTrailBeforeItIsMade(t *testing.T) {
	c := newCompany(t, "")
	body, sender := io.Pipe()
	request := got(http.NewRequestWithContext(t.Context(), http.MethodPut, c.root.url+"/api/v1/lots/annex/config", body))(t)
	request.Header = c.root.header.Clone()
	answered := make(chan error, 1)
	go func() {
		_, err := rig.Send[rig.Nothing](request)
		answered <- err
	}()
	awaitOutcome := func(outcome string) {
		must(t, rig.Await(t.Context(), time.Minute, func() error {
			if entries := read[trail](c.root.ask("GET /audit", "")).Entries; len(entries) != 1 || string(entries[0].Outcome) != outcome {
				return fmt.Errorf("want one entry that is %s: %+v", outcome, entries)
			}
			return nil
		}))
	}
	file := rig.Lot{ID: "annex", Version: 2}.Text()
	got(sender.Write(file))(t)
	awaitOutcome("begun")
	must(t, sender.Close())
	must(t, <-answered)
	awaitOutcome("done")
}

func TestMetricsCanBeKeptToViewersOfAllLots(t *testing.T) {
	c := newCompany(t, "private_metrics = true")
	local, _ := c.root.makeToken(access.Admin, "annex")
	monitor, _ := c.root.makeToken(access.Viewer, "")
	c.stranger().send(http.MethodGet, "/metrics", "").is(http.StatusUnauthorized)
	local.send(http.MethodGet, "/metrics", "").is(http.StatusForbidden)
	monitor.send(http.MethodGet, "/metrics", "").is(http.StatusOK, "boomgate_gates")
	c.stranger().send(http.MethodGet, "/healthz", "").is(http.StatusOK)
}
