package platerecognizer

import (
	"testing"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/drivers/internal/push"
)

func TestParse(t *testing.T) { parser.Test(t) }

func FuzzParse(f *testing.F) { parser.Fuzz(f) }

const only = `{"plate":"zx42qrt","score":0.9}`

var car = &drivers.Read{Text: "ZX42QRT", Confidence: 0.9}

var parser = contract.Parser{
	Driver: config.CameraPlateRecognizer, Protocol: protocol,
	Sample: `{"hook":{"event":"recognition"},"data":{"camera_id":"in","timestamp":"2026-03-01T08:15:00+00:00","results":[` + only + `]}}`,
	Cases: []contract.Case{
		{Name: "a car, in upper case", Read: car},
		{Name: "a time with a space", Edits: []string{"T08:15:00", " 08:15:00.970337"}, Read: car},
		{Name: "the plate as an object", Edits: []string{only, `{"plate":{"score":0.5,"props":{"plate":[{"value":"zx42qrt","score":0.9},{"value":"zx42ort","score":0.8}]}}}`}, Read: car},
		{Name: "a vehicle with no plate", Edits: []string{only, `{"plate":null,"vehicle":{}}`}, Read: &drivers.Read{NoPlate: true, Confidence: 1}},
		{Name: "the nearer of two", Edits: []string{only, `{"plate":"far1","score":1,"box":{"xmin":0,"xmax":40}},{"plate":"zx42qrt","score":0.9,"box":{"xmin":100,"xmax":220}}`}, Read: car},
		{Name: "no results", Edits: []string{only, ""}, Kind: push.Alive},
		{Name: "another event", Edits: []string{"recognition", "video_file"}, Kind: push.Alive},
		{Name: "a plate of another shape", Edits: []string{`"zx42qrt"`, "[]"}, Error: "not a Stream webhook"},
	},
}
