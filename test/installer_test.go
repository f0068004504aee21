package test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/boomgate/boomgate/internal/capture"
	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// newSiteWork is a stopped gate whose page has a fixed port, where the installer's tools can find it.
func newSiteWork(t *testing.T, uplink string) *gate {
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}, Uplink: uplink, ExitLoop: true})
	editFile(t, g.GateFile, rig.AnyPort+`"`, fixedAddress(t)+`"`)
	return g
}

func runTool(t *testing.T, args ...string) outcome {
	t.Helper()
	return run(t, filepath.Join(binDir, "boomgate"), args...)
}

// startTool waits for a tool that keeps running to say something.
func startTool(t *testing.T, says string, args ...string) *rig.Process {
	t.Helper()
	tool, err := rig.Start(program("boomgate").Command(args...))
	must(t, err)
	supervise(t, args[0], tool)
	_, err = tool.AwaitLog(t.Context(), regexp.MustCompile(says))
	must(t, err)
	return tool
}

// holdPort has another program keep a port open.
func holdPort(t *testing.T, path string) {
	port, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOCTTY, 0)
	must(t, err)
	defer port.Close()
	command := exec.Command("sleep", "600")
	command.Stdin = port
	holder, err := rig.Start(command)
	must(t, err)
	t.Cleanup(holder.Kill)
}

// doctor checks that just these things fail, each with a mend, and returns all findings as text.
func (g *gate) doctor(failing ...string) (text string) {
	g.t.Helper()
	said := runTool(g.t, "doctor", "--json", "--config", g.GateFile).want(g.t, min(1, len(failing)))
	var failed []string
	for _, f := range decode[struct {
		Findings []struct{ Check, Subject, Outcome, Detail, Mend string }
	}](g.t, said.stdout).Findings {
		about := strings.TrimSpace(f.Check + " " + f.Subject)
		text += fmt.Sprintf("%s %s: %s; %s\n", f.Outcome, about, f.Detail, f.Mend)
		if f.Outcome == "failed" && f.Mend != "" {
			failed = append(failed, about)
		}
	}
	must(g.t, same("the failures in\n"+text, failed, failing))
	return text
}

func TestDoctorPassesASoundGateAndChangesNothing(t *testing.T) {
	t.Parallel()
	g := newSiteWork(t, rig.Uplink(startLoneBroker(t)))
	g.Board.SetRelay(rig.ExitRelay, true)
	g.Board.SetInput(rig.ExitLoop, true)
	g.Board.SetFaults(hardware.Faults{Echo: true, Trickle: true})
	must(t, contains("the findings", g.doctor(), "ok port camera in", "relays [1] closed", "these read 1: [0]", "ok broker", "clock time", "disk sync", "disk space"))
	must(t, same("commands to the board", g.Board.Requests(hardware.WriteCoil), 0))
	if _, err := os.Stat(filepath.Join(g.Dir, "gate-data")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the data directory was made: %v", err)
	}
}

func TestDoctorNamesEveryFaultInOneRun(t *testing.T) {
	t.Parallel()
	g := newSiteWork(t, rig.Uplink("tcp://"+fixedAddress(t)))
	taken, err := net.Listen("tcp", rig.AnyPort)
	must(t, err)
	defer taken.Close()
	writeFile(t, g.GateFile, readFile(t, g.GateFile)+fmt.Sprintf(`
[io.pins]
driver = "gpio"
chip = "no-such-chip"

[[lane]]
id = "side"
direction = "entry"
camera = { driver = "json", listen = %q, password_file = "missing.password" }
open = { io = "pins", line = 17, active = "low" }
sign = { driver = "led", port = "alias" }
`, taken.Addr()))
	must(t, os.Symlink("board", filepath.Join(g.Dir, "alias")))
	writeFile(t, filepath.Join(g.Dir, "gate-data"), "")
	g.Board.SetFaults(hardware.Faults{Dead: true})
	must(t, g.In.Unplug())
	holdPort(t, filepath.Join(g.Dir, "camera-out"))

	text := g.doctor("files", "board board", "board board", "board pins", "port camera in", "port camera out", "port sign side", "listen camera side", "disk access", "broker")
	must(t, contains("the findings", text, "missing.password", "A and B wires", "does not exist", `in use by "sleep"`, "also the port of board", "ss -ltnp", "firewall"))

	editFile(t, g.GateFile, "direction", "directon")
	must(t, contains("the report", runTool(t, "doctor", "--config", g.GateFile).want(t, 1).stdout, "failed   files: ", "directon: unknown key", "mend: "))
}

