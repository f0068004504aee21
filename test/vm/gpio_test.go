//go:build vm

package vm

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// The lines of the simulated chip, as followTheManual wires them.
const (
	entryRelay = 0
	exitRelay  = 1
	armingLoop = 2
	safetyLoop = 3
)

const (
	tracing = "/sys/kernel/tracing"
	simLine = "/sys/devices/platform/gpio-sim.0/gpiochip0/sim_gpio"
)

// traceGPIO has the kernel note every level that a line is set to.
func (m *machine) traceGPIO() {
	m.sh("cd " + tracing + "; echo 'get == 0' >events/gpio/gpio_value/filter; echo 1 >events/gpio/gpio_value/enable")
}

var levelSet = regexp.MustCompile(`([\d.]+): gpio_value: (\d+) set ([01])`)

// pulses are the lengths of those that a line has begun. One that nothing has ended has length 0.
func (m *machine) pulses(line int) (lengths []time.Duration) {
	m.t.Helper()
	// The trace numbers the lines of all chips together.
	base, err := strconv.Atoi(m.sh("cat /sys/class/gpio/gpiochip*/base"))
	must(m.t, err)
	var rose time.Duration
	for _, set := range levelSet.FindAllStringSubmatch(m.sh("cat "+tracing+"/trace"), -1) {
		at, err := time.ParseDuration(set[1] + "s")
		must(m.t, err)
		switch high := set[3] == "1"; {
		case set[2] != strconv.Itoa(base+line):
		case high && rose == 0:
			rose, lengths = at, append(lengths, 0)
		case !high && rose != 0:
			rose, lengths[len(lengths)-1] = 0, at-rose
		}
	}
	return lengths
}

// awaitPulse waits for one more pulse than a line has had to end, and returns its length.
func (m *machine) awaitPulse(line, had int) (length time.Duration) {
	m.t.Helper()
	eventually(m.t, func() error {
		pulses := m.pulses(line)
		if len(pulses) != had+1 || pulses[had] == 0 {
			return fmt.Errorf("line %d has had the pulses %v, and should have ended %d", line, pulses, had+1)
		}
		length = pulses[had]
		return nil
	})
	return length
}

// setLoop closes or opens a dry contact to ground, and waits for the gate to see it.
func (m *machine) setLoop(line int, occupied bool) {
	m.t.Helper()
	pull, state := "pull-up", "clear"
	if occupied {
		pull, state = "pull-down", "occupied"
	}
	m.sh(fmt.Sprintf("echo %s >%s%d/pull", pull, simLine, line))
	m.await(askGate+"/lanes", fmt.Sprintf("%q:%q", map[int]string{armingLoop: "arming_loop", safetyLoop: "safety_loop"}[line], state))
}

// enter takes a car over both loops, and returns the length of its one pulse.
func (m *machine) enter(plate string) time.Duration {
	m.t.Helper()
	had := len(m.pulses(entryRelay))
	m.setLoop(armingLoop, true)
	must(m.t, m.camera.Send(plate))
	length := m.awaitPulse(entryRelay, had)
	m.setLoop(safetyLoop, true)
	m.setLoop(armingLoop, false)
	m.setLoop(safetyLoop, false)
	m.await(askGate+"/stays?plate="+plate, `"entry_passage":"passed"`)
	must(m.t, is("pulses for one car", len(m.pulses(entryRelay))-had, "1"))
	return length
}

func driveIn(m *machine) {
	length := m.enter("ZX42QRT")
	if m.t.Logf("the line was high for %v", length); length < 500*time.Millisecond {
		m.t.Error("that is shorter than the gate file's pulse")
	}
	must(m.t, is("the exit's pulses", m.pulses(exitRelay), "[]"))
}

// plugInTheExit would fail if the unit's list of devices had been made without the USB serial driver.
func plugInTheExit(m *machine) {
	m.await(askGate+"/status", `"code":"camera"`)
	// The adapter stays in until the machine ends.
	usb := m.dial("usb")
	m.scratch.OnClose(usb.Close)
	m.await(askGate+"/status", `"alarms":[]`)
	_, err := fmt.Fprint(usb, "ZX42QRT\r\n")
	must(m.t, err)
	m.awaitPulse(exitRelay, 0)
}

// killDuringAPulse goes by the trace, since a simulated line falls by itself where a Raspberry Pi's does not.
func killDuringAPulse(m *machine) {
	// A restarted agent would lower the line too.
	m.override("Restart=no")
	m.sh(`sed -i '/^open.line = 1$/a open.pulse = "10s"' /etc/boomgate/gate.toml; systemctl restart boomgate`)
	had, agent := len(m.pulses(exitRelay)), m.property("MainPID")
	m.sh(fmt.Sprintf(`sudo -u boomgate boomgate pulse --lane out --reason test >/dev/null 2>&1 &
		until read -r level <%s%d/value && [ $level = 1 ]; do sleep 0.05; done; kill -KILL %s`, simLine, exitRelay, agent))
	m.await("systemctl is-failed boomgate")
	m.t.Logf("the line was set low %v after it rose", m.awaitPulse(exitRelay, had))
	must(m.t, holds(m.property("ExecStopPost"), "code=exited ; status=0"))
	m.override()
	m.sh("systemctl start boomgate")
	must(m.t, is("pulses after starting again", len(m.pulses(exitRelay))-had, "1"))
}
