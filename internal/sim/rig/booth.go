package rig

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/boomgate/boomgate/internal/sim/hardware"
)

// The relays and the inputs of a booth's board. EntryLoop and ExitLoop are the arming loops.
const (
	EntryRelay  = 0
	ExitRelay   = 1
	ExitLoop    = 0
	ExitSafety  = 1
	EntryLoop   = 2
	EntrySafety = 3
)

// Booth is a gate's folder and simulated hardware: a lane "in", a lane "out" and a relay board.
type Booth struct {
	Dir, GateFile, LotFile string
	In, Out                *hardware.Camera
	Board                  *hardware.Board
	devices                []io.Closer
}

// Wiring is what differs between booths.
type Wiring struct {
	Gate string
	// Lot is nil for a gate that gets its lot file from the cloud.
	Lot *Lot
	// Uplink is the [cloud] table, if there is one.
	Uplink string
	// ExitLoop wires an arming loop at the exit.
	ExitLoop bool
	// Loops wires an arming and a safety loop in both lanes.
	Loops bool
}

const gateFile = `gate = %q
listen = %q
%s
%s
[io.board]
driver = "modbus"
port = "board"

[[lane]]
id = "in"
direction = "entry"
camera = { driver = "serial", port = "camera-in" }
open = { io = "board", line = %d }
%s
[[lane]]
id = "out"
direction = "exit"
camera = { driver = "serial", port = "camera-out" }
open = { io = "board", line = %d }
`

// NewBooth writes a gate's files in dir and plugs in its devices.
func NewBooth(dir string, wiring Wiring) (b *Booth, err error) {
	b = &Booth{Dir: dir, GateFile: filepath.Join(dir, "gate.toml"), LotFile: filepath.Join(dir, "lot.toml")}
	if err := b.writeFiles(wiring); err != nil {
		return nil, err
	}
	if b.In, err = plug(b, "camera-in", hardware.NewCamera); err != nil {
		return nil, err
	}
	if b.Out, err = plug(b, "camera-out", hardware.NewCamera); err != nil {
		return nil, err
	}
	if b.Board, err = plug(b, "board", hardware.NewBoard); err != nil {
		return nil, err
	}
	return b, nil
}

func plug[Device io.Closer](b *Booth, name string, create func(string) (Device, error)) (Device, error) {
	device, err := create(filepath.Join(b.Dir, name))
	if err != nil {
		return device, errors.Join(err, b.Close())
	}
	b.devices = append(b.devices, device)
	return device, nil
}

func (b *Booth) writeFiles(wiring Wiring) error {
	if err := os.MkdirAll(b.Dir, 0o700); err != nil {
		return err
	}
	lotKey := ""
	if wiring.Lot != nil {
		lotKey = `lot_file = "lot.toml"`
		if err := os.WriteFile(b.LotFile, wiring.Lot.Text(), 0o600); err != nil {
			return err
		}
	}
	input := func(name string, line int) string {
		return fmt.Sprintf("%s = { io = \"board\", line = %d }\n", name, line)
	}
	entry, exit := "", ""
	if wiring.ExitLoop || wiring.Loops {
		exit = input("arming_loop", ExitLoop)
	}
	if wiring.Loops {
		entry, exit = input("arming_loop", EntryLoop)+input("safety_loop", EntrySafety), exit+input("safety_loop", ExitSafety)
	}
	text := append(fmt.Appendf(nil, gateFile, wiring.Gate, AnyPort, lotKey, wiring.Uplink, EntryRelay, entry, ExitRelay), exit...)
	return os.WriteFile(b.GateFile, text, 0o600)
}

func (b *Booth) Close() (err error) {
	for _, device := range b.devices {
		err = errors.Join(err, device.Close())
	}
	return err
}
