package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/config"
)

// expectWiringFault checks that a gate file has the one fault, or none if want is empty.
func expectWiringFault(t *testing.T, file, want string) {
	t.Helper()
	_, err := config.ParseGate("gate.toml", []byte(file))
	if err == nil && want == "" {
		return
	}
	if err == nil || want == "" || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v\nwant %q from\n%s", err, want, file)
	}
}

func TestBoardKeys(t *testing.T) {
	const (
		modbus   = "driver = 'modbus'\nport = '/dev/ttyUSB2'\n"
		gpio     = "driver = 'gpio'\nchip = 'pinctrl-rp1'\n"
		external = "driver = 'external'\n"
		relay    = "line = 0"
		pin      = "line = 17, active = 'low'"
		loop     = "line = 0"
	)
	for _, test := range []struct{ board, open, loop, want string }{
		{modbus, relay, loop, ""},
		{modbus, "line = 63, pulse = '10s'", "line = 63, active = 'low', debounce = '0s'", ""},
		{gpio, pin + ", pulse = '250ms'", "line = 300", ""},
		{external + "port = 'x'\nchip = 'y'", relay, loop, ""},

		{modbus, "line = 255", loop, "open.line: 255 is out of range: use 0 to 63"},
		{modbus, relay, "line = 64", "arming_loop.line: 64 is out of range"},
		{gpio, "line = -1, active = 'low'", loop, "open.line: -1 is out of range"},
		{external, relay, "line = -1", "arming_loop.line: -1 is out of range"},
		{gpio, pin, "line = 17", "arming_loop.line: line 17 of board is already used by lane[1].open.line"},

		{modbus, "line = 0, pulse = '250ms'", loop, "open.pulse: 250ms is not a multiple of 100ms"},
		{modbus, "line = 0, pulse = '0s'", loop, "open.pulse: 0s is out of range"},
		{modbus, relay, "line = 0, debounce = '1m'", "arming_loop.debounce: 1m0s is out of range"},

		{gpio, "line = 17", loop, "open.active: is required on a GPIO output"},
		{gpio, "line = 17, active = ''", loop, `open.active: "" is not one of "high", "low"`},
		{external, "line = 17, active = 'on'", loop, `open.active: "on" is not one of`},
		{gpio, pin, "line = 0, active = 'closed'", `arming_loop.active: "closed" is not one of`},

		{modbus, pin, loop, `open.active: applies only to a board with driver = "gpio"`},
		{modbus + "chip = 'x'", relay, loop, `io.board.chip: applies only to a board with driver = "gpio"`},
		{gpio + "baud = 9600", pin, loop, `io.board.baud: applies only to a board with driver = "modbus"`},
		{gpio + "unit = 2", pin, loop, "io.board.unit: applies only"},
		{"driver = 'gpio'\nchip = ''", pin, loop, "io.board.chip: is required"},
		{gpio + "[io.other]\n" + gpio, pin, loop, `io.other.chip: the chip "pinctrl-rp1" is already used`},
		{modbus + "[io.other]\n" + modbus, relay, loop, "io.other.port: the port /dev/ttyUSB2 is already used"},
		{"driver = 'modbus'", relay, loop, "io.board.port: needs a path"},
		{modbus + "data_bits = 7", relay, loop, "io.board.data_bits: must be 8"},
		{modbus + "unit = 0", relay, loop, "io.board.unit: 0 is out of range"},
	} {
		expectWiringFault(t, fmt.Sprintf(`gate = "north"
lot_file = "lot.toml"
[io.board]
%s
[[lane]]
id = "in"
direction = "entry"
camera = { driver = "external" }
open = { io = "board", %s }
arming_loop = { io = "board", %s }
`, test.board, test.open, test.loop), test.want)
	}
}
