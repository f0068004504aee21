package test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// moduleRoot is where go.mod is, seen from this package.
const moduleRoot = ".."

// binDir holds the programs under test.
var binDir string

func program(name string) rig.Program { return rig.Program{filepath.Join(binDir, name)} }

func TestMain(m *testing.M) {
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) (err error) {
	// These tests mostly wait, so more can run than there are cores. The command line still decides.
	if err := flag.Set("test.parallel", "8"); err != nil {
		return err
	}
	scratch, err := rig.NewScratch("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()

	binDir = scratch.Path("bin")
	// No -trimpath, so that the packages compiled for the other tests are reused.
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binDir+"/", "./cmd/...")
	build.Dir, build.Env = moduleRoot, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	if err := startSharedServers(scratch); err != nil {
		return err
	}
	m.Run()
	return nil
}
