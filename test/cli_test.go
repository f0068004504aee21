package test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/cli",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", binDir)
			return errors.Join(
				os.CopyFS(filepath.Join(env.WorkDir, "plain"), os.DirFS("testdata/plain")),
				os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS(filepath.Join(moduleRoot, "config/examples"))),
			)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is "exits STATUS PROGRAM ARGS...". Unlike "! exec", it tells a refusal from a panic.
func exits(script *testscript.TestScript, _ bool, args []string) {
	err := script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		script.Fatalf("want exit status %s, got %v", args[0], err)
	}
}

type outcome struct {
	stdout, stderr string
	status         int
}

// run runs a command to its end.
func run(t *testing.T, name string, args ...string) outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 4*patience)
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, name, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func (o outcome) want(t *testing.T, status int) outcome {
	t.Helper()
	if o.status != status {
		t.Fatalf("exit status %d, want %d:\n%s%s", o.status, status, o.stdout, o.stderr)
	}
	return o
}

func (g *gate) command(name string) outcome {
	g.t.Helper()
	return run(g.t, filepath.Join(binDir, "boomgate"), name, "--config", g.GateFile)
}

// relays says whether the entry's and the exit's relays are closed.
func (g *gate) relays() [2]bool {
	return [2]bool{g.Board.Active(rig.EntryRelay), g.Board.Active(rig.ExitRelay)}
}

func TestRelaysAreOffAfterStartAndAfterSIGTERM(t *testing.T) {
	t.Parallel()
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}})
	g.Board.SetRelay(rig.EntryRelay, true)
	g.start()
	eventually(t, func() error { return same("relays", g.relays(), [2]bool{}) })

	g.enter("AB123")
	g.Board.SetRelay(rig.ExitRelay, true)
	must(t, g.Stop())
	must(t, same("relays", g.relays(), [2]bool{}))
}

func TestReleaseTurnsOffOnlyTheGatesRelays(t *testing.T) {
	t.Parallel()
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}})
	const lights = 7
	for _, relay := range []int{rig.EntryRelay, rig.ExitRelay, lights} {
		g.Board.SetRelay(relay, true)
	}
	g.command("release").want(t, 0)
	must(t, same("relays", g.relays(), [2]bool{}))
	must(t, same("a relay that the gate file does not name", g.Board.Active(lights), true))

	must(t, g.Board.Unplug())
	must(t, contains("the message", g.command("release").want(t, 1).stderr, "io.board", filepath.Join(g.Dir, "board")))
}

func TestSecondAgentOnOneStoreIsRefused(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	must(t, contains("the message", g.command("run").want(t, 1).stderr, "gate-data"))
	g.enter("AB123")
}

func TestTimedDemoLosesNothing(t *testing.T) {
	t.Parallel()
	demo := run(t, filepath.Join(binDir, "boomgate-sim"), "demo", "--for", "3s", "--json").want(t, 0)
	must(t, contains("the banner", demo.stderr, "Booth page", "http://127.0.0.1:"))
	summary := decode[fields](t, demo.stdout)
	count := func(name string) int { return decode[int](t, string(summary[name])) }
	// How far the cars get in three seconds depends on the machine.
	if count("lost") != 0 || count("entered") == 0 || count("paid") > count("entered") || count("exited") > count("entered") {
		t.Errorf("the summary is %s", demo.stdout)
	}
	event := decode[struct {
		Map           string
		Sold, Arrived int
	}](t, string(summary["event"]))
	must(t, contains("the banner", demo.stderr, "Event map   "+event.Map+"\n"))
	if event.Sold != 6 || event.Arrived == 0 {
		t.Errorf("the event is %+v", event)
	}
}
