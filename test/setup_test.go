package test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestInitWritesFilesThatRunBothLanes(t *testing.T) {
	t.Parallel()
	g := newGate(t, rig.Wiring{Gate: "north"})
	command := program("boomgate").Command("init", "--config", g.GateFile, "--replace")
	answers := fmt.Sprintf("north,,,%[1]s/board,,,,%[1]s/camera-in,,,,,,%[1]s/camera-out,,,,,,EUR,Europe/Dublin,2.50,0,", g.Dir)
	command.Stdin = strings.NewReader(strings.ReplaceAll(answers, ",", "\n"))
	if said, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, said)
	}
	editFile(t, g.GateFile, "data_dir", fmt.Sprintf("listen = %q\ndata_dir", rig.AnyPort))
	g.start()
	g.enter("AB123")
	must(t, same("the fee", g.drive("out", "AB123", "unpaid").Due, 250))
	g.takeCash("AB123", 250).want(http.StatusOK)
	g.awaitCar("out", "AB123", "paid")
	g.wantPulses(1, 1)
}

// supportBundle returns the text of each part.
func (g *gate) supportBundle(log string) map[string]string {
	t := g.t
	t.Helper()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "log"), log)
	args := []string{"support-bundle", "--config", g.GateFile, "--log", filepath.Join(dir, "log"), "--out", filepath.Join(dir, "bundle.zip")}
	runTool(t, args...).want(t, 0)
	must(t, contains("the refusal", runTool(t, args...).want(t, 1).stderr, "bundle.zip exists"))
	archive, err := zip.OpenReader(filepath.Join(dir, "bundle.zip"))
	must(t, err)
	defer archive.Close()
	parts := map[string]string{}
	for _, file := range archive.File {
		text, err := fs.ReadFile(archive, file.Name)
		must(t, err)
		parts[file.Name] = string(text)
	}
	return parts
}

func TestSupportBundleHoldsNoSecretPlateOrName(t *testing.T) {
	t.Parallel()
	lot := rig.Lot{Keys: "emergency_plates = ['Doctor9'] # the owner's is Comment7"}
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &lot, Uplink: rig.Uplink(deadBroker(t)) + "username = 'north'\npassword_file = 'broker.password'\n"})
	editFile(t, g.GateFile, rig.AnyPort+`"`, fixedAddress(t)+`"`)
	editFile(t, g.GateFile, `"camera-out"`, `"camera-out", template = "{plate},{confidence}"`)
	writeFile(t, filepath.Join(g.Dir, "broker.password"), "broker-"+secretWord)
	staff := staffTable(t, "Winifred", "supervisor")
	writeFile(t, g.LotFile, readFile(t, g.LotFile)+staff)
	lobby, _ := g.wireStations("")
	g.start()
	staffAt(g, "Winifred")
	g.read("in", "ZX42QRT")
	eventually(t, func() error { return same("pulses", g.Board.Pulses(rig.EntryRelay), 1) })
	// A frame that does not fit is quoted in an alarm, and so in the log, the status and the doctor's report.
	misfits := []string{"京AZ9X87", "vanity", "90210777", "KL 55 MNO"}
	for _, plate := range misfits {
		g.read("out", plate)
		eventually(t, func() error { return contains("the log", g.Log(), plate) })
	}
	must(t, contains("the log", g.Log(), "Winifred"))
	must(t, contains("the doctor's report", g.command("doctor").stdout, "KL 55 MNO"))
	tokens, err := filepath.Glob(filepath.Join(g.Dir, "gate-data/*.token"))
	must(t, err)
	installerToken := strings.TrimSpace(readFile(t, tokens[0]))
	private := append([]string{"AZ9X87", "MNO", "ZX42QRT", "Doctor9", "DOCTOR9", "Comment7", "Winifred", secretWord, lobby.Token, installerToken,
		regexp.MustCompile(`pin_hash = ["'].*(\S{16})["']`).FindStringSubmatch(staff)[1]}, misfits...)
	wantNonePrivate := func(parts map[string]string) {
		t.Helper()
		for name, text := range parts {
			for _, word := range private {
				if strings.Contains(text, word) {
					t.Errorf("%s holds %q:\n%s", name, word, text)
				}
			}
		}
	}

	parts := g.supportBundle(g.Log() + "panic: ZX42QRT broker-" + secretWord + " " + lobby.Token + " " + installerToken + "\n")
	wantNonePrivate(parts)
	must(t, same("what is missing", parts["missing.txt"], ""))
	must(t, contains("the log", parts["log.txt"], `msg="gate running" gate=north version=`, "msg=pulse lane=in", `lane \"out\"`, `sent \"xxx#x##\"`))
	must(t, contains("the status", parts["status.json"], `"inside": 1`, `sent \"xx ## xxx\"`))
	must(t, contains("the doctor's report", parts["doctor.txt"], "alarm camera out", `the template "{plate},{confidence}"`))
	must(t, contains("the gate file", parts["gate.txt"], `lane[2].camera.port = "camera-out"`, `cloud.password_file = "broker.password"`))
	must(t, contains("the lot file", parts["lot.txt"], `tariff[1].steps[1].price = "5.00"`, "staff[1].pin_hash = ***"))
	must(t, contains("the data folder", parts["data.txt"], "gate.db"))

	// A gate that cannot start needs a bundle most, and its faults quote the files.
	must(t, g.Stop())
	editFile(t, g.GateFile, "username", "password = 'typed-"+secretWord+"'\nsync = 'Winifred'\nusername")
	must(t, os.Remove(g.LotFile))
	parts = g.supportBundle(g.command("run").want(t, 1).stderr)
	wantNonePrivate(parts)
	must(t, contains("the log", parts["log.txt"], `cloud.password: unknown key; the nearest known key is "`))
	must(t, contains("what is missing", parts["missing.txt"], "lot.txt: ", "status.json: the gate file has faults"))
}
