package config_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
)

const plainGate = `gate = "north"
lot_file = "lot.toml"
data_dir = "gate-data"
listen = "127.0.0.1:8080"
[cloud]
broker = "tcp://127.0.0.1:1883"
[io.board]
driver = "modbus"
port = "/dev/ttyUSB2"
[[lane]]
id = "in"
direction = "entry"
camera = { driver = "serial", port = "/dev/ttyUSB0" }
open = { io = "board", line = 0, pulse = "500ms" }
[[lane]]
id = "out"
direction = "exit"
camera = { driver = "serial", port = "/dev/ttyUSB1" }
open = { io = "board", line = 1 }
arming_loop = { io = "board", line = 0 }
safety_loop = { io = "board", line = 1 }
`

// mistake is an edit to a good file, and the start of the one fault that it should cause.
type mistake struct{ from, to, fault string }

func expectEachMistake[T any](t *testing.T, parse func(string, []byte) (*T, error), good string, mistakes []mistake) {
	t.Helper()
	for _, m := range mistakes {
		_, err := parse("f", []byte(strings.Replace(good, m.from, m.to, 1)))
		if faults, _ := errors.AsType[config.Faults](err); len(faults) != 1 || !strings.HasPrefix(faults[0].Error(), m.fault) {
			t.Errorf("with %.60q for %q:\n got %v\nwant %s", m.to, m.from, err, m.fault)
		}
	}
}

func TestAGateFileHasDefaultsAndPathsRelativeToItself(t *testing.T) {
	gate, err := config.ParseGate("/etc/boomgate/gate.toml", []byte(plainGate))
	if err != nil {
		t.Fatal(err)
	}
	exit := gate.Lanes[1]
	got := fmt.Sprintln(gate.LotFile, gate.DataDir, gate.Cloud.Sync, exit.Camera.Port, exit.Open.Pulse, exit.RepeatWindow, gate.Lanes[0].ArmingLoop == nil)
	if want := fmt.Sprintln("/etc/boomgate/lot.toml", "/etc/boomgate/gate-data", true, "/dev/ttyUSB1", 500*time.Millisecond, 30*time.Second, true); got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestGateFileFaults(t *testing.T) {
	expectEachMistake(t, config.ParseGate, plainGate, []mistake{
		{`gate = "north"`, "", "f: gate: is required"},
		{"north", "north/+", `f:1: gate: "north/+" is not an id`},
		{"north", strings.Repeat("n", 65), "f:1: gate:"},
		{"lot_file", "lotfile", `f:2: lotfile: unknown key; the nearest known key is "lot_file"`},
		{"gate-data", "", "f:3: data_dir: needs a path"},
		{"127.0.0.1:8080", "8080", `f:4: listen: "8080" is not a host and a port`},
		{`"127.0.0.1:8080"`, "8080", "f:4: listen: must be text in quotes"},
		{"tcp://", "http://", "f:6: cloud.broker: must look like"},
		{":1883", "", "f:6: cloud.broker: must look like"},
		{"tcp://", "tcp://me:secret@", "f:6: cloud.broker: must not hold credentials"},
		{"[cloud]", "[cloud]\nca_file = 'ca.pem'", `f:7: cloud.broker: must start with "tls://"`},
		{"[cloud]", "[cloud]\npassword_file = 'p'", "f:5: cloud.username: is required with password_file"},
		{"[cloud]", "[cloud]\nsync = 'no'", "f:6: cloud.sync: must be true or false"},
		{`"out"`, `"in"`, `f:16: lane[2].id: the lane id "in" is already used by lane[1].id`},
		{`"exit"`, `"out"`, `f:17: lane[2].direction: "out" is not one of "entry", "exit"`},
		{`direction = "exit"`, "", "f:15: lane[2].direction: is required"},
		{`"exit"`, "'exit'\nrepeat_window = '0s'", "f:18: lane[2].repeat_window: 0s is out of range"},
		{"ttyUSB1", "ttyUSB2", "f:18: lane[2].camera.port: the port /dev/ttyUSB2 is already used"},
		{"line = 1 }", "line = 0 }", "f:19: lane[2].open.line: output 0 of board is already used"},
		{`"board", line = 1`, `"bord", line = 1`, "f:19: lane[2].open.io: there is no [io.bord] table"},
		{`"500ms"`, "500", `f:14: lane[1].open.pulse: "500" is not a duration`},
		{`{ io = "board", line = 1 }`, "1", "f:19: lane[2].open: must be a table"},
	})
	alone := strings.Replace(plainGate, "[cloud]\nbroker", "#", 1)
	expectEachMistake(t, config.ParseGate, alone, []mistake{{`lot_file = "lot.toml"`, "", "f: lot_file: is required, since there is no [cloud]"}})
}
