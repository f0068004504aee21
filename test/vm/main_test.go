//go:build vm

// Package vm tests what "make deb" has built: on Debian under QEMU, and under qemu-user. Run it with "make test-vm".
package vm

import (
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

var (
	guestDir = flag.String("guest", "", "the folder that guest/build.sh has filled")
	version  = flag.String("version", "", "the version of the packages in dist")
	cuts     = flag.Int("cuts", 3, "how many times the power is cut")
)

const (
	moduleRoot = "../.."
	// patience allows for emulation on a busy computer.
	patience = 3 * time.Minute
)

func packageFile(program, arch string) string {
	return fmt.Sprintf("%s/dist/%s_%s_%s.deb", moduleRoot, program, *version, arch)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	must(t, rig.Await(t.Context(), patience, check))
}

// is returns an error unless a value prints as want.
func is[T any](what string, got T, want string) error {
	if text := fmt.Sprint(got); text != want {
		return fmt.Errorf("%s: got %s, want %s", what, text, want)
	}
	return nil
}

func holds(text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%q is not in:\n%s", part, text)
		}
	}
	return nil
}

// run runs a command on this computer.
func run(t *testing.T, words ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", words, err, output)
	}
	return strings.TrimSpace(string(output))
}

// supervise ends a process with the test, and shows its log if the test has failed.
func supervise(t *testing.T, process *rig.Process) {
	t.Cleanup(func() {
		if process.Kill(); t.Failed() {
			t.Log(process.Log())
		}
	})
}
