//go:build vm

package vm

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// TestPackagesOnDebian is one booth computer's life, since every boot takes a minute.
func TestPackagesOnDebian(t *testing.T) {
	t.Parallel()
	gate, cloud := packageFile("boomgate", "amd64"), packageFile("boomgate-cloud", "amd64")
	m := newMachine(t, gate, cloud, nextRelease(t, gate), nextRelease(t, cloud))
	m.step("installing starts nothing", install)
	m.step("the manual leads to a running gate", followTheManual)
	m.step("a plate pulses a GPIO line and loops come back", driveIn)
	m.step("an adapter that is plugged in later works", plugInTheExit)
	m.step("a kill during a pulse leaves the line inactive", killDuringAPulse)
	m.step("the watchdog restarts a hung agent", hang)
	m.step("restarts never stop", failAgainAndAgain)
	m.step("the unit lets the gate see its clock's state", synchronise)
	m.step("the support bundle reads the journal", gatherSupport)
	m.step("the gate enrolls in the packaged cloud", joinTheCloud)
	m.step("upgrading and removing keep data and config", upgradeAndRemove)
	m.step("the manual's override widens the unit", widen)
}

// nextRelease is the same package under a higher version.
func nextRelease(t *testing.T, file string) string {
	dir := t.TempDir()
	tree, next := filepath.Join(dir, "tree"), filepath.Join(dir, "next-"+filepath.Base(file))
	run(t, "dpkg-deb", "--raw-extract", file, tree)
	run(t, "sed", "-i", "s/^Version: .*/&.1/", filepath.Join(tree, "DEBIAN/control"))
	run(t, "dpkg-deb", "--root-owner-group", "-Znone", "--build", tree, next)
	return next
}

func install(m *machine) {
	must(m.t, holds(m.sh("dpkg -i boomgate_*.deb"), "sudo boomgate init"))
	must(m.t, is("the version", m.sh("boomgate --version"), "boomgate version "+*version))
	must(m.t, is("the service", m.property("UnitFileState")+" "+m.property("ActiveState"), "disabled inactive"))
	must(m.t, is("owners", m.sh("stat -c %U:%G:%a /dev/gpiochip0 /var/lib/boomgate | xargs"), "root:gpio:660 boomgate:boomgate:700"))
	must(m.t, holds(m.sh("id -Gn boomgate"), "dialout", "gpio"))
	must(m.t, holds(m.sh("zcat /usr/share/man/man1/boomgate{,-init}.1.gz"), "boomgate-doctor(1)", "--replace"))
	m.sh(`bash -n /usr/share/bash-completion/completions/boomgate
		test -s /usr/share/zsh/vendor-completions/_boomgate -a -s /usr/share/fish/vendor_completions.d/boomgate.fish
		boomgate check --config /usr/share/boomgate/examples/gate.toml`)
}

func followTheManual(m *machine) {
	m.traceGPIO()
	m.sh("systemctl mask --now ModemManager")
	usb := m.dial("usb")
	m.await("ls /dev/serial/by-path/*")
	// The ports are the console, the camera, the board and the adapter.
	m.t.Log(m.init(",,gpio,,high,,,2,,0,2,3,,4,,1,,,,EUR,Europe/Dublin,2.50,"))
	must(m.t, holds(m.sh("cat /etc/boomgate/gate.toml"), `"/dev/ttyS1"`, `"/dev/serial/by-path/`, `chip = "header"`))
	m.t.Log(m.sh("sudo -u boomgate boomgate check; sudo -u boomgate boomgate doctor"))
	m.sh("sudo -u boomgate boomgate capture --lane in --out /var/lib/boomgate/in.capture >capture.log 2>&1 & echo $! >capture.pid")
	m.await("cat capture.log", "recording")
	must(m.t, m.camera.Send("CA1234"))
	m.await("cat capture.log", `read: "CA1234"`)
	m.sh("kill $(cat capture.pid)")
	m.await("test ! -e /proc/$(cat capture.pid)")
	must(m.t, is("pulses before any was asked for", m.pulses(entryRelay), "[]"))
	m.sh(`sudo -u boomgate boomgate pulse --lane in --reason "first installation"`)
	must(m.t, is("test pulses", len(m.pulses(entryRelay)), "1"))

	usb.Close()
	m.await("test ! -e /dev/ttyUSB0 && modprobe -r ftdi_sio usbserial")
	m.sh("systemctl enable --now boomgate")
	must(m.t, is("the network and the clock", m.sh("systemctl show --value -p ActiveState network-online.target time-sync.target | xargs"), "inactive inactive"))
	m.t.Log(m.sh("systemd-analyze security --threshold=25 boomgate | tail -1"))
	must(m.t, is("pulses after starting", len(m.pulses(entryRelay)), "1"))
}

func hang(m *machine) {
	hung := m.property("MainPID")
	m.sh("kill -STOP " + hung)
	m.await("journalctl -u boomgate", "Watchdog timeout", "Failed with result 'watchdog'")
	m.await("systemctl is-active boomgate && test ! -e /proc/" + hung)
	m.enter("WD3456")
}

