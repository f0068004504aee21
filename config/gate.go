package config

import (
	"fmt"
	"maps"
	"slices"
	"time"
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
	// Cloud is nil for a gate that stands alone.
	Cloud  *Uplink          `toml:"cloud"`
	Boards map[string]Board `toml:"io"`
	Lanes  []Lane           `toml:"lane,required"`
}

// Uplink is a gate's connection to its broker.
type Uplink struct {
	Broker
	// Sync is false where there is a broker but no cloud: config and status only.
	Sync bool `toml:"sync"`
}

// Direction says which way cars pass through a lane.
type Direction string

// The directions.
const (
	Entry Direction = "entry"
	Exit  Direction = "exit"
)

// Lane is one camera, one arm and optional loops.
type Lane struct {
	ID        string    `toml:"id,required"`
	Direction Direction `toml:"direction,required"`
	Camera    Camera    `toml:"camera,required"`
	// Sign is nil for a lane without one.
	Sign *Sign `toml:"sign"`
	// Open is the contact that asks the barrier to lift its arm.
	Open Output `toml:"open,required"`
	// ArmingLoop lies before the arm and SafetyLoop under it. Either may be nil.
	ArmingLoop *Input `toml:"arming_loop"`
	SafetyLoop *Input `toml:"safety_loop"`
	// RepeatWindow is how long a plate must go unread before it can lift the arm again.
	RepeatWindow time.Duration `toml:"repeat_window"`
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
}

func (u *Uplink) setDefaults() { u.Sync = true }

func (l *Lane) setDefaults() { l.RepeatWindow = 30 * time.Second }

func (g *Gate) check(r *report) {
	r.check("gate", CheckID(g.ID))
	r.requiredPath("data_dir", &g.DataDir)
	r.check("listen", checkAddress(g.Listen))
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
	if len(g.Lanes) == 0 || len(g.Lanes) > maxLanes {
		r.add("lane", "a gate has 1 to %d lanes", maxLanes)
	}
	for i := range g.Lanes {
		g.Lanes[i].check(r, key("lane").item(i), g.Boards, taken)
	}
}

func (l *Lane) check(r *report, at key, boards map[string]Board, taken claims) {
	r.check(at.dot("id"), CheckID(l.ID))
	taken.claim(r, at.dot("id"), fmt.Sprintf("the lane id %q", l.ID))
	oneOf(r, at.dot("direction"), l.Direction, Entry, Exit)
	between(r, at.dot("repeat_window"), l.RepeatWindow, time.Second, 10*time.Minute)
	l.Camera.check(r, at.dot("camera"), taken)
	if l.Sign != nil {
		l.Sign.check(r, at.dot("sign"), taken)
	}
	l.Open.check(r, at.dot("open"), boards, taken)
	if l.ArmingLoop != nil {
		l.ArmingLoop.check(r, at.dot("arming_loop"), boards, taken)
	}
	if l.SafetyLoop != nil {
		l.SafetyLoop.check(r, at.dot("safety_loop"), boards, taken)
	}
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
