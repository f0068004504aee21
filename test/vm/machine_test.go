//go:build vm

package vm

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

const bootWithin = 10 * time.Minute

// machine is a booth computer with no network. It has a GPIO chip, a camera on ttyS1, a Modbus board on ttyS2,
// and a socket for a USB adapter.
type machine struct {
	// t is the test that is using it.
	t       *testing.T
	scratch *rig.Scratch
	camera  *hardware.Camera
	board   *hardware.Board

	qemu    *rig.Process
	shell   net.Conn
	answers *bufio.Scanner
}

// newMachine boots a fresh Debian, with the files in /root.
func newMachine(t *testing.T, files ...string) *machine {
	scratch, err := rig.NewScratch("")
	must(t, err)
	t.Cleanup(func() { scratch.Close() })
	m := &machine{t: t, scratch: scratch}
	m.camera, err = hardware.NewCamera(scratch.Path("camera"))
	must(t, err)
	scratch.OnClose(m.camera.Close)
	m.board, err = hardware.NewBoard(scratch.Path("board"))
	must(t, err)
	scratch.OnClose(m.board.Close)

	run(t, "cp", "--sparse=always", filepath.Join(*guestDir, "root.img"), scratch.Path("root.img"))
	run(t, append([]string{"tar", "-cf", scratch.Path("files.tar"), "--transform", "s|.*/||"}, files...)...)
	t.Cleanup(m.cutPower)
	m.boot()
	m.sh("tar -C /root -xf /dev/vdb")
	return m
}

func (m *machine) boot() {
	m.t.Helper()
	began := time.Now()
	// The guest's flushes need not reach this computer's disk, which keeps its power.
	hardware := strings.ReplaceAll(`-accel tcg -smp 1 -m 1024 -nodefaults -nic none -display none -no-reboot
		-drive file=DIR/root.img,format=raw,if=virtio,cache=unsafe -drive file=DIR/files.tar,format=raw,if=virtio,readonly=on
		-serial stdio
		-chardev serial,id=camera,path=DIR/camera -serial chardev:camera
		-chardev serial,id=board,path=DIR/board -serial chardev:board
		-chardev socket,id=usb,path=DIR/usb,server=on,wait=off -device qemu-xhci -device usb-serial,chardev=usb
		-chardev socket,id=shell,path=DIR/shell,server=on,wait=off -device virtio-serial -device virtserialport,chardev=shell`,
		"DIR", m.scratch.Path(""))
	var err error
	m.qemu, err = rig.Start(exec.Command("qemu-system-x86_64", append(strings.Fields(hardware),
		"-kernel", filepath.Join(*guestDir, "vmlinuz"), "-initrd", filepath.Join(*guestDir, "initrd"),
		"-append", "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests no_timer_check")...))
	must(m.t, err)
	m.shell = m.dial("shell")
	m.answers = bufio.NewScanner(m.shell)
	m.answers.Buffer(nil, 1<<24)
	_, err = m.within(bootWithin, "true")
	must(m.t, err)
	m.t.Logf("booted in %v", time.Since(began).Round(time.Second))
}

func (m *machine) dial(socket string) (conn net.Conn) {
	m.t.Helper()
	eventually(m.t, func() (err error) {
		if conn, err = net.Dial("unix", m.scratch.Path(socket)); err != nil {
			return fmt.Errorf("%w\n%s", err, m.qemu.Log())
		}
		return nil
	})
	return conn
}

// cutPower loses all that the guest's kernel has not written to its disk.
func (m *machine) cutPower() {
	if m.qemu != nil {
		m.qemu.Kill()
	}
	if m.shell != nil {
		m.shell.Close()
	}
	// A killed QEMU leaves its sockets' names behind.
	_, _ = os.Remove(m.scratch.Path("shell")), os.Remove(m.scratch.Path("usb"))
}

// within runs a script as root, up to its first failure.
func (m *machine) within(limit time.Duration, script string) (string, error) {
	const end = "-- ended with "
	must(m.t, m.shell.SetDeadline(time.Now().Add(limit)))
	// A failed write shows as a failed read.
	_, _ = fmt.Fprintf(m.shell, "(set -eo pipefail; cd /root\n%s\n) </dev/null 2>&1; printf '\\n%s%%d\\n' $?\n", script, end)
	var lines []string
	for m.answers.Scan() {
		if status, ended := strings.CutPrefix(m.answers.Text(), end); ended {
			output := strings.TrimSpace(strings.Join(lines, "\n"))
			if status != "0" {
				return output, fmt.Errorf("%s\nexited with %s:\n%s", script, status, output)
			}
			return output, nil
		}
		lines = append(lines, m.answers.Text())
	}
	m.t.Fatalf("the machine did not finish %q: %v\n%s\nIts console:\n%s", script, m.answers.Err(), strings.Join(lines, "\n"), m.qemu.Log())
	return "", nil
}

func (m *machine) try(script string) (string, error) { return m.within(2*patience, script) }

func (m *machine) sh(script string) string {
	m.t.Helper()
	output, err := m.try(script)
	must(m.t, err)
	return output
}

// await runs a script until it succeeds and prints every part.
func (m *machine) await(script string, parts ...string) (output string) {
	m.t.Helper()
	eventually(m.t, func() (err error) {
		if output, err = m.try(script); err == nil {
			err = holds(output, parts...)
		}
		if err != nil {
			// Asking takes the guest's only processor from what is awaited.
			time.Sleep(time.Second)
		}
		return err
	})
	return output
}

// step ends the whole test if it fails, since each step builds on the last.
func (m *machine) step(name string, do func(*machine)) {
	whole := m.t
	passed := whole.Run(name, func(t *testing.T) {
		m.t = t
		do(m)
	})
	if m.t = whole; !passed {
		log, _ := m.within(patience, "journalctl -n 100 -u 'boomgate*'")
		whole.Fatal(log)
	}
}

const askGate = "curl -fsS http://127.0.0.1:8080/api/v1"

func fromGate[Answer any](m *machine, path string) (answer Answer) {
	m.t.Helper()
	must(m.t, json.Unmarshal([]byte(m.await(askGate+path)), &answer))
	return answer
}

func (m *machine) property(name string) string {
	m.t.Helper()
	return m.sh("systemctl show boomgate --value -p " + name)
}

// override changes the gate's unit from its next start. With no lines it takes the change back.
func (m *machine) override(lines ...string) {
	m.t.Helper()
	m.sh(fmt.Sprintf("mkdir -p %[1]s; echo '[Service]\n%s' >%[1]s/test.conf; systemctl daemon-reload",
		"/run/systemd/system/boomgate.service.d", strings.Join(lines, "\n")))
}

// init types answers, with a comma for Enter.
func (m *machine) init(answers string) string {
	m.t.Helper()
	return m.sh(fmt.Sprintf("echo '%s' | tr , '\\n' | boomgate init --replace", answers))
}
