package booth

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/uplink"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

const deskPIN = "246810"

var (
	deskHash  = gatetest.Must(bcrypt.GenerateFromPassword([]byte(deskPIN), bcrypt.MinCost))
	deskStaff = fmt.Sprintf(`staff = [{ name = "Ann Li", pin_hash = %[1]q }, { name = "Sam", role = "supervisor", pin_hash = %[1]q }]`, deskHash)
)

// desk is a whole booth on fake devices, at 08:00 in its lot.
type desk struct {
	*gatetest.Core
	t       *testing.T
	handler http.Handler
	lot     atomic.Pointer[policy.Policy]
	entry   drivers.CameraEvents
	exit    drivers.CameraEvents
	board   drivers.BoardEvents
}

func atDesk(t *testing.T, gateKeys, lotKeys string, test func(*testing.T, *desk)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		d := &desk{t: t, Core: gatetest.Start(t, t.TempDir())}
		d.push(lotKeys)
		d.Journal.Keep(gatetest.Tariff(time.Now()))
		in, out := make(gatetest.Camera), make(gatetest.Camera)
		board := gatetest.Board{
			Events: make(chan drivers.BoardEvents), OnPulse: func(context.Context, int) error { return nil }, OnHold: func(int, bool) error { return nil },
		}
		gatetest.Check(t, d.LotFile.Load(""))
		up := uplink.New(uplink.Options{Gate: "north", Journal: d.Journal, LotFile: d.LotFile, Alarms: d.Alarms, Log: d.Log, Landed: &d.Landed, Shown: &d.Shown})
		lanes := control.New(control.Options{
			Gate:    gatetest.Must(config.ParseGate("gate.toml", []byte(gateKeys+"\n"+gatetest.GateFile))),
			Cameras: map[string]drivers.Camera{"in": in, "out": out}, Boards: map[string]drivers.Board{"board": board},
			Journal: d.Journal, Clock: d.Clock, Policy: d.lot.Load, Cloud: up, Pictures: evidence.New(t.TempDir(), 1<<20, func(error) {}),
			Alarms: d.Alarms, Metrics: control.NewMetrics(), Log: d.Log, Landed: &d.Landed, Shown: &d.Shown,
		})
		ok := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
		d.handler = (&Booth{Control: lanes, Uplink: up, Health: ok, Metrics: ok, InstallerToken: "tools"}).Handler()
		var running sync.WaitGroup
		t.Cleanup(running.Wait)
		running.Go(func() { lanes.Run(t.Context()) })
		d.entry, d.exit, d.board = <-in, <-out, <-board.Events
		test(t, d)
	})
}

func (d *desk) push(lotKeys string) {
	d.lot.Store(gatetest.Must(policy.Parse("lot.toml", []byte(gatetest.LotFile(1, "5.00", lotKeys)))))
	d.Shown.Ring()
}

// park gives the route of a car that owes 10.00.
func (d *desk) park(p plate.Plate) string {
	visit := gatetest.NewVisit(p)
	d.Journal.Keep(visit.Entered(time.Now().Add(-90 * time.Minute)))
	return "/api/v1/stays/" + visit.ID.String()
}

func (d *desk) pullUp(text string) {
	d.exit.Read(drivers.Read{Text: text, Confidence: 1})
	synctest.Wait()
}

func (d *desk) facts() []fact.Fact {
	synctest.Wait()
	return gatetest.Must(d.Store.Tail(1000))
}

// caller is a browser somewhere.
type caller struct {
	*desk
	from, host string
	header     http.Header
}

func (d *desk) from(address, host string, header ...string) *caller {
	c := &caller{desk: d, from: address, host: host, header: http.Header{}}
	for i := 0; i < len(header); i += 2 {
		c.header.Set(header[i], header[i+1])
	}
	return c
}

func (d *desk) screen(header ...string) *caller {
	return d.from("127.0.0.1:5000", "127.0.0.1:8080", header...)
}

func (d *desk) tablet(header ...string) *caller {
	return d.from("192.0.2.7:5000", "booth.example:8080", header...)
}

func (c *caller) request(route, body string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	r := httptest.NewRequestWithContext(c.t.Context(), method, path, strings.NewReader(body))
	r.RemoteAddr, r.Host, r.Header = c.from, c.host, c.header.Clone()
	return r
}

// want makes a request, and checks the status and the mentions of its answer.
func (c *caller) want(status int, route, body string, mentions ...string) *httptest.ResponseRecorder {
	c.t.Helper()
	answer := httptest.NewRecorder()
	c.handler.ServeHTTP(answer, c.request(route, body))
	if answer.Code != status {
		c.t.Fatalf("%s %s from %s: %d, want %d: %.300s", route, body, c.from, answer.Code, status, answer.Body)
	}
	for _, text := range mentions {
		if !strings.Contains(answer.Body.String(), text) {
			c.t.Fatalf("%s %s lacks %q: %s", route, body, text, answer.Body)
		}
	}
	return answer
}

func (c *caller) try(status int, name, pin string) *httptest.ResponseRecorder {
	c.t.Helper()
	return c.want(status, "POST /api/v1/session", string(gatetest.Must(json.Marshal(signInBody{name, pin}))))
}

func (c *caller) as(name string) *caller {
	c.t.Helper()
	cookie, _, _ := strings.Cut(c.try(http.StatusOK, name, deskPIN).Header().Get("Set-Cookie"), ";")
	c.header.Set("Cookie", cookie)
	return c
}
