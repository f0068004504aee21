package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warthog618/go-gpiocdev"
)

// Device is a serial port or a GPIO chip.
type Device struct {
	// Name is what a gate file should call it, and Note helps a person to tell it from the others.
	Name, Note string
}

// Computer says what is plugged in. Looking opens no port and claims no line.
type Computer struct {
	Ports, Chips   func() []Device
	Host, TimeZone string
}

func ThisComputer() Computer {
	host, _ := os.Hostname() // These two are only suggestions.
	zoneFile, _ := os.Readlink("/etc/localtime")
	_, zone, _ := strings.Cut(zoneFile, "zoneinfo/")
	return Computer{Ports: func() []Device { return portsUnder("/") }, Chips: chips, Host: host, TimeZone: zone}
}

// portsUnder names an adapter by its socket where it can, since identical adapters can share an id and swap numbers.
func portsUnder(root string) (ports []Device) {
	glob := func(pattern string) []string {
		names, _ := filepath.Glob(filepath.Join(root, pattern)) // The patterns are well formed.
		return names
	}
	linkTo := func(device string, links []string) string {
		for _, link := range links {
			if target, _ := filepath.EvalSymlinks(link); target == device {
				return link
			}
		}
		return ""
	}
	sockets, ids := glob("dev/serial/by-path/*"), glob("dev/serial/by-id/*")
	consoles, _ := os.ReadFile(filepath.Join(root, "sys/class/tty/console/active"))
	// Terminals that are not hardware have no device.
	for _, entry := range glob("sys/class/tty/*/device") {
		class := filepath.Dir(entry)
		name := filepath.Base(class)
		device := filepath.Join(root, "dev", name)
		// The kernel keeps ttyS names for chips that are not fitted, and gives them type 0.
		kind, _ := os.ReadFile(filepath.Join(class, "type"))
		if _, err := os.Stat(device); err != nil || strings.TrimSpace(string(kind)) == "0" {
			continue
		}
		port := Device{Name: device}
		if socket := linkTo(device, sockets); socket != "" {
			port = Device{Name: socket, Note: name}
		}
		if id := linkTo(device, ids); id != "" {
			port.Note = filepath.Base(id)
		}
		if slices.Contains(strings.Fields(string(consoles)), name) {
			port.Note = "the system's console, which must be turned off first"
		}
		ports = append(ports, port)
	}
	return ports
}

func chips() (found []Device) {
	for _, name := range gpiocdev.Chips() {
		device := Device{Name: "/dev/" + name}
		if chip, err := gpiocdev.NewChip(name); err == nil {
			device.Note = chip.Label
			_ = chip.Close()
		}
		found = append(found, device)
	}
	return byLabel(found)
}

// byLabel prefers a chip's label, which survives a new kernel, unless another chip has it too.
func byLabel(chips []Device) (named []Device) {
	uses := map[string]int{}
	for _, chip := range chips {
		uses[chip.Note]++
	}
	for _, chip := range chips {
		if chip.Note != "" && uses[chip.Note] == 1 {
			chip = Device{Name: chip.Note, Note: chip.Name}
		}
		named = append(named, chip)
	}
	return named
}
