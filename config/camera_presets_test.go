package config_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/config"
)

const pushKeys = "listen = '127.0.0.1:8090', password_file = '/etc/camera'"

// gateWithCameras has a lane for each camera, named a, b and so on.
func gateWithCameras(cameras ...string) string {
	file := "gate = 'north'\nlot_file = 'lot.toml'\nio.board = { driver = 'external' }\n"
	for i, keys := range cameras {
		file += fmt.Sprintf("[[lane]]\nid = '%c'\ndirection = 'entry'\nopen = { io = 'board', line = %d }\ncamera = { %s }\n", 'a'+i, i, keys)
	}
	return file
}

func TestPresetsFillInWhatTheFileLeavesOut(t *testing.T) {
	push := func(leaving string) config.Push {
		return config.Push{Listen: "127.0.0.1:8090", Username: "a", PasswordFile: "/etc/camera", MaxAge: 10 * time.Second, TimeZone: "Local", Leaving: leaving}
	}
	serial := config.Serial{Port: "/dev/a", Baud: 19200, DataBits: 8, Parity: config.ParityNone, StopBits: 1}
	for keys, want := range map[string]config.Camera{
		"preset = 'nedap-anpr', port = '/dev/a', baud = 19200": {
			Preset: "nedap-anpr", Driver: config.CameraSerial, Serial: serial, Template: "{plate}-{skip:3}", ConfidenceScale: 100, Charset: config.UTF8,
		},
		"preset = 'vaxtor', " + pushKeys: {
			Preset: "vaxtor", Driver: config.CameraJSON, Push: push("2"), ConfidenceScale: 100, Charset: config.UTF8, SilentAfter: 5 * time.Minute,
		},
		"preset = 'vaxtor', leaving = '', silent_after = '0s', confidence_scale = 10, " + pushKeys: {
			Preset: "vaxtor", Driver: config.CameraJSON, Push: push(""), ConfidenceScale: 10, Charset: config.UTF8,
		},
		"driver = 'axis', " + pushKeys: {
			Driver: config.CameraAxis, Push: push(""), ConfidenceScale: 1, Charset: config.UTF8, SilentAfter: 5 * time.Minute,
		},
	} {
		gate, err := config.ParseGate("gate.toml", []byte(gateWithCameras(keys)))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, gate.Lanes[0].Camera); diff != "" {
			t.Errorf("%s:\n%s", keys, diff)
		}
	}
}

func TestNetworkCameraFaults(t *testing.T) {
	const dahua = "driver = 'dahua', " + pushKeys
	for keys, want := range map[string]string{
		"port = '/dev/a'":                               "driver: is required, unless there is a preset",
		"preset = 'nedap', port = '/dev/a'":             `preset: "nedap" is not one of "axis-lpv", `,
		"driver = 'dahua', password_file = 'p'":         "listen: is required",
		"driver = 'dahua', listen = '127.0.0.1:8090'":   "password_file: needs a path",
		strings.Replace(dahua, "127.0.0.1:", "", 1):     `listen: "8090" is not a host and a port`,
		strings.Replace(dahua, "8090", "0", 1):          "listen: needs a fixed port",
		dahua + ", username = 'a/b'":                    `username: "a/b" is not an id`,
		dahua + ", max_age = '0s'":                      "max_age: 0s is out of range",
		dahua + ", silent_after = '-1s'":                "silent_after: -1s is out of range",
		dahua + ", time_zone = 'Mars'":                  `time_zone: "Mars" is not a time zone`,
		dahua + ", baud = 9600":                         `baud: does not apply to the "dahua" driver`,
		"driver = 'serial', port = 'a', max_age = '5s'": `max_age: does not apply to the "serial" driver`,
	} {
		expectWiringFault(t, gateWithCameras(keys), "lane[1].camera."+want)
	}
	expectWiringFault(t, gateWithCameras(dahua, dahua), "")
	expectWiringFault(t, gateWithCameras(dahua, dahua+", username = 'a'"), `lane[2].camera.username: the username "a" on 127.0.0.1:8090 is already used`)
}

func TestSignFaults(t *testing.T) {
	for keys, want := range map[string]string{
		"driver = 'led', port = '/dev/b'":                  "",
		"driver = 'external'":                              "",
		"driver = 'lcd'":                                   `sign.driver: "lcd" is not one of`,
		"driver = 'led'":                                   "sign.port: needs a path",
		"driver = 'led', port = '/dev/a'":                  "sign.port: the port /dev/a is already used",
		"driver = 'led', port = '/dev/b', lines = 5":       "sign.lines: 5 is out of range",
		"driver = 'led', port = '/dev/b', address = 256":   "sign.address: 256 is out of range",
		"driver = 'led', port = '/dev/b', colour = 'pink'": `sign.colour: "pink" is not one of`,
	} {
		expectWiringFault(t, gateWithCameras("driver = 'serial', port = '/dev/a'")+"sign = { "+keys+" }\n", want)
	}
}
