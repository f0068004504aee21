package test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func (g *gate) storeFile() string { return filepath.Join(g.Dir, "gate-data", "gate.db") }

func (g *gate) archive(args ...string) outcome {
	g.t.Helper()
	return run(g.t, filepath.Join(binDir, "boomgate"), append(args, "--config", g.GateFile)...)
}

func (s *site) archive(args ...string) outcome {
	s.t.Helper()
	return run(s.t, filepath.Join(binDir, "boomgate-cloud"), append(args, "--config", filepath.Join(s.dir, "cloud.toml"))...)
}

func (o outcome) wantRefused(t *testing.T, mention string) {
	t.Helper()
	must(t, contains("the refusal", o.want(t, 1).stderr, mention))
}

func TestAGateWithARuinedStoreStartsAndIsRefilled(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline + staffTable(t, "Ann", "attendant")})
	g := s.startGate("north")
	g.enter("PAID1", "OWES2")
	s.pay("PAID1")
	visits := []visit{{Plate: "OWES2", Due: fee}, {Plate: "PAID1", Paid: fee}}
	s.awaitAgreement(visits, g)
	g.cut()
	g.enter("UNSENT3")
	visits = append(visits, visit{Plate: "UNSENT3", Due: fee})

	// With no meta page and no cloud, every fact is still there.
	g.Kill()
	text := []byte(readFile(t, g.storeFile()))
	clear(text[:2*os.Getpagesize()])
	writeFile(t, g.storeFile(), string(text))
	g.start()
	awaitVisits(t, g, visits...)
	g.drive("out", "PAID1", "paid")
	visits[1].Exit = "paid"
	g.mend()
	s.awaitAgreement(visits, g)
	s.awaitAlarm("rebuilt", true)

	// The file is cut under the running gate, which stops so that it can be started again.
	g.cut()
	must(t, os.Truncate(g.storeFile(), int64(2*os.Getpagesize())))
	_, _ = g.Stays(t.Context(), "") // It may have met the damage by itself, and gone.
	eventually(t, func() error { return contains("its last words", g.Log(), "\nthe store must be opened again") })
	g.Kill()
	g.start()
	g.awaitVersion(1)
	g.enter("VERYNEW4")
	must(t, same("the fee by the lot file that was kept", g.drive("out", "VERYNEW4", "unpaid").Due, fee))
	g.mend()
	s.awaitAgreement(append(visits, visit{Plate: "VERYNEW4", Due: fee}), g)

	g.crash()
	must(t, contains("the alarm", g.awaitAlarms("rebuilt"), "facts were saved"))
	const acknowledge = "/api/v1/alarms/rebuilt/acknowledge"
	g.post(acknowledge, `{}`).want(http.StatusUnauthorized)
	must(t, contains("the page", get(t, g.Client, "/"), `data-act="rebuilt"`, "have been rebuilt"))
	staffAt(g, "Ann")(http.MethodPost, acknowledge, `{}`).want(http.StatusNoContent)
	g.crash()
	g.awaitAlarms()
	s.awaitAlarm("rebuilt", false)
	must(t, contains("the page", get(t, g.Client, "/"), "Rebuilt records acknowledged", "Ann"))
	must(t, same("the first ruin", readFile(t, g.storeFile()+".ruined-1") == string(text), true))
	must(t, same("pulses", []int{g.Board.Pulses(rig.EntryRelay), g.Board.Pulses(rig.ExitRelay)}, []int{4, 1}))
}

func TestAGateStartsOnADiskThatTakesNoWriteAndCatchesUpWhenItDoes(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	g.enter("PAID1", "PAID2")
	g.takeCash("PAID1", fee).want(http.StatusOK)
	g.takeCash("PAID2", fee).want(http.StatusOK)
	must(t, g.Stop())

	var err error
	limited := rig.Program{"sh", "-c", `ulimit -S -f 0; echo "pid $$" >&2; exec "$@"`, "sh", filepath.Join(binDir, "boomgate")}
	g.GateProcess, err = rig.StartGate(t.Context(), limited, g.GateFile)
	must(t, err)
	supervise(t, "the gate with a full disk", g.Process)
	pid, err := strconv.Atoi(regexp.MustCompile(`pid (\d+)`).FindStringSubmatch(g.Log())[1])
	must(t, err)
	var limit unix.Rlimit
	must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &limit))
	setRoom := func(bytes uint64) {
		must(t, unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: limit.Max}, nil))
	}

	for i, plate := range []string{"PAID1", "PAID2"} {
		setRoom(0)
		must(t, same("the exit's arm", g.drive("out", plate, "paid").Arm, "lifted"))
		must(t, contains("the alarm", g.awaitAlarms("store"), "Cars can leave but not enter", "file too large"))
		g.drive("in", "REFUSED"+strconv.Itoa(i), "unrecorded")
		setRoom(limit.Max)
		g.awaitAlarms()
	}
	g.enter("THEN3")
	g.crash()
	g.awaitAlarms()
	awaitVisits(t, g, visit{Plate: "PAID1", Exit: "paid", Paid: fee}, visit{Plate: "PAID2", Exit: "paid", Paid: fee}, visit{Plate: "THEN3", Due: fee})
	g.wantPulses(3, 2)
}

