package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// fields is a JSON object as it was sent, so that names and nulls can be checked.
type fields map[string]json.RawMessage

func (f fields) want(t *testing.T, want map[string]string) {
	t.Helper()
	for name, value := range want {
		must(t, same(name, string(f[name]), value))
	}
}

// The files in testdata/plain are promised to work as they stand. Only their ports are changed here.
func TestPlainFilesWorkAsTheyStand(t *testing.T) {
	t.Parallel()
	dir, broker := t.TempDir(), startLoneBroker(t)
	path := func(name string) string { return filepath.Join(dir, name) }
	must(t, os.CopyFS(dir, os.DirFS("testdata/plain")))
	editFile(t, path("cloud.toml"), "127.0.0.1:8090", rig.AnyPort)
	editFile(t, path("cloud.toml"), "tcp://127.0.0.1:1883", broker)
	editFile(t, path("gate.toml"), "127.0.0.1:8080", rig.AnyPort)
	editFile(t, path("gate.toml"), "tcp://127.0.0.1:1883", broker)
	editFile(t, path("gate.toml"), "/dev/ttyUSB0", path("camera"))
	editFile(t, path("gate.toml"), "/dev/ttyUSB2", path("board"))
	camera, err := hardware.NewCamera(path("camera"))
	must(t, err)
	defer camera.Close()
	board, err := hardware.NewBoard(path("board"))
	must(t, err)
	defer board.Close()

	cloud, err := rig.StartCloud(t.Context(), program("boomgate-cloud"), path("cloud.toml"))
	must(t, err)
	supervise(t, "the cloud", cloud.Process)
	call(t, cloud.Client, http.MethodPut, "/api/v1/lots/central/config", readFile(t, path("lot.toml"))).want(http.StatusOK)
	call(t, cloud.Client, http.MethodPut, "/api/v1/lots/central/gates/north", "").want(http.StatusOK)
	agent, err := rig.StartGate(t.Context(), program("boomgate"), path("gate.toml"))
	must(t, err)
	supervise(t, "the gate", agent.Process)

	must(t, camera.Send("ab-123"))
	eventually(t, func() error { return same("pulses", board.Pulses(0), 1) })
	eventually(t, func() error { return agent.Synced(t.Context()) })
	decode[fields](t, get(t, agent.Client, "/api/v1/status")).want(t, map[string]string{
		"gate": `"north"`, "online": "true", "unsent": "0", "inside": "1", "config_version": "1", "alarms": "[]",
	})

	stayIn := func(c rig.Client, route string) fields {
		stays := decode[map[string]json.RawMessage](t, get(t, c, route+"?plate=AB123"))["stays"]
		list := decode[[]fields](t, string(stays))
		must(t, same("stays at "+route, len(list), 1))
		return list[0]
	}
	atGate := stayIn(agent.Client, "/api/v1/stays")
	atGate.want(t, map[string]string{"plate": `"AB123"`, "exited_at": "null", "due": "500", "paid": "0", "leave_by": "null"})
	must(t, same("the cloud's stay", stayIn(cloud.Client, "/api/v1/lots/central/stays"), atGate))

	order := decode[fields](t, call(t, cloud.Client, http.MethodPost, "/api/v1/orders", fmt.Sprintf(`{"stay":%s}`, atGate["id"])).want(http.StatusOK).body)
	order.want(t, map[string]string{"stay": string(atGate["id"]), "amount": "500", "currency": `"CNY"`})
	_, err = cloud.Notify(t.Context(), fmt.Appendf(nil, `{"id":"n1","order":%s,"amount":500,"currency":"CNY","paid_at":%s}`, order["id"], atGate["entered_at"]))
	must(t, err)
	eventually(t, func() error { return same("paid", string(stayIn(agent.Client, "/api/v1/stays")["paid"]), "500") })

	for _, made := range []string{"gate-data", "cloud-data", "admin.token", "notices.secret"} {
		info, err := os.Stat(path(made))
		must(t, err)
		must(t, same("others' access to "+made, info.Mode().Perm()&0o077, 0))
	}
}
