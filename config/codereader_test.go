package config_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/config"
)

func TestACodeReaderNeedsAPortOfItsOwnAtAnExit(t *testing.T) {
	const file = "gate = 'north'\nlot_file = 'lot.toml'\nio.board.driver = 'external'\n" +
		"[[lane]]\nid = 'a'\ncamera.driver = 'external'\nopen = { io = 'board', line = 0 }\n"
	gate, err := config.ParseGate("gate.toml", []byte(file+"direction = 'exit'\nkeypad.port = '/dev/a'"))
	if err != nil || gate.Lanes[0].Keypad.Baud != 9600 || len(gate.Lanes[0].CodeReaders()) != 1 {
		t.Fatalf("got %+v, %v", gate, err)
	}
	for keys, want := range map[string]string{
		"direction = 'entry'\nkeypad.port = '/dev/a'":                         "keypad: belongs at an exit",
		"direction = 'exit'\nscanner.baud = 9600":                             "scanner.port",
		"direction = 'exit'\nkeypad.port = '/dev/a'\nscanner.port = '/dev/a'": "already used",
	} {
		if _, err := config.ParseGate("gate.toml", []byte(file+keys)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", keys, err, want)
		}
	}
}
