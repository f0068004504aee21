package console

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/cloud/internal/access"
	"github.com/boomgate/boomgate/config"
)

// watchLanes returns the updates of a lanes page whose API has these answers, and how often each route has been asked.
func watchLanes(t *testing.T, alarms, lanes string) (update func() string, asked map[string]int) {
	t.Helper()
	answers, asked := map[string]string{
		"/session": `{"name":"mei","role":"viewer","all_lots":true}`, "/lots": `{"lots":[{"lot":"central","time_zone":"Asia/Shanghai"}]}`,
		"/alarms": `{"alarms":[` + alarms + `]}`, "/lots/central/lanes": `{"gates":[{"gate":"north","lanes":[` + lanes + `]}]}`, "/lots/central/commands": `{}`,
	}, map[string]int{}
	api := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		route := strings.TrimPrefix(r.URL.Path, apiRoot)
		asked[route]++
		_, _ = io.WriteString(w, answers[route])
	})
	r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/console/lots/central", http.NoBody)
	r.SetPathValue("lot", "central")
	v := &visit{console: Console{API: api}, page: show("/lots/{lot}", "lanes", access.Viewer, lanesView), r: r, language: config.English}
	next := v.updates(v.bind(mustParse("lanes")))
	return func() string {
		html, err := next()
		if err != nil {
			t.Fatal(err)
		}
		return html
	}, asked
}

func TestABusyLanesUpdatesReadNoMoreThanTheyMust(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		update, asked := watchLanes(t, "", "")
		for range 20 {
			update()
			time.Sleep(100 * time.Millisecond)
		}
		want := map[string]int{"/session": 20, "/lots": 2, "/alarms": 20, "/lots/central/lanes": 20, "/lots/central/commands": 20}
		if diff := cmp.Diff(want, asked); diff != "" {
			t.Errorf("requests (-want +got):\n%s", diff)
		}
	})
}

func TestASilentGatesHelpCallStopsRinging(t *testing.T) {
	update, _ := watchLanes(t, `{"gate":"north","code":"help","subject":"out"},{"gate":"north","code":"gate_silent"},{"gate":"south","code":"help","subject":"in"}`, "")
	if html := update(); strings.Contains(html, `data-call-from="north/out"`) || !strings.Contains(html, `data-call-from="south/in"`) {
		t.Errorf("only the call from south should ring:\n%s", html)
	}
}

func TestAHeldLaneSaysUntilWhen(t *testing.T) {
	update, _ := watchLanes(t, "", `{"id":"in"},{"id":"out","held_until":"2026-03-01T14:00:00Z"}`)
	if html := update(); strings.Count(html, "Held open") != 1 || !strings.Contains(html, "Held open until 2026-03-01 22:00:00") {
		t.Errorf("one lane should be held:\n%s", html)
	}
}

func TestAStreamSaysThatItsSessionEndedInTheMidstOfAnUpdate(t *testing.T) {
	inForce := map[string]string{"/session": `{"name":"mei","role":"viewer","all_lots":true}`, "/lots": `{"lots":[]}`}
	api := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, known := inForce[strings.TrimPrefix(r.URL.Path, apiRoot)]
		if !known {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, answer)
	})
	r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/console/alerts", http.NoBody)
	v := &visit{console: Console{API: api}, page: show("/alerts", "alerts", access.Viewer, alertsView), r: r, language: config.English}
	next := v.updates(v.bind(mustParse("alerts")))
	if html, err := next(); html != reloadNow || err != nil {
		t.Errorf("the update is %q, with %v", html, err)
	}
	if html, err := next(); err == nil {
		t.Errorf("the stream goes on with %q", html)
	}
}
