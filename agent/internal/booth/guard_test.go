package booth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/pin"
)

// everyRoute reads the routes from the package's source, so that a new one cannot be left out.
func everyRoute(t *testing.T) (routes []string) {
	pattern, blank := regexp.MustCompile(`"((?:GET|POST|PUT|PATCH|DELETE) /[^"]*)"`), regexp.MustCompile(`{\w+}`)
	for _, name := range gatetest.Must(filepath.Glob("*.go")) {
		for _, found := range pattern.FindAllStringSubmatch(string(gatetest.Must(os.ReadFile(name))), -1) {
			if !strings.HasSuffix(name, "_test.go") {
				routes = append(routes, blank.ReplaceAllString(strings.TrimSuffix(found[1], "{$}"), "out"))
			}
		}
	}
	if len(routes) < 25 {
		t.Fatalf("only %d routes were found", len(routes))
	}
	return routes
}

func (d *desk) strangers() []*caller {
	return []*caller{
		d.tablet(), d.from("192.0.2.7:5000", "localhost:8080"), d.tablet("X-Forwarded-For", "127.0.0.1"),
		d.from("127.0.0.1:5000", "rebound.example:8080"), d.screen("X-Forwarded-For", "192.0.2.7"), d.screen("Forwarded", "for=192.0.2.7"),
		d.tablet("Cookie", "boomgate_booth_north_session=GUESS"), d.tablet("Authorization", "Bearer guess", staff.InstallerHeader, "root"),
	}
}

func TestEveryRouteRefusesAStranger(t *testing.T) {
	atDesk(t, "", deskStaff, func(t *testing.T, d *desk) {
		public := []string{"GET /healthz", "GET /assets/out", "GET /page/out", "GET /sign-in", "POST /api/v1/session", "DELETE /api/v1/session"}
		before, elsewhere := len(d.facts()), d.screen().as("Sam")
		elsewhere.header.Set("Sec-Fetch-Site", "cross-site")
		for _, route := range slices.DeleteFunc(everyRoute(t), func(r string) bool { return slices.Contains(public, r) }) {
			for _, stranger := range d.strangers() {
				stranger.want(http.StatusUnauthorized, route, `{"reason":"x"}`, "sign in")
			}
			if !strings.HasPrefix(route, "GET") {
				d.screen().want(http.StatusUnauthorized, route, `{"reason":"x"}`)
				elsewhere.want(http.StatusForbidden, route, `{"reason":"x"}`, "another site")
			}
		}
		if len(d.facts()) != before {
			t.Error("a stranger's request was recorded")
		}
		for _, route := range []string{"GET /", "GET /api/v1/status", "GET /api/v1/stays", "GET /display/out", "GET /metrics"} {
			d.screen().want(http.StatusOK, route, "")
			d.tablet().as("Ann Li").want(http.StatusOK, route, "")
		}
		d.tablet().want(http.StatusOK, "GET /healthz", "")
		d.screen().want(http.StatusOK, "GET /sign-in", "", "Ann Li")
		if form := d.tablet("Accept", "text/html").want(http.StatusUnauthorized, "GET /", "", `name="pin"`); strings.Contains(form.Body.String(), "Ann") {
			t.Error("a stranger is told who works here")
		}
	})
}

func TestWithNoStaffOnlyTheBoothsComputerIsServed(t *testing.T) {
	atDesk(t, "", "", func(t *testing.T, d *desk) {
		for _, route := range everyRoute(t) {
			status := map[bool]int{true: http.StatusOK, false: http.StatusForbidden}[route == "GET /healthz" || route == "GET /metrics"]
			for _, stranger := range d.strangers() {
				stranger.want(status, route, "{}")
			}
		}
		d.screen().want(http.StatusOK, "GET /", "", "No staff are set up")
		d.screen().want(http.StatusNoContent, "POST /api/v1/lanes/in/open", `{"reason":"x"}`)
		d.screen().try(http.StatusUnauthorized, "", "")
	})
}

func TestAProxyIsBelievedOnlyIfItIsNamed(t *testing.T) {
	atDesk(t, `booth = { trusted_proxies = ["127.0.0.1"], public_metrics = true }`, deskStaff, func(t *testing.T, d *desk) {
		d.tablet().want(http.StatusOK, "GET /metrics", "")
		for i := range 15 {
			d.screen("X-Forwarded-For", "192.0.2.7").try(http.StatusUnauthorized, fmt.Sprint(i), "0")
		}
		d.tablet("X-Forwarded-For", "192.0.2.8").try(http.StatusTooManyRequests, "Sam", deskPIN)
		d.screen("X-Forwarded-For", "127.0.0.1").want(http.StatusUnauthorized, "GET /", "")
		cookie := d.screen("X-Forwarded-For", "192.0.2.8", "X-Forwarded-Proto", "https").try(http.StatusOK, "Sam", deskPIN).Header().Get("Set-Cookie")
		if !strings.HasSuffix(cookie, "HttpOnly; Secure; SameSite=Strict") {
			t.Errorf("the cookie is %s", cookie)
		}
	})
}

