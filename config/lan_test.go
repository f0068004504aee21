package config_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/config"
)

func TestTheLANTableNamesItsFaults(t *testing.T) {
	const gate = `gate = "north"
lot_file = "lot.toml"
[io.board]
driver = "modbus"
port = "/dev/ttyUSB2"
[[lane]]
id = "in"
direction = "entry"
camera = { driver = "serial", port = "/dev/ttyUSB0" }
open = { io = "board", line = 0 }
[lan]
`
	const file = "identity_file = 'north.pem'\n"
	for table, fault := range map[string]string{
		file + "listen = ':7946'":                                    "",
		"neighbours = ['south:7946']\n[cloud]":                       "",
		file:                                                         "needs listen, neighbours or both",
		"listen = ':7946'":                                           "lan.identity_file: is required",
		file + "listen = ':0'":                                       "needs a fixed port",
		file + "listen = '127.0.0.1:8080'":                           "also the address of the booth page",
		file + "neighbours = ['192.168.1.11']":                       "is not a host and a port",
		file + "neighbours = ['a:1', ':7946']":                       "needs the other gate's host",
		file + "neighbors = ['192.168.1.11:79']":                     "neighbours",
		file + "neighbours = [" + strings.Repeat("'a:1',", 33) + "]": "the limit is 32",
	} {
		if _, err := config.ParseGate("gate.toml", []byte(gate+table)); (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault) {
			t.Errorf("%s\ngave %v, want %q", table, err, fault)
		}
	}
}