func TestDoctorExplainsAPortThatItsUserMayNotOpen(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("", "doctor")
	must(t, err)
	defer os.RemoveAll(dir)
	booth, err := rig.NewBooth(dir, rig.Wiring{Gate: "north", Lot: &rig.Lot{}})
	must(t, err)
	defer booth.Close()
	tool := filepath.Join(dir, "boomgate")
	must(t, errors.Join(os.Link(filepath.Join(binDir, "boomgate"), tool), os.Chmod(dir, 0o755), os.Chmod(booth.GateFile, 0o644), os.Chmod(filepath.Join(dir, "camera-in"), 0)))
	command := exec.Command(tool, "doctor", "--config", booth.GateFile)
	if os.Geteuid() == 0 {
		const nobody = 65534
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	report, err := command.Output()
	must(t, contains(fmt.Sprint("the report, with ", err), string(report), "failed   port camera in: user ", "mode 0000", "udev rule", "ok       port camera out"))
}

func TestDoctorLeavesARunningAgentItsPortsAndItsSession(t *testing.T) {
	t.Parallel()
	address := netip.MustParseAddrPort(fixedAddress(t))
	broker, err := server.NewServer(&server.Options{
		ServerName: "locked", DontListen: true, NoSigs: true, JetStream: true, StoreDir: t.TempDir(),
		MQTT: server.MQTTOpts{Host: address.Addr().String(), Port: int(address.Port()), Username: "north", Password: "right-horse"},
	})
	must(t, err)
	broker.Start()
	defer broker.Shutdown()
	must(t, same("whether the broker is ready", broker.ReadyForConnections(patience), true))
	sessions := func() (ids []uint64) {
		open, err := broker.Connz(&server.ConnzOptions{MQTTClient: "boomgate-gate-north"})
		must(t, err)
		for _, connection := range open.Conns {
			ids = append(ids, connection.Cid)
		}
		return ids
	}
	g := newSiteWork(t, rig.Uplink("tcp://"+address.String())+"sync = false\nusername = 'north'\npassword_file = 'password'\n")
	writeFile(t, filepath.Join(g.Dir, "password"), "wrong-horse")
	if text := g.doctor("broker"); !strings.Contains(text, "check username and password_file") || strings.Contains(text, "horse") {
		t.Errorf("a wrong password gave:\n%s", text)
	}

	writeFile(t, filepath.Join(g.Dir, "password"), "right-horse")
	g.start()
	g.awaitSynced()
	g.awaitAlarms()
	before := sessions()
	must(t, same("the agent's sessions", len(before), 1))
	text := g.doctor()
	must(t, contains("the findings", text, "it is running", "board is there, and was not opened", "camera-in is there, and was not opened", "ok broker"))
	must(t, same("the agent's sessions", sessions(), before))
	g.enter("AB123")

	g.Board.SetFaults(hardware.Faults{Dead: true})
	g.awaitAlarms("board")
	must(t, contains("the findings", g.doctor("alarm board board"), "no reply"))
}

func TestToolsKeepOffTheDevicesOfAnAgentThatCannotBeAsked(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	must(t, contains("the findings", g.doctor("agent"), "fixed port", "was not opened"))
	must(t, contains("the refusal", g.pulse("in", "test").want(t, 1).stderr, "nothing was pulsed"))
	file := filepath.Join(g.Dir, "in.capture")
	must(t, contains("the refusal", runTool(t, "capture", "--config", g.GateFile, "--lane", "in", "--out", file).want(t, 1).stderr, `in use by "boomgate"`))
	g.wantPulses(0, 0)
}

func (g *gate) pulse(laneID, reason string) outcome {
	g.t.Helper()
	return runTool(g.t, "pulse", "--config", g.GateFile, "--lane", laneID, "--reason", reason)
}

func TestPulseIsRecordedAndSentOnceWithTheAgentStoppedOrRunning(t *testing.T) {
	t.Parallel()
	g := newSiteWork(t, "")
	wantRecord := func(laneID, note string) {
		t.Helper()
		record := regexp.MustCompile(`"kind":"opened","body":\{"lane":"` + laneID + `","reason":"test"[^}]*\},"personal":\{"note":"` + note + `"`)
		must(t, same("whether the store has "+note, record.MatchString(readFile(t, filepath.Join(g.Dir, "gate-data", "gate.db"))), true))
	}
	g.Board.SetRelay(rig.EntryRelay, true)
	g.pulse("out", "new relay").want(t, 0)
	must(t, same("the relays", g.relays(), [2]bool{true, false}))
	wantRecord("out", "new relay")

	g.start()
	g.wantPulses(0, 1)
	g.pulse("in", "yearly service").want(t, 0)
	g.wantPulses(1, 1)
	wantRecord("in", "yearly service")
}

func TestNoRecordNoPulse(t *testing.T) {
	t.Parallel()
	g := newSiteWork(t, "")
	refused := func(laneID, reason, says string) {
		t.Helper()
		must(t, contains("the refusal", g.pulse(laneID, reason).want(t, 1).stderr, says))
		must(t, same("pulses", g.Board.Pulses(rig.EntryRelay), 0))
	}
	refused("side", "test", `no lane "side"`)
	refused("in", " \t", "give a reason")
	refused("in", strings.Repeat("x", 201), "200 characters")
	g.Board.SetFaults(hardware.Faults{Mute: true})
	refused("in", "test", "no reply")
	g.Board.SetFaults(hardware.Faults{})
	// A damaged store would be rebuilt. This one cannot be opened at all, even by root.
	store := filepath.Join(g.Dir, "gate-data", "gate.db")
	must(t, errors.Join(os.Remove(store), os.Symlink("gate.db", store)))
	refused("in", "test", "could not be recorded")
	holdPort(t, filepath.Join(g.Dir, "board"))
	refused("in", "test", `in use by "sleep"`)
}

func readCapture(t *testing.T, path string) (data []byte) {
	t.Helper()
	recorded, err := capture.Parse(path, strings.NewReader(readFile(t, path)))
	must(t, err)
	for _, chunk := range recorded.Chunks {
		data = append(data, chunk.Data...)
	}
	return data
}

func TestASitesCaptureDrivesAGateOnADesk(t *testing.T) {
	t.Parallel()
	site, desk := newSiteWork(t, ""), newSiteWork(t, "")
	file := filepath.Join(site.Dir, "in.capture")
	recorder := startTool(t, "recording", "capture", "--config", site.GateFile, "--lane", "in", "--out", file)
	const sent = "AB123\r\n\xbe\xa9A12345\r\n"
	_, err := site.In.Write([]byte(sent))
	must(t, err)
	eventually(t, func() error {
		return contains("what is shown", recorder.Log(), `read: "AB123"`, "alarm: the camera on "+filepath.Join(site.Dir, "camera-in"))
	})
	must(t, recorder.Stop())
	must(t, same("the capture", string(readCapture(t, file)), sent))
	must(t, contains("the refusal", runTool(t, "capture", "--config", site.GateFile, "--lane", "in", "--out", file).want(t, 1).stderr, "file exists"))

	link := filepath.Join(desk.Dir, "camera-in")
	must(t, contains("the refusal", runTool(t, "capture", "replay", file, "--link", link).want(t, 1).stderr, "file exists"))
	must(t, desk.In.Unplug())
	replay := startTool(t, "waiting", "capture", "replay", file, "--link", link, "--speed", "2")
	desk.start()
	eventually(t, func() error { return same("stays of AB123", len(desk.stays("AB123")), 1) })
	must(t, contains("the alarm", desk.awaitAlarms("camera"), `\xbe\xa9`))
	must(t, replay.Stop())
	if _, err := os.Lstat(link); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the link was left: %v", err)
	}
}

