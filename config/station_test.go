package config_test

import (
	"fmt"
	"testing"

	"github.com/boomgate/boomgate/config"
)

const (
	stationAPI  = "[station_api]\nlisten = \"127.0.0.1:8443\"\ncert_file = \"s.crt\"\nkey_file = \"s.key\"\n"
	twoStations = "[[station]]\nid = \"lobby\"\ntoken_file = \"a.token\"\n[[station]]\nid = \"roof\"\ntoken_file = \"b.token\"\n"
	stationGate = plainGate + stationAPI + twoStations
)

func TestStationsFilesAreRelativeToTheGateFile(t *testing.T) {
	gate, err := config.ParseGate("/etc/gate.toml", []byte(stationGate))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(*gate.StationAPI, gate.Stations); got != "{127.0.0.1:8443 /etc/s.crt /etc/s.key} [{lobby /etc/a.token} {roof /etc/b.token}]" {
		t.Error(got)
	}
}

func TestStationFaults(t *testing.T) {
	expectEachMistake(t, config.ParseGate, stationGate, []mistake{
		{stationAPI, "", "f:22: station: needs a [station_api] table"},
		{twoStations, "", "f:22: station_api: needs 1 to 64 [[station]] tables"},
		{`listen = "127.0.0.1:8443"`, "", "f:22: station_api.listen: is required"},
		{":8443", ":0", "f:23: station_api.listen: needs a fixed port"},
		{":8443", ":8080", "f:23: station_api.listen: is also the booth page's address"},
		{`key_file = "s.key"`, "", "f:22: station_api.key_file: is required with cert_file"},
		{"roof", "lobby", `f:30: station[2].id: the station id "lobby" is already used by station[1].id`},
		{"roof", "Roof:1", `f:30: station[2].id: "Roof:1" is not an id`},
		{"b.token", "a.token", "f:31: station[2].token_file: the file a.token is already used"},
		{`token_file = "b.token"`, "", "f:29: station[2].token_file: is required"},
	})
}
