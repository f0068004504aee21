package agent_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const patience = 30 * time.Second

// gate is a running agent with an integrator's drivers.
type gate struct {
	t       *testing.T
	url     string
	in, out drivers.CameraEvents
	pulses  chan int
	stop    func()
}

func parseGate(dir, text string) *config.Gate {
	return gatetest.Must(config.ParseGate(filepath.Join(dir, "gate.toml"), []byte(text)))
}

func start(t *testing.T, dir string, changes ...func(*agent.Options)) *gate {
	gatetest.Check(t, os.WriteFile(filepath.Join(dir, "lot.toml"), gatetest.Standard.Text, 0o600))
	g := &gate{t: t, pulses: make(chan int, 100)}
	in, out, ready, ended := make(gatetest.Camera, 1), make(gatetest.Camera, 1), make(chan net.Addr, 1), make(chan error, 1)
	board := gatetest.Board{Events: make(chan drivers.BoardEvents, 1), OnPulse: func(_ context.Context, line int) error {
		g.pulses <- line
		return nil
	}}
	ctx, stop := context.WithCancel(t.Context())
	options := agent.Options{
		Gate: parseGate(dir, gatetest.GateFile), Logger: slog.New(slog.DiscardHandler), Ready: func(a net.Addr) { ready <- a },
		Cameras: map[string]drivers.Camera{"in": in, "out": out}, Boards: map[string]drivers.Board{"board": board},
	}
	for _, change := range changes {
		change(&options)
	}
	go func() { ended <- agent.Run(ctx, options) }()
	select {
	case address := <-ready:
		g.url, g.in, g.out = "http://"+address.String(), <-in, <-out
	case err := <-ended:
		t.Fatal(err)
	}
	g.stop = sync.OnceFunc(func() {
		stop()
		if err := <-ended; err != nil || len(g.pulses) > 0 {
			t.Errorf("the gate ended with %v, and %d pulses too many", err, len(g.pulses))
		}
	})
	t.Cleanup(g.stop)
	return g
}

func (g *gate) expectPulse(line int) {
	g.t.Helper()
	select {
	case got := <-g.pulses:
		if got != line {
			g.t.Fatalf("output %d was pulsed, want %d", got, line)
		}
	case <-time.After(patience):
		g.t.Fatal("no pulse")
	}
}

// ask makes a request such as "GET /", and checks the status and a part of the answer.
func (g *gate) ask(route, body string, status int, part string) []byte {
	g.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	response, err := http.DefaultClient.Do(gatetest.Must(http.NewRequest(method, g.url+path, strings.NewReader(body))))
	gatetest.Check(g.t, err)
	defer response.Body.Close()
	answer := gatetest.Must(io.ReadAll(response.Body))
	if response.StatusCode != status || !strings.Contains(string(answer), part) {
		g.t.Errorf("%s gave %d, want %d with %q:\n%s", route, response.StatusCode, status, part, answer)
	}
	return answer
}

func TestACarEntersPaysCashAndLeavesAcrossARestart(t *testing.T) {
	dir := t.TempDir()
	g := start(t, dir)
	g.in.Read(drivers.Read{Text: "京a·12345", Confidence: 1})
	g.expectPulse(0)
	g.stop()

	g = start(t, dir)
	g.ask("GET /api/v1/status", "", 200, `"config_version":1,"config_error":"","unsent":0,"inside":1,"occupied":1,"free":null,"passes":0,"alarms":[]`)
	g.ask("GET /metrics", "", 200, "boomgate_cars_inside 1")
	g.ask("GET /?plate=123", "", 200, `data-amount="500"`)
	var list stay.List
	gatetest.Check(t, json.Unmarshal(g.ask("GET /api/v1/stays?plate=京A-12345", "", 200, `"due":500`), &list))
	cash := "POST /api/v1/stays/" + list.Stays[0].ID.String() + "/cash"
	g.out.Read(drivers.Read{Text: "京A12345", Confidence: 1})
	g.ask(cash, `{"amount":400}`, 409, "the fee is now 5.00 CNY")
	g.ask(cash, `{"amount":500}`, 200, `"paid":500`)
	g.expectPulse(1)
	g.ask(cash, `{"amount":500}`, 409, "owes nothing")
	g.ask("GET /", "", 200, "Left, paid")
}

func TestStaffOpenWithAReasonThatStaysText(t *testing.T) {
	g := start(t, t.TempDir())
	const open = `{"reason":" <b>fire\n engine</b> ","turn":0}`
	g.ask("POST /api/v1/lanes/in/open", open, 204, "")
	g.expectPulse(0)
	g.ask("POST /api/v1/lanes/in/open", open, 409, "look again")
	g.ask("GET /api/v1/lanes", "", 200, `"verdict":"by_staff","due":0,"arm":"lifted"`)
	g.ask("GET /", "", 200, "Opened by staff: &lt;b&gt;fire engine&lt;/b&gt;")
}

func TestBadRequestsMoveNoArm(t *testing.T) {
	g := start(t, t.TempDir())
	const open = "POST /api/v1/lanes/in/open"
	g.ask(open, `{"reason":"  "}`, 422, "give a reason")
	g.ask(open, `{"reason":"`+strings.Repeat("x", 201)+`"}`, 422, "up to 200 characters")
	g.ask(open, `{"why":"x"}`, 400, "why")
	g.ask("GET /api/v1/lanes/in/open", "", 405, "no such route")
	g.ask("POST /api/v1/lanes/side/open", `{"reason":"x"}`, 404, "no such lane")
	g.ask("POST /api/v1/stays/7/cash", `{"amount":1}`, 404, "no such stay")
	g.ask("POST /api/v1/stays/01900000-0000-7000-8000-000000000001/cash", `{"amount":0}`, 404, "no such stay")
	g.ask("GET /api/v1/stays?limit=0", "", 422, "limit: use 1 to 1000")
	g.ask("GET /api/v1/stays?plate=--", "", 422, "plate:")
	g.ask("GET /?plate=--", "", 200, "Cannot search")
	g.ask("GET /healthz", "", 200, "ok")
}

func TestCheckNamesEveryFaultAndCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	err := agent.Check(agent.Options{Gate: parseGate(dir, gatetest.GateFile+"[cloud]\nbroker = 'tls://127.0.0.1:1'\nca_file = 'ca.pem'")})
	for _, want := range []string{`lane in: this program has no "external" camera driver`, "lot_file: open", "cloud.ca_file: open"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if made := gatetest.Must(os.ReadDir(dir)); len(made) > 0 {
		t.Errorf("it made %v", made)
	}
}
