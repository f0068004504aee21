package test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// alertPager is a webhook that notes each alarm's news once, as a receiver should.
type alertPager struct {
	s *site

	mu   sync.Mutex
	ids  map[string]bool
	news []string
}

type alertListed struct {
	Lot, Gate, Code, Subject string
	Raised                   bool
}

func (a alertListed) String() string {
	return strings.Join(strings.Fields(a.Lot+" "+a.Gate+" "+a.Code+" "+a.Subject), " ")
}

func newAlertPager(s *site) *alertPager {
	p := &alertPager{s: s, ids: map[string]bool{}}
	server := httptest.NewServer(p)
	s.t.Cleanup(server.Close)
	s.putWebhook("pager", server.URL, signing.NewSecret(), `,"events":["alarm"]`)
	return p
}

func (p *alertPager) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var event struct {
		ID   string
		Data struct {
			Lot, Gate string
			Alarm     alertListed
		}
	}
	if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &event) != nil {
		w.WriteHeader(http.StatusInternalServerError)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	a := event.Data.Alarm
	if a.Lot, a.Gate = event.Data.Lot, event.Data.Gate; !p.ids[event.ID] {
		p.ids[event.ID], p.news = true, append(p.news, fmt.Sprint(a, " ", a.Raised))
	}
}

