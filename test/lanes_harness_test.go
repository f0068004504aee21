package test

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// Inputs beyond those of a rig's loops.
const (
	helpLine = iota + 8
	codeLine
	fireLine
	upLine
	downLine
)

var (
	armingLines = map[string]int{"in": rig.EntryLoop, "out": rig.ExitLoop}
	safetyLines = map[string]int{"in": rig.EntrySafety, "out": rig.ExitSafety}
)

func input(name string, line int) string {
	return fmt.Sprintf(`%s = { io = "board", line = %d }`, name, line)
}

// newLoneGate has no network, and starts nothing.
func newLoneGate(t *testing.T, lotKeys ...string) *gate {
	t.Helper()
	return newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{Keys: strings.Join(lotKeys, "\n")}})
}

// newLoopGate is a lone gate with both loops in both lanes.
func newLoopGate(t *testing.T, lotKeys ...string) *gate {
	t.Helper()
	return newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{Keys: strings.Join(lotKeys, "\n")}, Loops: true}).hurried()
}

// startLoopSite starts a cloud, and a gate with both loops in both lanes.
func startLoopSite(t *testing.T, lotKeys ...string) (*site, *gate) {
	t.Helper()
	s := startSite(t, rig.Lot{Keys: holdOffline + "\n" + strings.Join(lotKeys, "\n")})
	g := s.newGate(rig.Wiring{Gate: "north", Loops: true}).hurried()
	g.start()
	g.awaitVersion(1)
	g.awaitSynced()
	return s, g
}

// hurried believes a loop at once, and lets a plate come again after a second.
func (g *gate) hurried() *gate {
	g.t.Helper()
	for _, laneID := range []string{"in", "out"} {
		g.wire(laneID, `loop_clear = "0s"`, `repeat_window = "1s"`)
	}
	return g
}

// leaveTheView lets a hurried gate's repeat window pass.
func leaveTheView() { time.Sleep(time.Second) }

// wire adds lines to a lane of the gate file.
func (g *gate) wire(laneID string, lines ...string) {
	g.t.Helper()
	id := fmt.Sprintf("id = %q\n", laneID)
	editFile(g.t, g.GateFile, id, id+strings.Join(lines, "\n")+"\n")
}

func (g *gate) wireFire() {
	g.t.Helper()
	editFile(g.t, g.GateFile, "[io.board]", fmt.Sprintf("fire = { io = \"board\", line = %d, active = \"high\" }\n[io.board]", fireLine))
}

// setInput returns once the agent has polled often enough to believe it.
func (g *gate) setInput(line int, active bool) {
	g.t.Helper()
	g.Board.SetInput(line, active)
	enough := g.Board.Requests(hardware.ReadInputs) + 4
	eventually(g.t, func() error { return same("polled", g.Board.Requests(hardware.ReadInputs) >= enough, true) })
}

func (g *gate) pressButton(line int) {
	g.t.Helper()
	g.setInput(line, false)
	g.setInput(line, true)
}

// cover puts a car on a lane's loops, or takes it off them, and waits for the lane to notice.
func (g *gate) cover(laneID string, arming, safety bool) {
	g.t.Helper()
	g.Board.SetInput(armingLines[laneID], arming)
	g.Board.SetInput(safetyLines[laneID], safety)
	states := map[bool]string{false: "clear", true: "occupied"}
	eventually(g.t, func() error {
		shown := g.lane(laneID)
		return same("the loops of lane "+laneID, []string{shown.ArmingLoop, shown.SafetyLoop}, []string{states[arming], states[safety]})
	})
}

// pullUp drives a car on to the arming loop, where it is read.
func (g *gate) pullUp(laneID, plate, verdict string) {
	g.t.Helper()
	g.cover(laneID, true, false)
	g.drive(laneID, plate, verdict)
}

// pass drives a car from the arming loop under the arm, and away.
func (g *gate) pass(laneID string) {
	g.t.Helper()
	g.cover(laneID, true, true)
	g.cover(laneID, false, true)
	g.cover(laneID, false, false)
}

// park drives cars in over the loops.
func (g *gate) park(plates ...string) {
	g.t.Helper()
	for _, plate := range plates {
		g.pullUp("in", plate, "admitted")
		g.pass("in")
	}
}

