package test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

// gate is an agent with its simulated booth: a lane "in", a lane "out" and a relay board.
type gate struct {
	// GateProcess is the latest run. Its page moves to another port with each.
	*rig.GateProcess
	*rig.Booth
	t  *testing.T
	id string
	// cable is nil unless a site made the gate.
	cable *rig.Cable
}

// newGate writes the files and plugs in the devices, but starts nothing.
func newGate(t *testing.T, wiring rig.Wiring) *gate {
	t.Helper()
	booth, err := rig.NewBooth(t.TempDir(), wiring)
	must(t, err)
	t.Cleanup(func() { booth.Close() })
	return &gate{Booth: booth, t: t, id: wiring.Gate}
}

// startLoneGate starts a gate that has no network.
func startLoneGate(t *testing.T, lot rig.Lot) *gate {
	t.Helper()
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &lot})
	g.start()
	return g
}

// start runs the agent, for the first time or again.
func (g *gate) start() {
	g.t.Helper()
	var err error
	g.GateProcess, err = rig.StartGate(g.t.Context(), program("boomgate"), g.GateFile)
	must(g.t, err)
	supervise(g.t, "gate "+g.id, g.Process)
}

// crash kills the agent and starts it again.
func (g *gate) crash() {
	g.t.Helper()
	g.Kill()
	g.start()
}

func (g *gate) status() wire.GateStatus {
	g.t.Helper()
	status, err := g.Status(g.t.Context())
	must(g.t, err)
	return status
}

// stays lists what the gate holds for a plate, or for every plate if that is empty.
func (g *gate) stays(plate string) []stay.Summary {
	g.t.Helper()
	stays, err := g.Stays(g.t.Context(), plate)
	must(g.t, err)
	return stays
}

func (g *gate) awaitSynced() {
	g.t.Helper()
	eventually(g.t, func() error { return g.Synced(g.t.Context()) })
}

func (g *gate) awaitOffline() {
	g.t.Helper()
	eventually(g.t, func() error { return same("online", g.status().Online, false) })
}

func (g *gate) awaitVersion(version int) {
	g.t.Helper()
	eventually(g.t, func() error { return same("config_version", g.status().ConfigVersion, int64(version)) })
}

// awaitAlarms waits until the alarms that stand have just these codes, and returns their texts.
func (g *gate) awaitAlarms(want ...string) (texts string) {
	g.t.Helper()
	eventually(g.t, func() error {
		var codes []string
		texts = ""
		for _, a := range g.status().Alarms {
			codes, texts = append(codes, a.Code), texts+a.Text+"\n"
		}
		slices.Sort(codes)
		return same("alarms", codes, want)
	})
	return texts
}

// cut takes the gate's network away, and waits for it to notice.
func (g *gate) cut() {
	g.t.Helper()
	g.cable.SetCut(true)
	g.awaitOffline()
}

// mend gives the network back, and waits until the cloud has every fact.
func (g *gate) mend() {
	g.t.Helper()
	g.cable.SetCut(false)
	g.awaitSynced()
}

// car is what a lane shows.
type car struct {
	Plate   string `json:"plate"`
	Verdict string `json:"verdict"`
	Due     int    `json:"due"`
	Arm     string `json:"arm"`
}

type laneState struct {
	ID   string `json:"id"`
	Turn int    `json:"turn"`
	Car  struct {
		car
		Read       string   `json:"read"`
		Match      string   `json:"match"`
		Candidates []string `json:"candidates"`
		Picture    string   `json:"picture"`
	} `json:"car"`
	Behind      string `json:"behind"`
	ArmingLoop  string `json:"arming_loop"`
	SafetyLoop  string `json:"safety_loop"`
	ArmPosition string `json:"arm_position"`
}

func (g *gate) lane(id string) laneState {
	g.t.Helper()
	answer, err := rig.Get[struct{ Lanes []laneState }](g.t.Context(), g.Client, "/lanes")
	must(g.t, err)
	return answer.Lanes[slices.IndexFunc(answer.Lanes, func(l laneState) bool { return l.ID == id })]
}

// awaitCar waits for a lane to show a car with a verdict, and for any pulse to be over.
func (g *gate) awaitCar(laneID, plate, verdict string) (shown car) {
	g.t.Helper()
	eventually(g.t, func() error {
		if shown = g.lane(laneID).Car.car; shown.Plate != plate || shown.Verdict != verdict || shown.Arm == "lifting" {
			return fmt.Errorf("lane %s shows %+v, want %s %s", laneID, shown, plate, verdict)
		}
		return nil
	})
	return shown
}

// drive has a camera read a plate, and waits for the verdict.
func (g *gate) drive(laneID, plate, verdict string) car {
	g.t.Helper()
	g.read(laneID, plate)
	return g.awaitCar(laneID, plate, verdict)
}

func (g *gate) read(laneID, plate string) {
	g.t.Helper()
	must(g.t, map[string]*hardware.Camera{"in": g.In, "out": g.Out}[laneID].Send(plate))
}

// enter drives cars in, one after another.
func (g *gate) enter(plates ...string) {
	g.t.Helper()
	for _, plate := range plates {
		must(g.t, same("the entry's arm", g.drive("in", plate, "admitted").Arm, "lifted"))
	}
}

// wantPulses checks how often each arm has been pulsed since the board was made. A lane does one
// thing at a time, so once it has refused an out-of-date command no earlier pulse is still to come.
func (g *gate) wantPulses(entry, exit int) {
	g.t.Helper()
	for _, laneID := range []string{"in", "out"} {
		g.post("/api/v1/lanes/"+laneID+"/open", `{"reason":"fence","turn":4294967295}`).want(http.StatusConflict)
	}
	must(g.t, same("pulses at entry and exit", []int{g.Board.Pulses(rig.EntryRelay), g.Board.Pulses(rig.ExitRelay)}, []int{entry, exit}))
}

func (g *gate) takeCash(plate string, amount int) answer {
	g.t.Helper()
	return g.post(g.stayPath(plate)+"/cash", `{"amount":%d}`, amount)
}

// stayPath is the route of a plate's latest stay.
func (g *gate) stayPath(plate string) string {
	g.t.Helper()
	stays := g.stays(plate)
	if len(stays) == 0 {
		g.t.Fatalf("gate %s has no stay of %s", g.id, plate)
	}
	return "/api/v1/stays/" + stays[0].ID.String()
}

func (g *gate) post(path, format string, values ...any) answer {
	g.t.Helper()
	return call(g.t, g.Client, http.MethodPost, path, fmt.Sprintf(format, values...))
}

func (g *gate) openExit(reason string) answer {
	g.t.Helper()
	return g.post("/api/v1/lanes/out/open", `{"reason":%q}`, reason)
}

// emptyStore plays a replaced disk. The agent must be stopped.
func (g *gate) emptyStore() {
	g.t.Helper()
	data := filepath.Join(g.Dir, "gate-data")
	must(g.t, os.RemoveAll(data))
	must(g.t, os.Mkdir(data, 0o700))
}
