package test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

type openAPI struct {
	OpenAPI string
	Paths   map[string]map[string]struct{ Security []map[string][]string }
}

func TestOpenAPIListsTheRoutesAndEachIsGuarded(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	stranger := rig.Client{URL: s.URL}
	document := decode[openAPI](t, get(t, stranger, "/openapi.json"))
	must(t, contains("openapi", document.OpenAPI, "3."))
	for route, needsToken := range map[string]bool{
		"put /api/v1/lots/{lot}/config": true, "put /api/v1/lots/{lot}/gates/{gate}": true,
		"get /api/v1/lots/{lot}/stays": true, "post /api/v1/orders": true, "post /api/v1/notices": false,
	} {
		method, path, _ := strings.Cut(route, " ")
		if operation, listed := document.Paths[path][method]; !listed || (len(operation.Security) > 0) != needsToken {
			t.Errorf("%s: listed is %v, with security %v", route, listed, operation.Security)
		}
	}

	parameter := regexp.MustCompile(`\{\w+\}`)
	for path, operations := range document.Paths {
		for method, operation := range operations {
			if len(operation.Security) == 0 {
				continue
			}
			for _, token := range []string{"", "wrong", s.Token + "x", string(s.NoticeSecret)} {
				refusal := call(t, rig.Client{URL: s.URL, Token: token}, strings.ToUpper(method), parameter.ReplaceAllString(path, "central"), "")
				refusal.wantProblem(http.StatusUnauthorized, "admin token")
				must(t, same("WWW-Authenticate", refusal.header.Get("WWW-Authenticate"), "Bearer"))
			}
		}
	}
}

func TestCloudKeepsItsSecretsThroughARestartAndOutOfItsLog(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	first := s.CloudProcess
	must(t, s.Stop())
	s.start()
	get(t, rig.Client{URL: s.URL, Token: first.Token}, "/api/v1/lots")
	must(t, same("the secret for notices", s.NoticeSecret, first.NoticeSecret))
	if log := first.Log(); strings.Contains(log, s.Token) || strings.Contains(log, string(s.NoticeSecret)) {
		t.Error("the log holds a secret")
	}
}

type badRequest struct {
	method, path, body string
	status             int
	mention            string
}

const noStay = "00000000-0000-7000-8000-000000000000"

func TestCloudErrorsAreProblemsThatNameTheirCause(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Version: 2})
	lot := func(l rig.Lot) string { return string(l.Text()) }
	for _, r := range []badRequest{
		{"GET", "/api/v1/nothing", "", 404, "route"},
		{"DELETE", "/api/v1/orders", "", 405, "route"},
		{"GET", "/api/v1/lots/elsewhere/stays", "", 404, "elsewhere"},
		{"PUT", "/api/v1/lots/elsewhere/gates/north", "", 404, "elsewhere"},
		{"PUT", "/api/v1/lots/central/gates/No.Good", "", 422, "a-z"},
		{"PUT", "/api/v1/lots/central/config", lot(rig.Lot{Version: 3, Price: "five"}), 422, "price"},
		{"PUT", "/api/v1/lots/central/config", lot(rig.Lot{Version: 3, ID: "airport"}), 422, "airport"},
		{"PUT", "/api/v1/lots/central/config", lot(rig.Lot{Version: 1}), 409, "version"},
		{"POST", "/api/v1/orders", `{"stay":`, 400, "JSON"},
		{"POST", "/api/v1/orders", `{"stay":"` + noStay + `"}`, 404, noStay},
	} {
		call(t, s.Client, r.method, r.path, r.body).wantProblem(r.status, r.mention)
	}
	must(t, same("the lot file in force", get(t, s.Client, "/api/v1/lots/central/config"), lot(s.lot)))
}

func TestGateErrorsAreProblemsThatNameTheirCause(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	const open = "/api/v1/lanes/out/open"
	for _, r := range []badRequest{
		{"GET", "/api/v1/nothing", "", 404, "route"},
		{"GET", open, "", 405, "route"},
		{"GET", "/api/v1/stays?limit=0", "", 422, "limit"},
		{"POST", "/api/v1/lanes/side/open", `{"reason":"test"}`, 404, "lane"},
		{"POST", open, `{"reason":`, 400, "JSON"},
		{"POST", open, `{"reason":"` + strings.Repeat("x", 201) + `"}`, 422, "200"},
		{"POST", open, `{"reason":"` + strings.Repeat("x", 20_000) + `"}`, 413, "limit"},
		{"POST", "/api/v1/stays/" + noStay + "/cash", `{"amount":500}`, 404, "stay"},
	} {
		call(t, g.Client, r.method, r.path, r.body).wantProblem(r.status, r.mention)
	}

	crossSite := newRequest(t, g.Client, http.MethodPost, open, `{"reason":"test"}`)
	crossSite.Header.Set("Origin", "https://other.example")
	send(t, crossSite).wantProblem(http.StatusForbidden, "another site")
	otherName := newRequest(t, g.Client, http.MethodPost, open, `{"reason":"test"}`)
	otherName.Host = "other.example"
	send(t, otherName).wantProblem(http.StatusForbidden, "localhost")
	g.wantPulses(0, 0)
}

func TestBothProgramsServeHealthAndMetrics(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	g.enter("SECRET123")
	s.pay("SECRET123")

	for url, lines := range map[string][]string{
		g.URL: {"boomgate_online 1\n", "boomgate_unsent_facts 0\n", "boomgate_cars_inside 1\n", `boomgate_pulses_total{arm="lifted",lane="in",verdict="admitted"} 1`},
		s.URL: {"boomgate_gates_online 1\n", "boomgate_notices_total{", "boomgate_notice_to_flag_seconds_count 1\n"},
	} {
		monitor := rig.Client{URL: url}
		get(t, monitor, "/healthz")
		lines = append(lines, "go_goroutines ", "process_resident_memory_bytes ")
		eventually(t, func() error { return contains("/metrics", get(t, monitor, "/metrics"), lines...) })
		if strings.Contains(get(t, monitor, "/metrics"), "SECRET123") {
			t.Errorf("%s/metrics, which needs no sign-in, shows a plate", url)
		}
	}
}
