package setup

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/configfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

var sockets = []Device{{Name: "/socket/1"}, {Name: "/socket/2"}, {Name: "/socket/3"}}

// plainAnswers give two serial cameras and a Modbus board, with a comma for Enter.
const plainAnswers = ",,,1,,,,2,,,,,,3,,,,,,EUR,,2.50,,"

type desk struct {
	Options
	t *testing.T
}

func newDesk(t *testing.T) *desk {
	return &desk{t: t, Options: Options{GateFile: filepath.Join(t.TempDir(), "gate.toml"), Computer: Computer{
		Host: "North.local", TimeZone: "Europe/Dublin",
		Ports: func() []Device { return append([]Device{}, sockets...) },
		Chips: func() []Device { return []Device{{Name: "pinctrl-bcm2711"}, {Name: "raspberrypi-exp-gpio"}} },
	}}}
}

func (d *desk) answer(answers string) (said string, err error) {
	var out strings.Builder
	d.In, d.Out = strings.NewReader(strings.ReplaceAll(answers, ",", "\n")), &out
	err = Run(d.t.Context(), d.Options)
	return out.String(), err
}

func (d *desk) gateFrom(answers string) (gate *config.Gate, said string) {
	d.t.Helper()
	said, err := d.answer(answers)
	if err != nil {
		d.t.Fatalf("%v\n%s", err, said)
	}
	gate, err = configfile.Load(d.GateFile, config.ParseGate)
	must(d.t, err)
	return gate, said
}

func (d *desk) files() map[string]string {
	files := map[string]string{}
	paths, err := filepath.Glob(filepath.Join(filepath.Dir(d.GateFile), "*"))
	must(d.t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(d.t, err)
		files[filepath.Base(path)] = string(text)
	}
	return files
}

func TestThreePortsACurrencyAndAPriceAreEnough(t *testing.T) {
	d := newDesk(t)
	gate, _ := d.gateFrom(plainAnswers)
	in, out := gate.Lanes[0], gate.Lanes[1]
	same(t, "the gate", []string{gate.ID, gate.Boards["relays"].Port, in.Camera.Port, out.Camera.Port}, []string{"north", "/socket/1", "/socket/2", "/socket/3"})
	same(t, "directions", []config.Direction{in.Direction, out.Direction}, []config.Direction{config.Entry, config.Exit})
	same(t, "relays", []int{in.Open.Line, out.Open.Line}, []int{0, 1})
	says(t, d.files()[lotFile], `currency = "EUR"`, `time_zone = "Europe/Dublin"`, `price = "2.50"`, `free = "15m"`)
}

func TestWhatPeopleTypeGivesTheSameFiles(t *testing.T) {
	plain, typed := newDesk(t), newDesk(t)
	plain.gateFrom(plainAnswers)
	typed.gateFrom("\ufeffNORTH \r,N\r,Mod,１,,B,Serial,'/socket/2', 9600,,no,None,,3,,,,,Main,eur,,２．５０,15m,")
	same(t, "the files", typed.files(), plain.files())
}

func TestAWrongAnswerIsExplainedAndAskedAgain(t *testing.T) {
	plain, slips := newDesk(t), newDesk(t)
	plain.gateFrom(plainAnswers)
	_, said := slips.gateFrom("north gate,\x1b[A,,maybe,,,,4,ttyUSB0,1,fast,5,,e,,?,,1,2,,64,,,,,3,,0,1,,,,euro,EUR,Dublin,,2.505,2.50,soon,,")
	same(t, "the files", slips.files(), plain.files())
	says(t, said, "is not an id", "arrow key", "type one of: yes, no", "needs an answer", "no number 4", "a whole path", "not a whole number",
		"use 300 to", "type one of: entry, exit, both", `"hikvision-anpr"`, "already used by io.relays.port", "use 0 to 63",
		"already used by lane[1].open.line", "ISO 4217", "IANA", `"2.505"`, "not a duration")
}

func TestGPIOHasNoGuessedLevelOrLine(t *testing.T) {
	d := newDesk(t)
	gate, said := d.gateFrom(",yes,gpio,,1,,low,exit,nedap-lumo,2,19200,,17,17,22,23,")
	same(t, "questions with no suggestion", strings.Count(said, "needs an answer"), 3)
	lane := gate.Lanes[0]
	same(t, "the chip", gate.Boards["relays"].Chip, "pinctrl-bcm2711")
	same(t, "lines", []int{lane.Open.Line, lane.ArmingLoop.Line, lane.SafetyLoop.Line, lane.Camera.Baud}, []int{17, 22, 23, 19200})
	same(t, "levels", []config.Level{lane.Open.Active, lane.ArmingLoop.Active}, []config.Level{config.ActiveLow, config.ActiveLow})
	same(t, "a cloud, and the number of files", []bool{gate.Cloud != nil, len(d.files()) == 1}, []bool{true, true})
	says(t, said, "boomgate enroll")
}