func TestBackupsOfARunningCloudAndGateAreRestoredAndRefilled(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.newGate(rig.Wiring{Gate: "north"})
	editFile(t, g.GateFile, rig.AnyPort, fixedAddress(t))
	g.start()
	g.awaitVersion(1)
	g.enter("BEFORE1")
	early := s.order("BEFORE1").Paid()
	shelf := t.TempDir()
	ofCloud, ofGate := filepath.Join(shelf, "cloud.zip"), filepath.Join(shelf, "gate.zip")
	s.archive("backup", ofCloud).want(t, 0)
	g.archive("backup", ofGate).want(t, 0)
	g.archive("backup", ofGate).wantRefused(t, "exists")
	call(t, g.Client, http.MethodGet, "/api/v1/snapshot", "").want(http.StatusNotFound)
	entries, err := os.ReadDir(shelf)
	must(t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		must(t, err)
		must(t, same("the mode of "+entry.Name()+", and the files", []int{int(info.Mode()), len(entries)}, []int{0o600, 2}))
	}

	g.enter("CASH2", "PHONE3")
	late := s.order("PHONE3").Paid()
	s.notify(early)
	s.notify(late)
	g.takeCash("CASH2", fee).want(http.StatusOK)
	g.drive("out", "PHONE3", "paid")
	visits := []visit{{Plate: "BEFORE1", Paid: fee}, {Plate: "CASH2", Paid: fee}, {Plate: "PHONE3", Exit: "paid", Paid: fee}}
	s.awaitAgreement(visits, g)

	token := filepath.Join(s.dir, "admin.token")
	known := readFile(t, token)
	s.archive("restore", "--replace", ofCloud).wantRefused(t, "stop it first")
	s.Kill()
	s.archive("restore", ofCloud).wantRefused(t, "add --replace")
	s.archive("restore", "--replace", ofGate).wantRefused(t, "not of boomgate-cloud")
	must(t, os.Remove(token))
	must(t, contains("the report", s.archive("restore", "--replace", ofCloud).want(t, 0).stdout, ".replaced-1"))
	must(t, same("the token is back", readFile(t, token) == known, true))
	s.start()
	s.awaitAgreement(visits, g)
	for _, notice := range []rig.Notice{early, late} {
		must(t, same("a repeated notice", s.notify(notice), rig.Receipt{Honoured: true, Repeat: true}))
	}

	g.archive("restore", "--replace", ofGate).wantRefused(t, "stop it first")
	must(t, g.Stop())
	g.archive("restore", ofGate).wantRefused(t, "add --replace")
	newGate(t, rig.Wiring{Gate: "south", Lot: &rig.Lot{}}).archive("restore", ofGate).wantRefused(t, `a backup of gate "north"`)
	g.archive("backup", filepath.Join(shelf, "stopped.zip")).want(t, 0)
	before := readFile(t, g.storeFile())
	g.archive("restore", "--replace", ofGate).want(t, 0)
	must(t, same("what was replaced is kept", readFile(t, g.storeFile()+".replaced-1") == before, true))
	g.cable.SetCut(true)
	g.start()
	awaitVisits(t, g, visit{Plate: "BEFORE1", Due: fee})
	g.mend()
	s.awaitAgreement(visits, g)
	g.wantPulses(3, 1)
}

func TestTwoGatesWithOneIdentityRaiseAnAlarmAndLoseNothing(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	first, second := s.startGate("north"), s.newGate(rig.Wiring{Gate: "north"})
	first.enter("BEFORE1")
	must(t, first.Stop())
	must(t, os.CopyFS(filepath.Dir(second.storeFile()), os.DirFS(filepath.Dir(first.storeFile()))))
	first.start()
	second.start()
	first.enter("FIRST2")
	second.enter("SECOND3")
	second.takeCash("BEFORE1", fee).want(http.StatusOK)
	s.pay("SECOND3")
	s.awaitAlarm("twins", true)
	s.awaitAgreement([]visit{{Plate: "BEFORE1", Paid: fee}, {Plate: "FIRST2", Due: fee}, {Plate: "SECOND3", Paid: fee}}, first, second)
}
