// Package tty gives the installer's tools serial ports, without taking one from a program that is using it.
package tty

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.bug.st/serial"

	"github.com/boomgate/boomgate/config"
)

// ErrHeld marks a port that another program has open.
var ErrHeld = errors.New("is in use")

var (
	parities = map[config.Parity]serial.Parity{config.ParityEven: serial.EvenParity, config.ParityOdd: serial.OddParity}
	stopBits = map[int]serial.StopBits{2: serial.TwoStopBits}
)

// Open opens a port that is free. Two readers would each get some of its bytes.
func Open(line config.Serial) (serial.Port, error) {
	if err := CheckFree(line.Port); err != nil {
		return nil, err
	}
	port, err := serial.Open(line.Port, &serial.Mode{
		BaudRate: line.Baud, DataBits: line.DataBits, Parity: parities[line.Parity], StopBits: stopBits[line.StopBits],
	})
	if refusal, ok := errors.AsType[*serial.PortError](err); ok && refusal.Code() == serial.PortBusy {
		return nil, fmt.Errorf("%s %w by another user's program", line.Port, ErrHeld)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", line.Port, err)
	}
	return port, nil
}

// CheckFree fails with ErrHeld if a port has [Holders]. The kernel's own lock does not stop root.
func CheckFree(path string) error {
	if holders := Holders(path); len(holders) > 0 {
		return fmt.Errorf("%s %w by %s", path, ErrHeld, strings.Join(holders, " and "))
	}
	return nil
}

// Holders names the processes that have a port open. Only root sees those of other users.
func Holders(path string) (holders []string) {
	device, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	processes, _ := filepath.Glob("/proc/[0-9]*") // The pattern is well formed.
	for _, process := range processes {
		if pid := filepath.Base(process); pid != strconv.Itoa(os.Getpid()) && holds(process, device) {
			name, _ := os.ReadFile(process + "/comm") // It may have just ended.
			holders = append(holders, fmt.Sprintf("%q (process %s)", strings.TrimSpace(string(name)), pid))
		}
	}
	return holders
}

func holds(process, device string) bool {
	descriptors, _ := filepath.Glob(process + "/fd/*") // The pattern is well formed.
	leadsTo := func(paths ...string) func(string) bool {
		return func(descriptor string) bool {
			target, _ := os.Readlink(descriptor) // A closed one leads nowhere.
			return slices.Contains(paths, target)
		}
	}
	held := slices.IndexFunc(descriptors, leadsTo(device))
	if held < 0 {
		return false
	}
	// Whoever makes a pseudo-terminal is the device at its far end, and often keeps both ends open.
	if IsPseudo(device) && slices.ContainsFunc(descriptors, leadsTo(multiplexer, pseudoDir+"ptmx")) {
		return false
	}
	// A child that was starting meanwhile has let go of all that it inherited.
	return leadsTo(device)(descriptors[held])
}