func TestWrongPINsAreLimitedAndTheNetworkCannotLockTheBoothOut(t *testing.T) {
	atDesk(t, "", deskStaff, func(t *testing.T, d *desk) {
		other := func(i int) *caller { return d.from(fmt.Sprintf("192.0.2.%d:1", i), "booth") }
		for i, spelling := range []string{"Sam", "SAM", " sam ", "Ｓａｍ", "sAm"} {
			other(i).try(http.StatusUnauthorized, spelling, "000000")
		}
		if wait := other(9).try(http.StatusTooManyRequests, "Sam", deskPIN).Header().Get("Retry-After"); wait != "300" {
			t.Errorf("Retry-After is %q", wait)
		}
		other(9).try(http.StatusOK, "ann  li", "２４６８１０")
		// An unknown name is checked against another's hash, which must not let it in.
		for i := range 25 {
			other(10+i).try(http.StatusUnauthorized, fmt.Sprint("nobody", i), deskPIN)
		}
		other(99).try(http.StatusTooManyRequests, "Ann Li", deskPIN)

		for range 20 {
			d.screen().try(http.StatusOK, "Sam", deskPIN)
		}
		for range 5 {
			d.screen().try(http.StatusUnauthorized, "Sam", "000000")
		}
		d.screen().try(http.StatusTooManyRequests, "Sam", deskPIN)
		d.screen().try(http.StatusOK, "Ann Li", deskPIN)
		time.Sleep(time.Minute)
		d.screen().try(http.StatusOK, "Sam", deskPIN)
		other(9).try(http.StatusTooManyRequests, "Sam", deskPIN)
	})
}

func TestASessionEndsWithItsPersonAndTakesItsStreamWithIt(t *testing.T) {
	atDesk(t, "", deskStaff, func(t *testing.T, d *desk) {
		otherPIN := gatetest.Must(pin.Hash("135790"))
		for name, end := range map[string]func(*caller){
			"removed":    func(*caller) { d.push(strings.Replace(deskStaff, "Sam", "Sue", 1)) },
			"demoted":    func(*caller) { d.push(strings.Replace(deskStaff, "supervisor", "attendant", 1)) },
			"new PIN":    func(*caller) { d.push(strings.ReplaceAll(deskStaff, string(deskHash), otherPIN)) },
			"signed out": func(c *caller) { c.want(http.StatusNoContent, "DELETE /api/v1/session", "") },
		} {
			d.push(deskStaff)
			sam, ended := d.tablet("Accept", "text/event-stream").as("Sam"), make(chan bool, 1)
			go func() {
				d.handler.ServeHTTP(httptest.NewRecorder(), sam.request("GET /", ""))
				ended <- true
			}()
			d.push(deskStaff + "\ncapacity = 9")
			time.Sleep(time.Second)
			sam.want(http.StatusOK, "GET /api/v1/session", "", `{"name":"Sam","role":"supervisor"}`)
			streaming := len(ended) == 0
			end(sam)
			sam.want(http.StatusUnauthorized, "GET /api/v1/stays", "")
			time.Sleep(time.Second)
			if synctest.Wait(); !streaming || len(ended) == 0 {
				t.Errorf("%s: the stream ran before: %v, and after: %v", name, streaming, len(ended) == 0)
			}
		}
	})
}

func TestTheInstallersTokenOnlyTestsAndNamesItsAccount(t *testing.T) {
	atDesk(t, "", deskStaff, func(t *testing.T, d *desk) {
		cash := "POST " + d.park("A1") + "/cash"
		d.pullUp("A1")
		tool := d.screen("Authorization", "Bearer tools", staff.InstallerHeader, "root")
		tool.want(http.StatusOK, "GET /api/v1/status", "")
		tool.want(http.StatusNotFound, cash, `{"amount":1000}`)
		tool.want(http.StatusNoContent, "POST /api/v1/lanes/out/open", `{"reason":"new relay"}`)
		if last := d.facts()[0]; last.Body != (fact.Opened{Lane: "out", Reason: fact.ReasonTest}) || last.Personal.By != "installer:root" {
			t.Errorf("the record is %s", last.Record())
		}
	})
}
