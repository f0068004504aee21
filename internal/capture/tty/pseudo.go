package tty

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	multiplexer = "/dev/ptmx"
	pseudoDir   = "/dev/pts/"
)

// Pseudo is the device's end of a pseudo-terminal. What is written to it arrives, unchanged, on the port at Path.
type Pseudo struct {
	*os.File
	Path string
	fd   int
}

func NewPseudo() (*Pseudo, error) {
	// Not blocking lets Close end a write that nobody reads.
	fd, err := unix.Open(multiplexer, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot make a pseudo-terminal: %w", err)
	}
	p := &Pseudo{File: os.NewFile(uintptr(fd), multiplexer), fd: fd}
	if err := p.prepare(); err != nil {
		p.Close()
		return nil, fmt.Errorf("cannot set up a pseudo-terminal: %w", err)
	}
	return p, nil
}

func (p *Pseudo) prepare() error {
	number, err := unix.IoctlGetUint32(p.fd, unix.TIOCGPTN)
	if err := errors.Join(err, unix.IoctlSetPointerInt(p.fd, unix.TIOCSPTLCK, 0)); err != nil {
		return err
	}
	p.Path = pseudoDir + strconv.Itoa(int(number))
	// The kernel reports a port as unused only once it has been opened and closed.
	port, err := unix.Open(p.Path, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(port)
	settings, err := unix.IoctlGetTermios(port, unix.TCGETS)
	if err != nil {
		return err
	}
	settings.Iflag, settings.Oflag, settings.Lflag = 0, 0, 0
	return unix.IoctlSetTermios(port, unix.TCSETS, settings)
}

// InUse reports whether any program has the port open.
func (p *Pseudo) InUse() bool {
	state := []unix.PollFd{{Fd: int32(p.fd)}}
	_, err := unix.Poll(state, 0)
	return err == nil && state[0].Revents&unix.POLLHUP == 0
}

// IsPseudo reports whether a device's path is that of a pseudo-terminal.
func IsPseudo(device string) bool { return strings.HasPrefix(device, pseudoDir) }