func TestEveryByteSurvivesReplayAndCapture(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, second, link := filepath.Join(dir, "first"), filepath.Join(dir, "second"), filepath.Join(dir, "port")
	var every []byte
	for b := range 256 {
		every = append(every, bytes.Repeat([]byte{byte(b)}, 100)...)
	}
	writeFile(t, first, "boomgate-capture 1 9600 8N1\n"+capture.Chunk{Data: every}.String())
	replay := startTool(t, "waiting", "capture", "replay", first, "--link", link)
	recorder := startTool(t, "recording", "capture", "--port", link, "--baud", "19200", "--out", second)
	eventually(t, func() error { return same("the last bytes shown", strings.Count(recorder.Log(), `\xff`), 100) })
	replay.Kill()
	eventually(t, func() error { return contains("the recorder's log", recorder.Log(), "lost "+link) })
	must(t, same("the bytes", readCapture(t, second), every))
	must(t, contains("the capture", readFile(t, second), "boomgate-capture 1 19200 8N1\n"))
}

func TestReplayThroughAPortSendsAllOrNothing(t *testing.T) {
	t.Parallel()
	g := newSiteWork(t, "")
	file, port := filepath.Join(g.Dir, "polls"), filepath.Join(g.Dir, "board")
	polls := "boomgate-capture 1 9600 8N1\n" + `0 "\x01\x01\x00\x00\x00\x08\x3d\xcc"` + "\n" + `600 "\x01\x01\x00\x00\x00\x08\x3d\xcc"` + "\n"
	writeFile(t, file, polls+"601 cut")
	must(t, contains("the refusal", runTool(t, "capture", "replay", file, "--port", port).want(t, 1).stderr, "polls:4: "))
	writeFile(t, file, polls)
	must(t, contains("the refusal", runTool(t, "capture", "replay", file, "--port", port, "--speed", "NaN").want(t, 1).stderr, "1 to 1000"))
	must(t, same("requests", g.Board.Requests(hardware.ReadCoils), 0))
	runTool(t, "capture", "replay", file, "--port", port, "--speed", "1000").want(t, 0)
	eventually(t, func() error { return same("requests", g.Board.Requests(hardware.ReadCoils), 2) })

	must(t, contains("the refusal", runTool(t, "capture", "--port", port, "--parity", "mark", "--out", file+"2").want(t, 1).stderr, "none, even or odd"))
	runTool(t, "capture", "--port", port, "--for", "100ms", "--out", file+"2").want(t, 0)
}
