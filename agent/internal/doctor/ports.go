package doctor

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/capture/tty"
)

const mendHeld = "stop that program; for ModemManager or a login prompt, sudo systemctl mask --now ModemManager or serial-getty@NAME"

// port returns no bytes and no error from a read that times out.
type port interface {
	io.ReadWriter
	SetReadTimeout(time.Duration) error
}

// ports checks a gate's serial ports, and opens them only if the agent is stopped.
type ports struct {
	stopped bool
	// users says what each device was last named for.
	users map[string]string
}

// check calls use, unless it is nil, if the port could be opened.
func (p ports) check(subject string, line config.Serial, use func(port) []Finding) []Finding {
	t := topic{"port", subject}
	findings := p.try(t, line, use)
	if unstable.MatchString(line.Port) {
		findings = append(findings, t.warn(line.Port+" may be another adapter after a reboot or a replug", "name it "+stableName(line.Port, "/dev/serial")))
	}
	return findings
}

func (p ports) try(t topic, line config.Serial, use func(port) []Finding) []Finding {
	if fault := p.inspect(t, line.Port); fault != nil {
		return []Finding{*fault}
	}
	if !p.stopped {
		if holders := tty.Holders(line.Port); len(holders) > 1 {
			return []Finding{t.fail(fmt.Sprintf("%s is shared by %s", line.Port, strings.Join(holders, " and ")), mendHeld)}
		}
		return []Finding{t.ok("%s is there, and was not opened", line.Port)}
	}
	if unix.Access(line.Port, unix.R_OK|unix.W_OK) != nil {
		return []Finding{denied(t, line.Port)}
	}
	opened, err := tty.Open(line)
	if errors.Is(err, tty.ErrHeld) {
		return []Finding{t.fail(err.Error(), mendHeld)}
	} else if err != nil {
		return []Finding{t.fail(err.Error(), "name a serial port, and line settings that its adapter supports")}
	}
	defer opened.Close()
	findings := []Finding{t.ok("%s opens at %d baud", line.Port, line.Baud)}
	if use != nil {
		findings = append(findings, use(opened)...)
	}
	return findings
}

// inspect finds what is wrong with a port's name.
func (p ports) inspect(t topic, path string) *Finding {
	device, err := filepath.EvalSymlinks(path)
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(device)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return new(t.fail(path+" does not exist", "plug the adapter in, or correct port; ls -l /dev/serial/by-path lists the adapters"))
	case err != nil:
		return new(t.fail(err.Error(), "correct port, and let the agent's user enter each directory in it"))
	case info.Mode()&fs.ModeCharDevice == 0:
		return new(t.fail(path+" is not a device", "correct port; if a shell's > made this file, remove it and replug the adapter"))
	case p.users[device] != "":
		return new(t.fail(fmt.Sprintf("%s is %s, which is also the port of %s", path, device, p.users[device]), "give each device a port of its own"))
	}
	p.users[device] = t.subject
	return nil
}

var unstable = regexp.MustCompile(`^/dev/tty(USB|ACM)\d+$`)

// stableName prefers the name of the socket, since identical adapters can share an id.
func stableName(device, links string) string {
	for _, kind := range []string{"by-path", "by-id"} {
		names, _ := filepath.Glob(filepath.Join(links, kind, "*")) // The pattern is well formed.
		for _, name := range names {
			if target, err := filepath.EvalSymlinks(name); err == nil && target == device {
				return name
			}
		}
	}
	return "by its link in " + filepath.Join(links, "by-path")
}

// denied explains a device that this user may not open.
func denied(t topic, path string) Finding {
	var device unix.Stat_t
	if err := unix.Stat(path, &device); err != nil {
		return t.fail(fmt.Sprintf("%s: %v", path, err), "check the device's name")
	}
	name, group := strconv.Itoa(os.Getuid()), strconv.Itoa(int(device.Gid))
	if found, err := user.LookupId(name); err == nil {
		name = found.Username
	}
	if found, err := user.LookupGroupId(group); err == nil {
		group = found.Name
	}
	detail := fmt.Sprintf("user %s may not open %s, which has group %s and mode %04o", name, path, group, device.Mode&0o777)
	if device.Gid == 0 || device.Mode&0o060 != 0o060 {
		return t.fail(detail, `give it mode 0660 and the group dialout, or gpio for a chip, with a udev rule; then run sudo udevadm trigger`)
	}
	return t.fail(detail, fmt.Sprintf("sudo usermod -aG %s %s, and log in again", group, name))
}
