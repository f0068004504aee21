package config_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/config"
)

func gateWithCamera(keys string) string {
	return `gate = "north"
lot_file = "lot.toml"
io.board = { driver = "external" }
[[lane]]
id = "in"
direction = "entry"
open = { io = "board", line = 0 }
[lane.camera]
driver = "serial"
port = "/dev/ttyUSB0"
` + keys
}

func TestCameraKeys(t *testing.T) {
	defaults := config.Camera{
		Driver:          config.CameraSerial,
		Serial:          config.Serial{Port: "/dev/ttyUSB0", Baud: 9600, DataBits: 8, Parity: config.ParityNone, StopBits: 1},
		Template:        "{plate}",
		ConfidenceScale: 100,
		Charset:         config.UTF8,
	}
	named := defaults
	named.Start, named.Terminator, named.Charset, named.NoPlate = "\x02", "\r\n", config.GBK, []string{"_无_"}
	for keys, want := range map[string]config.Camera{
		"": defaults,
		"start = 'stx'\nterminator = 'CRLF'\ncharset = 'GBK'\nno_plate = ['_无_']":                   named,
		`start = "\u0002"` + "\n" + `terminator = "\r\n"` + "\ncharset = 'gbk'\nno_plate = ['_无_']": named,
	} {
		gate, err := config.ParseGate("gate.toml", []byte(gateWithCamera(keys)))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, gate.Lanes[0].Camera); diff != "" {
			t.Errorf("%q:\n%s", keys, diff)
		}
	}
}

func TestCameraKeyFaults(t *testing.T) {
	for _, test := range []struct{ keys, want string }{
		{"template = 'plate'", "template: must hold {plate} once"},
		{"template = '{plate},{plate}'", "template: must hold {plate} once"},
		{"template = '{plate},{confidence},{confidence}'", "template: must not hold {confidence} twice"},
		{"template = '{plate},{score}'", "template: {score} is not a field"},
		{"template = '{skip:0}{plate}'", "template: {skip:0} is not a field"},
		{"template = '{plate}{confidence}'", "template: needs a separator between {plate} and {confidence}"},
		{"template = '{skip}{skip:2}{plate}'", "template: needs a separator between {skip} and {plate}"},
		{`template = "{plate}\r\n"`, "template: must leave out the frame's start and terminator"},
		{"template = '#{plate}'\nstart = '#'", "template: must leave out"},
		{"template = '{plate}" + strings.Repeat(",", 200) + "'", "template: is over the limit of 200 bytes"},
		{"terminator = 'EXT'", `terminator: must be "STX", "ETX"`},
		{"terminator = '#########'", "terminator: must be"},
		{"start = 'LF'", "start: must differ from the terminator"},
		{"start = '#'\nterminator = '#'", "start: must differ from the terminator"},
		{"charset = 'auto'", `charset: "auto" is not one of "utf-8", "gbk"`},
		{"confidence_scale = 0", "confidence_scale: 0 is out of range"},
		{"confidence_scale = nan", "confidence_scale: NaN is out of range"},
		{"min_confidence = 80", "min_confidence: 80 is out of range: use 0 to 1"},
		{"no_plate = [" + strings.Repeat("'x',", 33) + "]", "no_plate: is over the limit of 32 texts"},
		{"no_plate = ['" + strings.Repeat("x", 101) + "']", "no_plate[1]: is over the limit of 100 characters"},
		{"baud = 96", "baud: 96 is out of range"},
		{"parity = 'mark'", `parity: "mark" is not one of`},
	} {
		expectWiringFault(t, gateWithCamera(test.keys), "lane[1].camera."+test.want)
	}
}