// awaitCode waits for a lane to show a stay code with a verdict, and returns its plate and the digits that a driver is told.
func (g *gate) awaitCode(laneID, verdict string) (plate, digits string) {
	g.t.Helper()
	eventually(g.t, func() error { return same("the verdict", g.lane(laneID).Car.Verdict, verdict) })
	plate = g.lane(laneID).Car.Plate
	g.awaitCar(laneID, plate, verdict)
	return plate, g.stays(plate)[0].Plate.CodeDigits()
}

func (g *gate) identify(laneID, plate string) answer {
	g.t.Helper()
	return g.post("/api/v1/lanes/"+laneID+"/identify", `{"plate":%q}`, plate)
}

func (g *gate) acknowledge(laneID string) {
	g.t.Helper()
	g.post("/api/v1/lanes/"+laneID+"/acknowledge", "{}").want(http.StatusNoContent)
}

// awaitPage waits for the booth page, or a display, to hold every text.
func (g *gate) awaitPage(path string, texts ...string) {
	g.t.Helper()
	eventually(g.t, func() error { return contains(path, get(g.t, g.Client, path), texts...) })
}

// passage is how far a stay's entry and exit are proved.
type passage struct{ Plate, Entry, Exit string }

// awaitPassages takes them in the order of their plates, and then from the newest.
func awaitPassages(t *testing.T, l ledger, want ...passage) {
	t.Helper()
	eventually(t, func() error {
		var got []passage
		for _, s := range l.stays("") {
			got = append(got, passage{string(s.Plate), string(s.EntryPassage), string(s.ExitPassage)})
		}
		slices.SortStableFunc(got, func(a, b passage) int { return cmp.Compare(a.Plate, b.Plate) })
		return same("passages", got, want)
	})
}

// startWithPictures gives both lanes a network camera and starts the gate. The function has one report a car, and returns its picture.
func (g *gate) startWithPictures() (film func(laneID, plate string, paint color.RGBA) []byte) {
	g.t.Helper()
	const password = "password-of-a-camera"
	writeFile(g.t, filepath.Join(g.Dir, "password"), password)
	cameras := map[string]*hardware.NetworkCamera{}
	for _, laneID := range []string{"in", "out"} {
		target := hardware.Target{Address: fixedAddress(g.t), Username: laneID, Password: password}
		editFile(g.t, g.GateFile, fmt.Sprintf(`driver = "serial", port = "camera-%s"`, laneID),
			fmt.Sprintf(`driver = "json", listen = %q, password_file = "password", max_age = "1m"`, target.Address))
		camera, err := hardware.NewNetworkCamera("json", target)
		must(g.t, err)
		g.t.Cleanup(func() { camera.Close() })
		cameras[laneID] = camera
	}
	g.start()
	for _, camera := range cameras {
		eventually(g.t, func() error { return same("heard", camera.Heartbeats() > 0, true) })
	}
	return func(laneID, plate string, paint color.RGBA) []byte {
		g.t.Helper()
		picture := carPicture(g.t, paint)
		must(g.t, cameras[laneID].See(hardware.Sighting{Plate: plate, Picture: picture}))
		return picture
	}
}

var (
	redPaint   = color.RGBA{R: 190, G: 40, B: 40}
	bluePaint  = color.RGBA{R: 40, G: 90, B: 190}
	whitePaint = color.RGBA{R: 225, G: 225, B: 220}
)

// carPicture draws the front of a car.
func carPicture(t *testing.T, paint color.RGBA) []byte {
	t.Helper()
	picture := image.NewRGBA(image.Rect(0, 0, 640, 360))
	fill := func(c color.Color, left, top, right, bottom int) {
		draw.Draw(picture, image.Rect(left, top, right, bottom), image.NewUniform(c), image.Point{}, draw.Src)
	}
	fill(color.Gray{Y: 110}, 0, 0, 640, 360)
	fill(color.Black, 150, 280, 210, 330)
	fill(color.Black, 430, 280, 490, 330)
	fill(paint, 185, 50, 455, 160)
	fill(paint, 140, 150, 500, 295)
	fill(color.Gray{Y: 40}, 200, 65, 440, 145)
	fill(color.Gray{Y: 170}, 160, 185, 225, 215)
	fill(color.Gray{Y: 170}, 415, 185, 480, 215)
	fill(color.White, 270, 245, 370, 275)
	var encoded bytes.Buffer
	must(t, jpeg.Encode(&encoded, picture, nil))
	return encoded.Bytes()
}
