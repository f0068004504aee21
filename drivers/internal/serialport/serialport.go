// Package serialport opens serial ports, and words their failures for an installer.
package serialport

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"go.bug.st/serial"

	"github.com/boomgate/boomgate/config"
)

// Port is an open serial port. One goroutine owns it, because the library can
// use a descriptor after another goroutine has closed it.
type Port struct {
	port   serial.Port
	path   string
	opened fs.FileInfo
}

var (
	parities = map[config.Parity]serial.Parity{
		config.ParityNone: serial.NoParity,
		config.ParityEven: serial.EvenParity,
		config.ParityOdd:  serial.OddParity,
	}
	stopBits = map[int]serial.StopBits{1: serial.OneStopBit, 2: serial.TwoStopBits}
)

// Open opens a port and drops whatever it had received before.
func Open(line config.Serial) (*Port, error) {
	info, err := os.Stat(line.Port)
	if err != nil {
		return nil, openError(line.Port, err)
	}
	port, err := serial.Open(line.Port, &serial.Mode{
		BaudRate: line.Baud,
		DataBits: line.DataBits,
		Parity:   parities[line.Parity],
		StopBits: stopBits[line.StopBits],
	})
	if err != nil {
		return nil, openError(line.Port, err)
	}
	p := &Port{port: port, path: line.Port, opened: info}
	if err := p.DropInput(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func openError(path string, err error) error {
	is := func(code serial.PortErrorCode) bool {
		portErr, ok := errors.AsType[*serial.PortError](err)
		return ok && portErr.Code() == code
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot open %s: no such device; check the cable and the port's name", path)
	case errors.Is(err, fs.ErrPermission), is(serial.PermissionDenied):
		return fmt.Errorf("cannot open %s: permission denied; add the user to dialout", path)
	case is(serial.PortBusy):
		return fmt.Errorf("cannot open %s: another program is using it; stop that program, often ModemManager or getty", path)
	}
	return fmt.Errorf("cannot open %s: %w; check that it is a serial port that supports the line settings", path, err)
}

// Read waits up to patience for bytes, and returns 0 if none came.
func (p *Port) Read(into []byte, patience time.Duration) (int, error) {
	if err := p.port.SetReadTimeout(max(0, patience)); err != nil {
		return 0, p.lost(err)
	}
	n, err := p.port.Read(into)
	return n, p.lost(err)
}

// Write sends data in one call. If that fails, the count says how much went out.
func (p *Port) Write(data []byte) (int, error) {
	n, err := p.port.Write(data)
	if err == nil && n < len(data) {
		err = errors.New("a write was cut short")
	}
	return n, p.lost(err)
}

// DropInput discards bytes that were received but not read.
func (p *Port) DropInput() error { return p.lost(p.port.ResetInputBuffer()) }

// DropOutput discards bytes that were written but not sent.
func (p *Port) DropOutput() error { return p.lost(p.port.ResetOutputBuffer()) }

// CheckPath fails once the port's path leads nowhere, or to another device.
func (p *Port) CheckPath() error {
	if info, err := os.Stat(p.path); err != nil || !os.SameFile(info, p.opened) {
		return p.lost(errors.New("the device was removed"))
	}
	return nil
}

func (p *Port) Close() { _ = p.port.Close() }

func (p *Port) lost(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("lost %s: %w; check the cable and the adapter", p.path, err)
}
