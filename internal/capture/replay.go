package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/boomgate/boomgate/internal/capture/tty"
)

const (
	MaxSpeed = 1000
	// settle is left to a program that has opened the port, since a driver drops what comes at first.
	settle = time.Second
)

// Replay sends a capture's bytes at their times.
type Replay struct {
	*Capture
	// Speed, from 1 to MaxSpeed, divides every pause.
	Speed float64
	// Progress is told each step, in words.
	Progress func(string)
}

func (r Replay) check() error {
	if r.Speed >= 1 && r.Speed <= MaxSpeed {
		return nil
	}
	return fmt.Errorf("the speed must be 1 to %d", MaxSpeed)
}

// ToPort sends through a serial port, with the capture's line settings.
func (r Replay) ToPort(ctx context.Context, path string) error {
	if err := r.check(); err != nil {
		return err
	}
	line := r.Line
	line.Port = path
	port, err := tty.Open(line)
	if err != nil {
		return err
	}
	defer port.Close()
	if err := r.send(ctx, port); err != nil {
		return err
	}
	return port.Drain()
}

// ToLink plays the device itself, on a new port behind a link at path. It begins
// once a program has opened the port, and ends when that lets go or ctx ends.
func (r Replay) ToLink(ctx context.Context, path string) error {
	if err := r.check(); err != nil {
		return err
	}
	device, err := tty.NewPseudo()
	if err != nil {
		return err
	}
	defer device.Close()
	if err := link(device.Path, path); err != nil {
		return err
	}
	defer os.Remove(path)
	r.Progress("waiting for a program to open " + path)
	for ctx.Err() == nil && !device.InUse() {
		pause(ctx, wakeEvery)
	}
	pause(ctx, settle)

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	context.AfterFunc(ctx, func() { device.Close() })
	go func() {
		// Reading ends when the program lets go, and keeps one that talks from being blocked.
		_, _ = io.Copy(io.Discard, device)
		stop(errors.New("the program closed the port"))
	}()
	if err := r.send(ctx, device); err != nil {
		return err
	}
	// Hanging up now would discard what the program has yet to read.
	<-ctx.Done()
	return nil
}

// link replaces the link of a replay that was killed, and nothing else.
func link(target, path string) error {
	if old, err := os.Readlink(path); err == nil {
		// The new terminal may have been given the old one's number.
		if _, err := os.Stat(path); old == target || errors.Is(err, fs.ErrNotExist) && tty.IsPseudo(old) {
			_ = os.Remove(path) // Symlink reports a link that is still there.
		}
	}
	return os.Symlink(target, path)
}

func (r Replay) send(ctx context.Context, to io.Writer) error {
	began, sent := time.Now(), 0
	for _, chunk := range r.Chunks {
		pause(ctx, time.Duration(float64(chunk.At)/r.Speed)-time.Since(began))
		for rest := chunk.Data; len(rest) > 0; {
			if ctx.Err() != nil {
				return fmt.Errorf("stopped after %d bytes: %w", sent, context.Cause(ctx))
			}
			// A port's write cannot be interrupted, so each is kept short.
			n, err := to.Write(rest[:min(len(rest), 256)])
			if err != nil && ctx.Err() == nil {
				return fmt.Errorf("stopped after %d bytes: %w", sent, err)
			}
			rest, sent = rest[n:], sent+n
		}
	}
	r.Progress(fmt.Sprintf("sent %d bytes", sent))
	return nil
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
}
