// Package doctor checks what a gate needs from its computer, and says how to mend it. It only ever reads a device.
package doctor

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/running"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/wire"
)

// Examine makes every check that it can. checkFiles names the faults in what the gate file refers to.
func Examine(ctx context.Context, gateFile string, checkFiles func(*config.Gate) error) *Report {
	report, files := &Report{}, topic{check: "files"}
	gate, err := configfile.Load(gateFile, config.ParseGate)
	if err != nil {
		report.add(files.fail(err.Error(), "correct the gate file; the other checks need it"))
		return report
	}
	report.Gate = gate.ID
	if err := checkFiles(gate); err != nil {
		report.add(files.fail(err.Error(), "correct each, and let the agent's user read every file"))
	} else {
		report.add(files.ok("%s and the files that it names have no faults", gateFile))
	}
	if os.Geteuid() == 0 {
		report.add(topic{check: "user"}.warn("root passes every test of permissions", "run this again as the agent's user: sudo -u boomgate boomgate doctor ..."))
	}
	findings, stopped := checkAgent(ctx, gate)
	report.add(findings...)
	system := os.DirFS("/sys")
	report.add(checkDevices(gate, stopped, system)...)
	report.add(checkNetworkCameras(gate, stopped)...)
	report.add(checkStationAPI(gate.StationAPI, stopped)...)
	report.add(checkClock(clock.System(), lastWritten(gate.DataDir), system)...)
	report.add(checkDisk(gate.DataDir)...)
	report.add(checkLAN(ctx, gate, stopped)...)
	if gate.Cloud != nil {
		report.add(checkCloud(ctx, gate, stopped)...)
	}
	return report
}

func checkAgent(ctx context.Context, gate *config.Gate) (findings []Finding, stopped bool) {
	t := topic{check: "agent"}
	switch agent, err := running.Find(ctx, gate); {
	case err != nil:
		return []Finding{t.fail(err.Error(), "give listen a fixed port on 127.0.0.1 and restart the agent, or stop it to have its devices checked")}, false
	case agent == nil:
		return []Finding{t.ok("it is stopped, so its devices are tried directly"), checkListen(topic{"listen", "booth page"}, gate.Listen)}, true
	default:
		findings = append(findings, t.ok("it is running on %s; its devices are left to it, and its alarms number %d", agent.URL, len(agent.Status.Alarms)))
		for _, standing := range agent.Status.Alarms {
			findings = append(findings, judgeAlarm(standing))
		}
		return findings, false
	}
}

func judgeAlarm(standing wire.Alarm) Finding {
	t := topic{"alarm", strings.TrimSpace(standing.Code + " " + standing.Subject)}
	const mend = "the running agent clears this once its cause is gone; stop the agent for a closer look"
	if alarm.Severity(standing.Severity) == alarm.Critical {
		return t.fail(standing.Text, mend)
	}
	return t.warn(standing.Text, mend)
}

func checkDevices(gate *config.Gate, stopped bool, system fs.FS) (findings []Finding) {
	ports := ports{stopped: stopped, users: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(gate.Boards)) {
		board, wiring, t := gate.Boards[name], linesOf(control.WiringOf(gate, name)), topic{"board", name}
		switch board.Driver {
		case config.BoardModbus:
			findings = append(findings, ports.check("board "+name, board.Serial, func(port port) []Finding {
				return checkModbus(t, port, board, wiring)
			})...)
		case config.BoardGPIO:
			if stopped {
				findings = append(findings, checkGPIO(t, board.Chip, wiring)...)
			}
			findings = append(findings, checkGPIORelease(t, system)...)
		default:
		}
	}
	for _, lane := range gate.Lanes {
		if lane.Camera.Driver == config.CameraSerial {
			findings = append(findings, ports.check("camera "+lane.ID, lane.Camera.Serial, nil)...)
		}
		if lane.Keypad != nil {
			findings = append(findings, ports.check("keypad "+lane.ID, lane.Keypad.Serial, nil)...)
		}
		if lane.Scanner != nil {
			findings = append(findings, ports.check("scanner "+lane.ID, lane.Scanner.Serial, nil)...)
		}
		if lane.Sign != nil && lane.Sign.Driver == config.SignLED {
			findings = append(findings, ports.check("sign "+lane.ID, lane.Sign.Serial, nil)...)
		}
	}
	return findings
}

// wiredLines are in order. Two lanes under one arm share some.
type wiredLines struct{ outputs, inputs []int }

func linesOf(wiring drivers.Wiring) wiredLines {
	outputs, inputs := map[int]bool{}, map[int]bool{}
	for _, output := range wiring.Outputs {
		outputs[output.Line] = true
	}
	for _, input := range wiring.Inputs {
		inputs[input.Line] = true
	}
	return wiredLines{slices.Sorted(maps.Keys(outputs)), slices.Sorted(maps.Keys(inputs))}
}
