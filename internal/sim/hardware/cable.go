// Package hardware simulates a lane's devices: serial ones on pseudo-terminals, and
// network cameras. It shares no code with the drivers, so that each checks the other.
package hardware

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

var ErrUnplugged = errors.New("the simulated device is unplugged")

const (
	unlockEvery = 50 * time.Millisecond
	// stallLimit is how long a write waits for a reader once the terminal is full.
	stallLimit = 2 * time.Second
)

// cable is a link to a terminal that can be pulled out and put back.
type cable struct {
	path string
	// serve is the device's side of one connection. It returns when a read fails.
	serve func(io.ReadWriter)

	mu       sync.Mutex
	terminal *terminal
	closed   bool
}

// Plug points the link at a new terminal. It does nothing if there is one.
func (c *cable) Plug() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return fs.ErrClosed
	}
	if c.terminal != nil {
		return nil
	}
	t, err := openTerminal()
	if err != nil {
		return fmt.Errorf("cannot make a terminal for %s: %w", c.path, err)
	}
	if err := link(t.port.Name(), c.path); err != nil {
		return errors.Join(err, t.close())
	}
	t.running.Go(func() { c.serve(t) })
	t.running.Go(t.keepUnlocked)
	c.terminal = t
	return nil
}

// link replaces a link that an earlier run left behind, but no other kind of file.
func link(target, path string) error {
	if _, err := os.Readlink(path); err == nil {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return os.Symlink(target, path)
}

// Unplug removes the link and hangs up, as pulling out a USB adapter does.
func (c *cable) Unplug() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.terminal
	if t == nil {
		return nil
	}
	c.terminal = nil
	err := os.Remove(c.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return errors.Join(err, t.close())
}

// Close unplugs the device for good.
func (c *cable) Close() error {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	return c.Unplug()
}

// terminal is a pty. The simulator holds the port's end open too, so that the
// device's end works on while the agent is dead.
type terminal struct {
	device, port *os.File
	stop         chan struct{}
	running      sync.WaitGroup
}

func openTerminal() (*terminal, error) {
	blocking, port, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	t := &terminal{port: port, stop: make(chan struct{})}
	if t.device, err = interruptible(blocking); err != nil {
		return nil, errors.Join(err, port.Close())
	}
	err = makeRaw(port)
	if err == nil && os.Geteuid() == 0 {
		// The agent need not run as root just because its test does.
		err = port.Chmod(0o666)
	}
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return t, nil
}

// interruptible returns a copy of file whose reads and writes end on a deadline or on Close.
func interruptible(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}

// makeRaw stops the terminal echoing or rewriting bytes before the agent has opened it.
func makeRaw(port *os.File) error {
	settings, err := unix.IoctlGetTermios(int(port.Fd()), unix.TCGETS)
	if err != nil {
		return err
	}
	settings.Iflag, settings.Oflag, settings.Lflag = 0, 0, 0
	return unix.IoctlSetTermios(int(port.Fd()), unix.TCSETS, settings)
}

// keepUnlocked clears the exclusive flag. A real port drops it when its holder
// is killed, but a pty keeps it, and would refuse everyone but root from then on.
func (t *terminal) keepUnlocked() {
	ticker := time.NewTicker(unlockEvery)
	defer ticker.Stop()
	for {
		select {
		case <-t.stop:
			return
		case <-ticker.C:
			_ = unix.IoctlSetInt(int(t.port.Fd()), unix.TIOCNXCL, 0)
		}
	}
}

func (t *terminal) Read(into []byte) (int, error) { return t.device.Read(into) }

// Write never waits for ever: as on a wire, bytes that nobody reads are lost.
func (t *terminal) Write(data []byte) (int, error) {
	written := 0
	for {
		if err := t.device.SetWriteDeadline(time.Now().Add(stallLimit)); err != nil {
			return written, err
		}
		n, err := t.device.Write(data[written:])
		written += n
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
		if err := unix.IoctlSetInt(int(t.port.Fd()), unix.TCFLSH, unix.TCIFLUSH); err != nil {
			return written, err
		}
	}
}

func (t *terminal) close() error {
	close(t.stop)
	err := t.device.Close()
	t.running.Wait()
	return errors.Join(err, t.port.Close())
}
