package setup

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/boomgate/boomgate/config"
)

const (
	lotFile   = "lot.toml"
	boardName = `"relays"`
	// identify is the answer of somebody who does not know which port is which.
	identify = "?"
	none     = "none"
)

// interview drafts a gate file.
type interview struct {
	*dialogue
	computer Computer
	gate     *draft
	ports    []Device
	// active is the level that closes a GPIO relay. It is empty for a Modbus board.
	active string
	alone  bool
}

func (v *interview) askGate(dataDir string) {
	v.gate = newDraft(config.ParseGate, "# This computer's wiring. After a change: boomgate check, and restart the gate.")
	host, _, _ := strings.Cut(strings.ToLower(v.computer.Host), ".")
	if config.CheckID(host) != nil {
		host = ""
	}
	v.ask("This gate's id, unique in your fleet", host, v.gate.textFor("gate", strings.ToLower))
	v.gate.add("data_dir", strconv.Quote(dataDir))
	if v.alone = v.choose("Will it join a cloud", "no", "yes", "no") == "no"; v.alone {
		v.gate.add("lot_file", strconv.Quote(lotFile))
	} else {
		v.gate.begin("[cloud]", "cloud")
	}

	if v.ports = v.computer.Ports(); len(v.ports) == 0 {
		v.say("\nNo serial port was found. Where one is asked for, type the path that it will have.")
	} else {
		v.say("\nSerial ports. Give a number or a path, or %s to find an adapter by unplugging it.", identify)
		v.list(v.ports)
	}
	v.askBoard()
	directions := []config.Direction{config.Entry, config.Exit}
	if chosen := v.choose("\nWhich lanes", "both", "entry", "exit", "both"); chosen != "both" {
		directions = []config.Direction{config.Direction(chosen)}
	}
	for i, direction := range directions {
		v.askLane(i, direction)
	}
}

func (v *interview) askBoard() {
	v.gate.begin("[io.relays]", "io.relays")
	driver := v.choose("\nWhat drives the relays", string(config.BoardModbus), string(config.BoardModbus), string(config.BoardGPIO))
	v.gate.add("driver", strconv.Quote(driver))
	if driver == string(config.BoardModbus) {
		v.askPort("The relay board's", "")
		return
	}
	chips, suggestion := v.computer.Chips(), ""
	if v.list(chips); len(chips) == 1 {
		suggestion = "1"
	}
	v.ask("The chip's number, label or path", suggestion, func(answer string) error {
		chip, err := named(chips, answer)
		if err != nil {
			return err
		}
		return v.gate.textFor("chip")(chip)
	})
	// There is no suggestion, since a wrong guess holds the arm up.
	v.active = v.choose("Which level closes a relay", "", string(config.ActiveHigh), string(config.ActiveLow))
	v.say("Lines are the chip's own numbers, such as 17 for GPIO17, and not the header's pins.")
}

func (v *interview) askPort(whose, prefix string) {
	v.ask(whose+" port", "", func(answer string) error {
		port, err := named(v.ports, answer)
		if answer == identify {
			port, err = v.findByUnplugging()
		}
		if err != nil {
			return err
		} else if !filepath.IsAbs(port) {
			return errors.New("give a number from the list, or a whole path such as /dev/ttyUSB0")
		}
		return v.gate.textFor(prefix + "port")(v.listedName(port))
	})
	v.ask(whose+" baud rate", "9600", v.gate.numberFor(prefix+"baud"))
}

// listedName gives a port one name however it is typed, so that using it twice is seen.
func (v *interview) listedName(path string) string {
	if device, err := filepath.EvalSymlinks(path); err == nil {
		for _, port := range v.ports {
			if target, _ := filepath.EvalSymlinks(port.Name); target == device {
				return port.Name
			}
		}
	}
	return path
}

func (v *interview) findByUnplugging() (string, error) {
	before := v.computer.Ports()
	v.line("  Unplug its adapter, and press Enter. ")
	left := v.computer.Ports()
	gone := slices.DeleteFunc(before, func(port Device) bool {
		return slices.ContainsFunc(left, func(other Device) bool { return other.Name == port.Name })
	})
	if len(gone) != 1 {
		return "", fmt.Errorf("%d ports went away, so that does not tell; plug them in again", len(gone))
	}
	v.line("  It is " + gone[0].Name + ". Plug it into the same socket, and press Enter. ")
	return gone[0].Name, nil
}

func (v *interview) askLane(index int, direction config.Direction) {
	id := map[config.Direction]string{config.Entry: "in", config.Exit: "out"}[direction]
	v.say("\nThe %s, which is lane %q", direction, id)
	v.gate.begin("[[lane]]", fmt.Sprintf("lane[%d]", index+1))
	v.gate.add("id", strconv.Quote(id))
	v.gate.add("direction", strconv.Quote(string(direction)))
	v.askCamera(id)

	relay, input := strconv.Itoa(index), ""
	if v.active != "" {
		relay, input = "", string(config.ActiveLow)
	} else {
		v.say("The board's terminal 1 is line 0.")
	}
	v.ask("The relay's line", relay, v.lineFor("open", v.active))
	for _, loop := range [][2]string{{"arming_loop", "before"}, {"safety_loop", "under"}} {
		v.ask("The input line of the loop "+loop[1]+" the arm", none, func(answer string) error {
			if strings.HasPrefix(none, strings.ToLower(answer)) {
				return nil
			}
			return v.lineFor(loop[0], input)(answer)
		})
	}
}

func (v *interview) askCamera(lane string) {
	v.ask("The camera: serial, or a preset (? lists them)", string(config.CameraSerial), func(answer string) error {
		if answer = strings.ToLower(answer); answer == string(config.CameraSerial) {
			return v.gate.textFor("camera.driver")(answer)
		}
		return v.gate.textFor("camera.preset")(answer)
	})
	if v.gate.faultIn("camera.port") != nil {
		v.askPort("The camera's", "camera.")
		return
	}
	v.ask("This computer's address on the camera's network, and a port, such as 192.168.1.10:8090", "", v.gate.textFor("camera.listen"))
	v.gate.add("camera.password_file", strconv.Quote("camera-"+lane+".password"))
}

// lineFor takes an answer as the line of a relay or a loop. A Modbus board's has no active level.
func (v *interview) lineFor(name, active string) func(string) error {
	return func(answer string) error {
		next := *v.gate
		next.add(name+".io", boardName)
		if active != "" {
			next.add(name+".active", strconv.Quote(active))
		}
		err := next.numberFor(name + ".line")(answer)
		if err == nil {
			*v.gate = next
		}
		return err
	}
}

func (v *interview) askLot() *draft {
	lot := newDraft(config.ParseLot, "# This car park's prices and policy. After a change: boomgate check, and restart the gate.")
	v.say("\nThe prices")
	v.ask("The lot's id", "main", lot.textFor("lot", strings.ToLower))
	lot.add("version", "1")
	v.ask("Its currency, such as EUR or CNY", "", lot.textFor("currency", strings.ToUpper))
	v.ask("Its time zone", v.computer.TimeZone, lot.textFor("time_zone"))
	lot.begin("[[tariff]]", "tariff[1]")
	v.ask("The price of each started hour", "", func(answer string) error {
		return lot.try("steps", fmt.Sprintf(`[{ every = "1h", price = %q }]`, answer))
	})
	v.ask("How many minutes are free", "15", lot.textFor("free", func(answer string) string {
		if _, err := strconv.Atoi(answer); err == nil {
			answer += "m"
		}
		return answer
	}))
	return lot
}
