package test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// patience is only ever used up by a test that fails.
const patience = 45 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until check returns nil, and fails with its last error.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	must(t, rig.Await(t.Context(), patience, check))
}

// same returns an error unless two values are equal.
func same[T any](what string, got, want T) error {
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("%s (-want +got):\n%s", what, diff)
	}
	return nil
}

// contains returns an error unless a text holds every part.
func contains(what, text string, parts ...string) error {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return fmt.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
	return nil
}

func logOnFailure(t *testing.T, name string, log func() string) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("log of %s:\n%s", name, log())
		}
	})
}

// supervise ends a process with the test, and shows its log if the test has failed.
func supervise(t *testing.T, name string, process *rig.Process) {
	logOnFailure(t, name, process.Log)
	t.Cleanup(process.Kill)
}

func fixedAddress(t *testing.T) string {
	t.Helper()
	address, err := rig.FixedAddress()
	must(t, err)
	return address
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// editFile replaces the first occurrence of a text, which must be there.
func editFile(t *testing.T, path, old, replacement string) {
	t.Helper()
	text := readFile(t, path)
	must(t, contains(path, text, old))
	writeFile(t, path, strings.Replace(text, old, replacement, 1))
}
