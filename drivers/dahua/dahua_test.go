package dahua

import (
	"testing"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/drivers/internal/push"
)

func TestParse(t *testing.T) { parser.Test(t) }

func FuzzParse(f *testing.F) { parser.Fuzz(f) }

var car = &drivers.Read{Text: "ZX42QRT", Confidence: 0.9}

var parser = contract.Parser{
	Driver: config.CameraDahua, Protocol: protocol,
	Sample: `{"Picture":{"Plate":{"IsExist":true,"PlateNumber":"ZX42QRT","Confidence":90},
"SnapInfo":{"AccurateTime":"2026-03-01 16:15:00","DeviceID":"lane-1","Direction":"Obverse"}}}`,
	Cases: []contract.Case{
		{Name: "a car, in the camera's zone", Read: car, Reply: `{"Result":true}`},
		{Name: "milliseconds", Edits: []string{"15:00", "15:00.250"}, Read: car},
		{Name: "SnapTime alone", Edits: []string{"AccurateTime", "SnapTime"}, Read: car},
		{Name: "fields that are not ticked", Edits: []string{`"IsExist":true,`, "", `,"Confidence":90`, ""}, Read: &drivers.Read{Text: "ZX42QRT", Confidence: 1}},
		{Name: "over the scale", Edits: []string{"90", "230"}, Read: &drivers.Read{Text: "ZX42QRT", Confidence: 1}},
		{Name: "out of 255", Keys: "confidence_scale = 255", Edits: []string{"90", "204"}, Read: &drivers.Read{Text: "ZX42QRT", Confidence: 0.8}},
		{Name: "no plate", Edits: []string{"true", "false"}, Read: &drivers.Read{Text: "ZX42QRT", NoPlate: true, Confidence: 0.9}},
		{Name: "reversing", Edits: []string{"Obverse", "Reverse"}, Read: &drivers.Read{Text: "ZX42QRT", Confidence: 0.9, Leaving: true}},
		{Name: "KeepAlive", Document: `{"Active":"keepAlive","DeviceID":"lane-1"}`, Kind: push.Alive, Reply: `{"Result":true}`},
		{Name: "no time ticked", Edits: []string{"AccurateTime", "Other"}, Error: "no time"},
		{Name: "no plate ticked", Edits: []string{`"Plate"`, `"Other"`}, Error: "no Plate"},
		{Name: "XML", Document: `<a/>`, Error: "not ITSAPI's JSON"},
	},
}