func failAgainAndAgain(m *machine) {
	// Emulation may be too slow to meet systemd's usual limit of 5 starts in 10 s. So the limit is lowered,
	// and "+" leaves out the sandbox, which takes seconds to set up.
	m.override("StartLimitBurst=1", "RestartSec=0", "ExecStart=", "ExecStart=+/bin/false", "ExecStopPost=")
	must(m.t, is("the time in which starts are counted", m.property("StartLimitIntervalUSec"), "0"))
	m.sh("systemctl restart boomgate || true")
	m.await("test $(systemctl show boomgate --value -p NRestarts) -ge 6")
	m.override()
	m.await("systemctl is-active boomgate")
	m.enter("RS7890")
}

func synchronise(m *machine) {
	m.await(askGate+"/status", `"clock_trusted":false`)
	// This is the call to adjtimex that a time daemon makes: a small error, and no "unsynchronised" flag.
	m.sh(`perl -e '$timex = pack("L x4 q4 l x164", 0x14, 0, 0, 1000, 0, 0); syscall(159, $timex) >= 0 or die $!'`)
	m.await(askGate+"/status", `"clock_trusted":true`)
}

func gatherSupport(m *machine) {
	_, err := m.camera.Write([]byte("HALF42"))
	must(m.t, err)
	m.await("journalctl -u boomgate", "HALF42")
	m.t.Log(m.sh("boomgate support-bundle"))
	data, err := base64.StdEncoding.DecodeString(m.sh("base64 boomgate-support-*.zip"))
	must(m.t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(m.t, err)
	var all strings.Builder
	for _, file := range archive.File {
		text, err := fs.ReadFile(archive, file.Name)
		must(m.t, err)
		all.WriteString("== " + file.Name + "\n" + string(text))
	}
	must(m.t, holds(all.String(), "boomgate "+*version, "Watchdog timeout", `sent \"xxxx##\"`, "NRestarts=", "ttyUSB0", `"inside": `))
	for _, unwanted := range []string{"== missing.txt", "HALF42", "ZX42QRT", "WD3456"} {
		if strings.Contains(all.String(), unwanted) {
			m.t.Errorf("%q is in the bundle:\n%s", unwanted, &all)
		}
	}
}

const (
	token    = "/var/lib/boomgate-cloud/admin.token"
	askCloud = `curl -fsS -H "Authorization: Bearer $(cat ` + token + `)" http://127.0.0.1:8090/api/v1`
)

func joinTheCloud(m *machine) {
	m.sh(`dpkg -i boomgate-cloud_*.deb
		printf '[enrollment]\nhost = "127.0.0.1"\n' >>/etc/boomgate-cloud/cloud.toml
		systemctl enable --now boomgate-cloud`)
	m.t.Log(m.sh("systemd-analyze security --threshold=25 boomgate-cloud | tail -1"))
	m.await(askCloud + "/lots/main/config -X PUT --data-binary @/etc/boomgate/lot.toml")
	m.sh(`echo '[cloud]' >>/etc/boomgate/gate.toml
		boomgate-cloud gate add booth --lot main --token-file ` + token + ` | grep -o 'bge1_\S*' | sudo -u boomgate boomgate enroll
		systemctl restart boomgate`)
	must(m.t, holds(m.sh("boomgate-cloud gate list --token-file "+token), "booth"))
	m.await(askCloud+"/gates", `"online":true`, `"version":"`+*version+`"`)
	m.await(askCloud+"/lots/main/stays", "ZX42QRT", "RS7890")
}

func upgradeAndRemove(m *machine) {
	const config = "cat /etc/boomgate*/*.toml " + token
	before, old := m.sh(config), m.property("MainPID")
	wantKept := func() {
		m.t.Helper()
		must(m.t, is("the config", m.sh(config), before))
		m.await(askGate+"/stays", "ZX42QRT")
		m.await(askCloud+"/lots/main/stays", "ZX42QRT")
	}
	m.sh("dpkg -i next-*.deb; systemctl is-active boomgate boomgate-cloud; test ! -e /proc/" + old)
	wantKept()

	const stopped = "for name in boomgate boomgate-cloud; do test $(systemctl show --value -p MainPID $name) = 0; done"
	const records = "sha256sum /var/lib/boomgate/gate.db /var/lib/boomgate-cloud/ledger.db /etc/boomgate/*"
	m.sh("dpkg --remove boomgate boomgate-cloud; test ! -e /usr/bin/boomgate; " + stopped)
	stored := m.sh(records)
	m.sh("dpkg --purge boomgate; dpkg -i next-*.deb; " + stopped)
	must(m.t, is("the records after a purge", m.sh(records), stored))
	m.sh("systemctl start boomgate boomgate-cloud")
	wantKept()
	m.enter("UP1234")
}

// widen moves the data and the page as packages.md says.
func widen(m *machine) {
	m.sh(`systemctl stop boomgate; mkdir /mnt/ssd; mv /var/lib/boomgate /mnt/ssd
		sed -i 's|^data_dir = .*|data_dir = "/mnt/ssd/boomgate"\nlisten = "127.0.0.1:80"|' /etc/boomgate/gate.toml`)
	m.override("DeviceAllow=char-ttyTHS rw", "ReadWritePaths=/mnt/ssd/boomgate",
		"CapabilityBoundingSet=CAP_NET_BIND_SERVICE", "AmbientCapabilities=CAP_NET_BIND_SERVICE")
	m.sh("systemctl start boomgate")
	m.await("curl -fsS http://127.0.0.1/api/v1/stays", "ZX42QRT")
	// The agent refuses this unless it can store the record.
	m.sh("sudo -u boomgate boomgate pulse --lane in --reason test")
}