func TestANetworkCameraGetsAPasswordThatLasts(t *testing.T) {
	d := newDesk(t)
	const answers = ",yes,,1,,entry,hikvision-anpr,127.0.0.1,127.0.0.1:8090,,,,"
	gate, said := d.gateFrom(answers)
	password := strings.TrimSpace(d.files()["camera-in.password"])
	info, err := os.Stat(gate.Lanes[0].Camera.PasswordFile)
	must(t, err)
	if len(password) < 20 || strings.Contains(said, password) || info.Mode() != 0o600 {
		t.Errorf("the password is %q, with mode %v, after:\n%s", password, info.Mode(), said)
	}
	d.Replace = true
	d.gateFrom(answers)
	same(t, "the password after a second run", d.files()["camera-in.password"], password+"\n")
}

func TestAnAdapterIsFoundByUnpluggingIt(t *testing.T) {
	d := newDesk(t)
	// The list; an attempt with nothing pulled; one with the second pulled.
	looks := [][]Device{sockets, sockets, sockets, sockets, {sockets[0], sockets[2]}}
	d.Computer.Ports = func() (now []Device) {
		now, looks = append(now, looks[0]...), looks[1:]
		return now
	}
	gate, said := d.gateFrom(",yes,,?,,?,,,,entry,,1,,,,,")
	same(t, "the board's port", gate.Boards["relays"].Port, "/socket/2")
	says(t, said, "0 ports went away")
}

func TestNothingIsWrittenOrLostUntilTheLastAnswer(t *testing.T) {
	d := newDesk(t)
	for i, c := range plainAnswers {
		if c != ',' {
			continue
		}
		if _, err := d.answer(plainAnswers[:i]); err == nil || len(d.files()) > 0 {
			t.Fatalf("the answers %q gave %v and the files %q", plainAnswers[:i], err, d.files())
		}
	}
	_, err := d.answer(strings.Repeat("x", maxAnswer+1))
	says(t, err.Error(), "limit of 4096 bytes")

	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	silent, keyboard := io.Pipe()
	defer keyboard.Close()
	says(t, Run(interrupted, Options{GateFile: d.GateFile, Computer: d.Computer, In: silent, Out: io.Discard}).Error(), "nothing was written")

	d.gateFrom(plainAnswers)
	first := d.files()
	_, err = d.answer(plainAnswers)
	says(t, err.Error(), "--replace")
	d.Replace = true
	gate, _ := d.gateFrom("south,,,1,,entry,,2,,,,,")
	same(t, "the new gate", gate.ID, "south")
	same(t, "what was there", []string{d.files()["gate.toml.replaced-1"], d.files()[lotFile]}, []string{first["gate.toml"], first[lotFile]})
}

func TestPortsAreNamedByTheirSockets(t *testing.T) {
	root := t.TempDir()
	create := func(path string) string {
		path = filepath.Join(root, path)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		return path
	}
	for name, kind := range map[string]string{"ttyAMA0": "32\n", "ttyS0": "4\n", "ttyS1": "0\n", "ttyUSB0": "", "ttyUSB1": ""} {
		for path, text := range map[string]string{"dev/" + name: "", "sys/class/tty/" + name + "/device": "", "sys/class/tty/" + name + "/type": kind} {
			must(t, os.WriteFile(create(path), []byte(text), 0o600))
		}
	}
	must(t, os.WriteFile(create("sys/class/tty/console/active"), []byte("tty1 ttyS0\n"), 0o600))
	for link, device := range map[string]string{"by-path/usb-1": "ttyUSB1", "by-path/usbv2-1": "ttyUSB1", "by-path/usb-2": "ttyUSB0", "by-id/usb-FTDI": "ttyUSB1"} {
		must(t, os.Symlink("../../"+device, create("dev/serial/"+link)))
	}
	same(t, "ports", portsUnder(root), []Device{
		{Name: root + "/dev/ttyAMA0"},
		{root + "/dev/ttyS0", "the system's console, which must be turned off first"},
		{root + "/dev/serial/by-path/usb-2", "ttyUSB0"},
		{root + "/dev/serial/by-path/usb-1", "usb-FTDI"},
	})
}

func TestChipsThatShareALabelAreNamedByPath(t *testing.T) {
	chips := []Device{{"/dev/gpiochip0", "header"}, {"/dev/gpiochip1", "twin"}, {"/dev/gpiochip2", "twin"}}
	same(t, "chips", byLabel(chips), []Device{{"header", "/dev/gpiochip0"}, chips[1], chips[2]})
}