// await waits until just these alarms stand and these have ended, each told once.
func (p *alertPager) await(standing, ended []string) {
	t := p.s.t
	t.Helper()
	var want []string
	for _, a := range ended {
		want = append(want, a+" true", a+" false")
	}
	for _, a := range standing {
		want = append(want, a+" true")
	}
	// Gate east is only a status, which on a slow machine has the time to count as silent.
	sorted := func(list []string) []string {
		return slices.DeleteFunc(slices.Sorted(slices.Values(list)), func(a string) bool { return strings.Contains(a, "east gate_silent") })
	}
	eventually(t, func() error {
		var listed []string
		for _, a := range decode[struct{ Alarms []alertListed }](t, get(t, p.s.Client, "/api/v1/alarms")).Alarms {
			listed = append(listed, a.String())
		}
		if err := same("alarms", sorted(listed), sorted(standing)); err != nil {
			return err
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		return same("the webhook's news", sorted(p.news), sorted(want))
	})
}

// alertQueries are those of the rules and the dashboard.
func alertQueries(t *testing.T) (rules string, dashboard []string) {
	board := decode[struct {
		Panels     []struct{ Targets []struct{ Expr string } }
		Templating struct{ List []struct{ Query string } }
	}](t, readFile(t, filepath.Join(moduleRoot, "monitoring/dashboard.json")))
	for _, panel := range board.Panels {
		for _, target := range panel.Targets {
			dashboard = append(dashboard, target.Expr)
		}
	}
	for _, variable := range board.Templating.List {
		if found := regexp.MustCompile(`^label_values\((.*), \w+\)$`).FindStringSubmatch(variable.Query); found != nil {
			dashboard = append(dashboard, found[1])
		}
	}
	return readFile(t, filepath.Join(moduleRoot, "monitoring/rules.yml")), dashboard
}

func alertMetricsExist(t *testing.T, exported string) {
	t.Helper()
	rules, dashboard := alertQueries(t)
	for source, text := range map[string]string{"the rules": rules, "the dashboard": strings.Join(dashboard, "\n")} {
		names := regexp.MustCompile(`boomgate_\w+`).FindAllString(text, -1)
		must(t, same("whether "+source+" name any metric", len(names) > 0, true))
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^` + name + `[{ ]`).MatchString(exported) {
				t.Errorf("%s is in %s, but is not exported", name, source)
			}
		}
	}
}

func TestEachAlarmReachesTheListTheMetricsAndAWebhookOnce(t *testing.T) {
	t.Parallel()
	const fullDisk = "low_disk_mb = 100_000_000\n"
	s := newSite(t)
	s.tables = "\n[alerts]\ngate_silent_after = '6s'\nlow_disk_mb = 0\n"
	s.start()
	s.putLot(rig.Lot{})
	pager := newAlertPager(s)

	// It has a lot file, so that it raises no alarm for the want of one.
	g := s.newGate(rig.Wiring{Gate: "north", Lot: &s.lot})
	g.wire("in", input("arm_up", upLine), input("arm_down", downLine), `arm_travel = "500ms"`)
	editFile(t, g.GateFile, `"camera-out"`, `"camera-out", silent_after = "1s"`)
	writeFile(t, g.GateFile, fullDisk+readFile(t, g.GateFile))
	g.Board.SetInput(downLine, true)
	g.start()
	g.awaitVersion(1)
	if status := g.status(); status.Version == "" || status.DiskFree <= 0 || status.DiskSize < status.DiskFree || status.Time.IsZero() {
		t.Errorf("the status is %+v", status)
	}
	g.drive("in", "AB123", "admitted")
	order := s.order("AB123")
	s.notify(order.Paid())
	second := order.Paid()
	second.ID = "second"
	s.notify(second)

	s.register("east")
	east := func(ahead time.Duration) {
		status := fmt.Sprintf(`{"online":true,"clock_trusted":true,"time":%q}`, time.Now().Add(ahead).Format(time.RFC3339))
		publish(t, s.brokerURL(), gateTopic("east", "status"), true, []byte(status))
	}
	east(time.Hour)
	atGate := []string{"central north arm in", "central north camera out", "central north disk"}
	const skew, exceptions, silent = "central east clock skew", "central exceptions central", "central north gate_silent"
	pager.await(append(atGate, skew, exceptions), nil)
	s.awaitMetric(`fleet_alarm{code="arm",gate="north",lot="central",severity="critical",subject="in"}`, 1)
	exported := get(t, s.Client, "/metrics")

	g.cable.SetCut(true)
	pager.await(append(atGate, skew, exceptions, silent), nil)
	must(t, s.Stop())
	// With an outside database and broker the cloud makes no data directory.
	must(t, os.MkdirAll(filepath.Join(s.dir, "cloud-data"), 0o700))
	s.tables = strings.Replace(s.tables, "low_disk_mb = 0\n", fullDisk, 1)
	s.start()
	pager.await(append(atGate, skew, exceptions, silent, "disk"), nil)
	alertMetricsExist(t, exported+get(t, s.Client, "/metrics"))

	// A status that the broker had kept for the cloud would say nothing of a clock.
	eventually(t, func() error { return contains("the cloud's log", s.Log(), "connected to the broker") })
	east(0)
	s.awaitAlarm("clock", false)
	call(t, s.Client, http.MethodDelete, "/api/v1/lots/central/gates/east", "").want(http.StatusNoContent)
	key := decode[struct{ Exceptions []struct{ Key string } }](t, get(t, s.Client, "/api/v1/exceptions")).Exceptions[0].Key
	call(t, s.Client, http.MethodPost, "/api/v1/exceptions/"+key+"/dismiss", `{"note":"given back by hand"}`).want(http.StatusOK)
	g.Kill()
	editFile(t, g.GateFile, fullDisk, "")
	editFile(t, g.GateFile, `, silent_after = "1s"`, "")
	g.cable.SetCut(false)
	g.start()
	pager.await([]string{"disk"}, append(atGate, skew, exceptions, silent))
}

func TestLateNoticesAreToldOnceThroughARestart(t *testing.T) {
	t.Parallel()
	m := startMall(t, "\n[alerts]\nnotices_late_after = '2s'\nlow_disk_mb = 0\n")
	pager, orders := newAlertPager(m.site), m.orderAll(1)
	m.on("/notices", answering(http.StatusServiceUnavailable, "down"))
	m.payAll(orders...)
	alarms := []string{"notices_late", "unreachable provider/acme"}
	pager.await(alarms, nil)

	// A run must see its own calls fail for 2 s before it knows that the provider is unreachable.
	m.Kill()
	m.resume()
	m.awaitMetric(`alarm{code="unreachable",severity="critical",subject="provider/acme"}`, 1)
	pager.await(alarms, nil)
	m.on("/notices", nil)
	pager.await(nil, alarms)
}
