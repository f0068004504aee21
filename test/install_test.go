//go:build services

package test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// makeInstall runs make install on the programs under test, away from the checkout's own bin folder.
func makeInstall(t *testing.T, variables ...string) {
	t.Helper()
	dir := t.TempDir()
	root, err := filepath.Abs(moduleRoot)
	must(t, err)
	for _, name := range []string{"Makefile", "systemd", "config"} {
		must(t, os.Symlink(filepath.Join(root, name), filepath.Join(dir, name)))
	}
	must(t, os.Symlink(binDir, filepath.Join(dir, "bin")))
	run(t, "make", append([]string{"-C", dir, "-o", "bin/boomgate", "install"}, variables...)...).want(t, 0)
}

func TestInstallGivesAWorkingGateAndLeavesConfigAlone(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	makeInstall(t, "DESTDIR="+root)
	must(t, contains("the unit", readFile(t, filepath.Join(root, "usr/local/lib/systemd/system/boomgate.service")),
		"Type=notify\n", "WatchdogSec=", "ExecStart=/usr/local/bin/boomgate run --config /etc/boomgate/gate.toml\n"))
	config, err := os.ReadDir(filepath.Join(root, "etc/boomgate"))
	must(t, err)
	must(t, same("files in /etc/boomgate", len(config), 0))

	example := filepath.Join(root, "usr/local/share/boomgate/examples/gate.toml")
	checked := run(t, filepath.Join(root, "usr/local/bin/boomgate"), "check", "--config", example).want(t, 0)
	must(t, contains("the answer", checked.stdout, "gate north"))
}

func TestUnitsAreHardenedAndNeitherWaitNorGiveUp(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"boomgate.service", "boomgate-cloud.service"} {
		text, unit := readFile(t, filepath.Join(moduleRoot, "systemd", name)), filepath.Join(t.TempDir(), name)
		must(t, contains(name, text, "\nRestart=always\n", "\nStartLimitIntervalSec=0\n"))
		must(t, same("what "+name+" waits for", regexp.MustCompile(`(?m)^\w+=.*(network|time-sync).*\.target`).FindString(text), ""))

		writeFile(t, unit, text)
		// The threshold is in tenths.
		score := func() outcome { return run(t, "systemd-analyze", "security", "--offline=true", "--threshold=25", unit) }
		must(t, same("what systemd said of "+name, score().want(t, 0).stderr, ""))
		editFile(t, unit, "SystemCallErrorNumber=", "SystemCallFilter=\nSystemCallErrorNumber=")
		score().want(t, 1)
	}
}

func TestSystemdAcceptsTheInstalledUnit(t *testing.T) {
	t.Parallel()
	// systemd looks for the program at the path in the unit, so the prefix is a real folder.
	prefix := t.TempDir()
	makeInstall(t, "DESTDIR=/", "PREFIX="+prefix, "SYSCONFDIR="+filepath.Join(prefix, "etc"))
	unit := filepath.Join(prefix, "lib/systemd/system/boomgate.service")
	verify := func() outcome { return run(t, "systemd-analyze", "verify", "--recursive-errors=no", unit) }
	must(t, same("what systemd said", verify().want(t, 0).stderr, ""))

	editFile(t, unit, "Type=notify", "Type=nonsense")
	verify().want(t, 1)
}
