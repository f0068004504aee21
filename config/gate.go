package config

import (
	"maps"
	"slices"
)

// Gate is the gate file: the wiring of one booth computer.
type Gate struct {
	// ID is unique in the fleet.
	ID string `toml:"gate,required"`
	// LotFile is used until a higher version arrives over MQTT.
	LotFile string `toml:"lot_file"`
	DataDir string `toml:"data_dir"`
	// Listen is the booth page's address.
	Listen string `toml:"listen"`
	Booth  Booth  `toml:"booth"`
	// Cloud is nil for a gate that stands alone.
	Cloud  *Uplink          `toml:"cloud"`
	Boards map[string]Board `toml:"io"`
	Lanes  []Lane           `toml:"lane,required"`
	// LAN is nil for a gate with no link to its lot's other gates.
	LAN *LAN `toml:"lan"`
	// Fire is a spare contact of the fire alarm, or nil.
	Fire *Input `toml:"fire"`
	// PicturesMB is the disk space for cameras' pictures, in millions of bytes.
	PicturesMB int `toml:"pictures_mb"`
	// LowDiskMB is the least free space in DataDir, in millions of bytes. 0 raises no alarm.
	LowDiskMB int `toml:"low_disk_mb"`
	// StationAPI is nil for a gate with no pay stations.
	StationAPI *StationAPI `toml:"station_api"`
	Stations   []Station   `toml:"station"`
}

// Uplink is a gate's connection to its broker.
type Uplink struct {
	Broker
	// Sync is false where there is a broker but no cloud: config and status only.
	Sync bool `toml:"sync"`
}

const maxLanes = 64

// ParseGate reads a gate file. Faults cite name, and relative paths in the
// file are resolved against its directory. The error is of type [Faults].
func ParseGate(name string, data []byte) (*Gate, error) {
	var gate Gate
	if err := parse(name, data, &gate); err != nil {
		return nil, err
	}
	return &gate, nil
}

func (g *Gate) setDefaults() {
	g.DataDir = "gate-data"
	g.Listen = "127.0.0.1:8080"
	g.PicturesMB = 500
	g.LowDiskMB = 300
}

func (u *Uplink) setDefaults() { u.Sync = true }

func (g *Gate) check(r *report) {
	r.check("gate", CheckID(g.ID))
	r.requiredPath("data_dir", &g.DataDir)
	r.check("listen", checkAddress(g.Listen))
	g.Booth.check(r, "booth")
	r.path(&g.LotFile)
	if g.Cloud != nil {
		g.Cloud.check(r, "cloud")
	} else if g.LotFile == "" {
		r.add("lot_file", "is required, since there is no [cloud] to send one")
	}

	taken := claims{}
	for _, name := range slices.Sorted(maps.Keys(g.Boards)) {
		at, board := key("io").dot(name), g.Boards[name]
		r.check(at, CheckID(name))
		board.check(r, at, taken)
		g.Boards[name] = board
	}
	g.checkLanes(r, taken)
	g.checkStations(r, taken)
	if g.LAN != nil {
		g.LAN.check(r, "lan", g)
	}
	if g.Fire != nil {
		g.Fire.check(r, "fire", g.Boards, taken)
		if !r.has("fire.active") {
			r.add("fire.active", `is required: "low" for a contact that opens in a fire, "high" for one that closes`)
		}
	}
	between(r, "pictures_mb", g.PicturesMB, 0, 1_000_000)
	between(r, "low_disk_mb", g.LowDiskMB, 0, maxLowDiskMB)
}

// claims remembers which key uses each id, port and line, so that none is used twice.
type claims map[string]key

func (c claims) claim(r *report, at key, what string) {
	if first, used := c[what]; used {
		r.add(at, "%s is already used by %s", what, first)
		return
	}
	c[what] = at
}
