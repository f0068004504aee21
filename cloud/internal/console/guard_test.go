package console_test

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/cloud/internal/console"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

// addressOf is a page of the lot "central". Whatever else its path names need not exist.
func addressOf(route console.Route) string {
	path := strings.NewReplacer("{$}", "", "{lot}", "central", "{version}", "1").Replace(route.Path)
	return regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, uuid.Max.String()) + "?lot=central"
}

func TestEveryPageKeepsToRolesAndLots(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.must(o.SetUp(t.Context(), rig.Lot{Keys: `name = "Secret Garage"`}, "secret-gate"))
	o.must(o.SetUp(t.Context(), rig.Lot{ID: "harbour"}))
	o.report(wire.GateStatus{Gate: "secret-gate", Lot: "central", Alarms: []wire.Alarm{{Code: "help", Subject: "out", Severity: "critical", Text: "A secret call"}}})
	o.root().sees("/console/alerts", "Secret Garage", "secret-gate", "A secret call")
	stranger, neighbour := o.stranger(), o.signedIn("neighbour", "admin", "harbour")
	staff := map[access.Role]reader{}
	for _, role := range access.Roles {
		staff[role] = o.holding(string(role), "central")
	}
	file := string(rig.Lot{Version: 2}.Text())

	for _, route := range console.Routes() {
		if route.Name == "sign_in" {
			continue
		}
		address := addressOf(route)
		want := func(who string, r reader, statuses ...int) fetched {
			got := r.fetch(route.Method, address, file)
			if !slices.Contains(statuses, got.status) {
				t.Errorf("%s answers %s with %d, want %v: %s", address, who, got.status, statuses, got.text)
			}
			if !strings.Contains(got.header.Get("Content-Security-Policy"), "default-src 'none'") || got.header.Get("Cache-Control") != "no-store" {
				t.Errorf("%s has the headers %v", address, got.header)
			}
			return got
		}
		wantNoStream := func(who string, r reader, status int) {
			response := r.begin(route.Method, address, file, "text/event-stream")
			if response.Body.Close(); response.StatusCode != status {
				t.Errorf("the stream of %s answers %s with %d, want %d", address, who, response.StatusCode, status)
			}
		}

		if route.Method != http.MethodGet {
			want("a stranger", stranger, http.StatusUnauthorized)
		} else if to := want("a stranger", stranger, http.StatusSeeOther).header.Get("Location"); to != "/console/sign-in?next="+url.QueryEscape(address) {
			t.Errorf("%s sends a stranger to %s", address, to)
		}
		wantNoStream("a stranger", stranger, http.StatusUnauthorized)

		allowed := []int{http.StatusOK, http.StatusForbidden}
		if strings.Contains(route.Path, "{lot}") || route.EveryLot || route.Method != http.MethodGet {
			allowed = allowed[1:]
			wantNoStream("another lot's admin", neighbour, http.StatusForbidden)
		}
		if page := want("another lot's admin", neighbour, allowed...).text; regexp.MustCompile(`Secret Garage|secret-gate|secret call`).MatchString(page) {
			t.Errorf("%s tells another lot's admin of this one:\n%s", address, page)
		}

		for role, r := range staff {
			switch {
			case !role.Includes(route.Role) || route.EveryLot:
				want(string(role), r, http.StatusForbidden)
			case strings.Contains(address, uuid.Max.String()):
				want(string(role), r, http.StatusNotFound)
			case route.Method == http.MethodGet:
				want(string(role), r, http.StatusOK)
			}
		}
	}
}

func TestControlsShowOnlyToThoseWhoMayUseThem(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.must(o.SetUp(t.Context(), rig.Lot{Keys: "# only for managers"}, "north"))
	o.must(o.SetUp(t.Context(), rig.Lot{Version: 2, Keys: "# only for managers"}))
	viewer := o.holding("viewer", "central")
	o.report(wire.GateStatus{Gate: "north"})
	viewer.sees("/console/lots/central")
	o.report(wire.GateStatus{Gate: "north", ConfigVersion: 2}, wire.LiveLane{ID: "out", Direction: "exit", Help: true})
	viewer.sees("/console/lots/central", `id="lane-north-out"`)
	for _, role := range access.Roles {
		r := viewer
		if role != access.Viewer {
			r = o.holding(string(role), "central")
		}
		for _, control := range []struct {
			page, text string
			needs      access.Role
		}{
			{"", "/open", access.Operator}, {"", "/acknowledge", access.Operator},
			{"/config", "only for managers", access.Manager}, {"/config", "rollback", access.Manager},
			{"/gates", "/enrollment", access.Manager}, {"/gates", "/privacy", access.Manager},
			{"", "/console/audit", access.Manager}, {"", "/console/people", access.Admin},
		} {
			if shown := strings.Contains(r.sees("/console/lots/central"+control.page), control.text); shown != role.Includes(control.needs) {
				t.Errorf("to the role %s, %q on the page %q is shown: %v", role, control.text, control.page, shown)
			}
		}
	}
}

