package axis

import (
	"testing"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/drivers/internal/push"
)

func TestParse(t *testing.T) { parser.Test(t) }

func FuzzParse(f *testing.F) { parser.Fuzz(f) }

var car = &drivers.Read{Text: "LÖAB12", Confidence: 0.72, Track: "501"}

var parser = contract.Parser{
	Driver: config.CameraAxis, Protocol: protocol,
	Sample: `{"capture_timestamp":"1772352900120","plateUTF8":"LÖAB12","plateASCII":"LOAB12","plateConfidence":"0.720000",
"carState":"new","carID":"501","carMoveDirection":"unknown","plateCoordinates":[1,2,3,4],"camera_info":{"SerialNumber":"A1"}}`,
	Cases: []contract.Case{
		{Name: "new", Read: car},
		{Name: "update", Edits: []string{"new", "update"}, Read: car},
		{Name: "lost", Edits: []string{"new", "lost"}, Kind: push.Alive},
		{Name: "numbers without quotes", Edits: []string{`"501"`, "501", `"0.720000"`, "0.72", `"1772352900120"`, "1772352900120"}, Read: car},
		{Name: "out is not leaving by itself", Edits: []string{"unknown", "out"}, Read: car},
		{Name: "out set as leaving", Keys: "leaving = 'out'", Edits: []string{"unknown", "out"}, Read: &drivers.Read{Text: "LÖAB12", Confidence: 0.72, Track: "501", Leaving: true}},
		{Name: "a heartbeat", Document: `{"platform":"camera"}`, Kind: push.Alive},
		{Name: "a confidence that is no number", Edits: []string{"0.720000", "NaN"}, Error: "confidence"},
		{Name: "a list", Document: `[]`, Error: "not License Plate Verifier's JSON"},
	},
}