func TestAStreamEndsWithItsSession(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.must(o.SetUp(t.Context(), rig.Lot{}, "north"))
	mei := o.signedIn("mei", "viewer", "central")
	response := mei.begin(http.MethodGet, "/console/account", "", "text/event-stream")
	defer response.Body.Close()
	stream := bufio.NewReader(response.Body)
	call := func(lane string) {
		o.report(wire.GateStatus{Gate: "north", Alarms: []wire.Alarm{{Code: "help", Subject: lane, Severity: "critical"}}})
	}
	call("before")
	for line := ""; !strings.Contains(line, "lane before"); {
		var err error
		line, err = stream.ReadString('\n')
		o.must(err)
	}
	o.api(http.MethodDelete, "/accounts/mei", "")
	call("after")
	rest, err := io.ReadAll(stream)
	if err != nil || strings.Contains(string(rest), "after") || !strings.Contains(string(rest), "ended") {
		t.Errorf("once the account has gone, the stream gives %q and then %v", rest, err)
	}
}

func TestSigningInLeadsOnlyIntoTheConsole(t *testing.T) {
	t.Parallel()
	r := openOffice(t).stranger()
	for next, want := range map[string]string{
		"/console/lots/central?before=1": "/console/lots/central?before=1",
		"/console/?show=offline":         "/console/?show=offline",
		"":                               "/console/",
		"https://elsewhere.example/":     "/console/",
		"//elsewhere.example/console/x":  "/console/x",
		"/console/../api/v1/lots":        "/console/",
		"javascript:alert(1)":            "/console/",
	} {
		r.sees("/console/sign-in?next="+url.QueryEscape(next), `data-then="`+want+`"`)
	}
	r.sees("/console/sign-in?lang=zh", "登录")
	r.sees("/console/sign-in", `<html lang="zh">`)
	if to := r.fetch(http.MethodGet, "/", "").header.Get("Location"); to != "/console/" {
		t.Errorf("/ leads to %q", to)
	}
}

func TestWhatPeopleAndGatesWriteStaysText(t *testing.T) {
	t.Parallel()
	const markup = `"'><b x={{.}}>`
	shown := func(label string) string { return html.EscapeString(label + markup) }
	o := openOffice(t)
	r := o.root()
	lot := rig.Lot{Keys: fmt.Sprintf("name = %q\n# </textarea></pre>%s", "name"+markup, markup)}
	o.must(o.SetUp(t.Context(), lot, "north", "south"))
	o.api(http.MethodPost, "/lots/central/gates/south/lanes/out/open", fmt.Sprintf(`{"id":%q,"reason":%q}`, uuid.New(), "reason"+markup))
	o.report(wire.GateStatus{Gate: "north"})
	r.sees("/console/lots/central")
	o.report(wire.GateStatus{Gate: "north", Version: "program" + markup, ConfigError: "error" + markup, Alarms: []wire.Alarm{
		{Code: "help", Subject: "subject" + markup, Severity: "critical", Text: "text" + markup}, {Code: "code" + markup, Severity: markup},
	}}, wire.LiveLane{
		ID: "lane" + markup, Direction: markup, ArmPosition: markup, ArmingLoop: markup, Help: true,
		Car: &wire.LiveCar{Plate: "plate" + markup, Verdict: markup, Arm: markup, Waiting: true, Due: 1, Currency: markup, HasPicture: true},
	})
	r.sees("/console/lots/central", shown("name"), shown("reason"), shown("subject"), shown("lane"), shown("plate"))
	r.sees("/console/", shown("program"), shown("code"), shown("text"))
	r.sees("/console/lots/central/config", shown("error"), shown("</textarea></pre>"))

	lot.Version, lot.Price = 2, "6.00"
	lot.Keys += "more"
	for _, route := range console.Routes() {
		for _, file := range []string{string(lot.Text()), fmt.Sprintf("%q = 1", markup)} {
			for _, language := range []string{"en", "zh"} {
				got := r.fetch(route.Method, addressOf(route)+"&"+url.Values{"q": {markup}, "next": {markup}, "lang": {language}}.Encode(), file)
				if got.status == http.StatusInternalServerError || strings.HasPrefix(got.header.Get("Content-Type"), "text/html") && strings.Contains(got.text, "<b x") {
					t.Errorf("%s answers %d, with markup or a failure:\n%s", route.Path, got.status, got.text)
				}
			}
		}
		if page := r.fetch(route.Method, addressOf(route), "").text; route.Method == http.MethodGet && strings.Contains(page, "<b x") {
			t.Errorf("%s has markup:\n%s", route.Path, page)
		}
	}
}
