package gpio

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/warthog618/go-gpiocdev"

	"github.com/boomgate/boomgate/config"
)

// consumer is the name that gpioinfo shows beside a claimed line.
const consumer = "boomgate"

type kernelChip struct{ *gpiocdev.Chip }

type kernelLine struct{ *gpiocdev.Line }

func openKernelChip(name string) (chip, error) {
	path, err := findChip(name, gpiocdev.Chips(), labelOf)
	if err != nil {
		return nil, err
	}
	opened, err := gpiocdev.NewChip(path, gpiocdev.WithConsumer(consumer))
	if err != nil {
		return nil, openError(name, err)
	}
	return kernelChip{opened}, nil
}

func labelOf(device string) (string, error) {
	opened, err := gpiocdev.NewChip(device)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	return opened.Label, nil
}

// findChip turns a path, a device's name or a label into what the library can open.
func findChip(name string, devices []string, labelOf func(device string) (string, error)) (string, error) {
	if filepath.IsAbs(name) {
		// The library refuses links, which is what udev rules make.
		path, err := filepath.EvalSymlinks(name)
		if err != nil {
			return "", openError(name, err)
		}
		if !strings.HasPrefix(path, "/dev/") {
			// The library would look for it under /dev, and call it missing.
			return "", openError(name, gpiocdev.ErrNotCharacterDevice)
		}
		return path, nil
	}
	var labels, matches []string
	var unreadable error
	for _, device := range devices {
		if device == name {
			return device, nil
		}
		label, err := labelOf(device)
		if err != nil {
			unreadable = openError(device, err)
			continue
		}
		labels = append(labels, label)
		if label == name {
			matches = append(matches, device)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return "", fmt.Errorf("the GPIO chips %q are all labelled %q; give one's path", matches, name)
	case unreadable != nil:
		return "", unreadable
	case len(labels) == 0:
		return "", fmt.Errorf("cannot find GPIO chip %s: this computer has no GPIO chips", name)
	}
	return "", fmt.Errorf("cannot find GPIO chip %s: the labels on this computer are %q", name, labels)
}

func openError(name string, err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("cannot open GPIO chip %s: permission denied; add the user to the group that owns it, usually gpio", name)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot open GPIO chip %s: no such device; gpiodetect lists the chips", name)
	}
	return fmt.Errorf("cannot open GPIO chip %s: %w; gpiodetect lists the chips", name, err)
}

func (c kernelChip) output(wired config.Output) (line, error) {
	return c.request(wired.Line, polarity(wired.Active), gpiocdev.AsOutput(0))
}

func (c kernelChip) input(wired config.Input, onEdge func(edge)) (line, error) {
	// An open dry contact leaves the pin floating, so it is pulled to its inactive level.
	bias := gpiocdev.WithPullDown
	if wired.Active == config.ActiveLow {
		bias = gpiocdev.WithPullUp
	}
	return c.request(wired.Line, gpiocdev.AsInput, polarity(wired.Active), bias,
		gpiocdev.WithBothEdges, gpiocdev.WithDebounce(wired.Debounce),
		gpiocdev.WithEventHandler(func(event gpiocdev.LineEvent) {
			onEdge(edge{line: event.Offset, active: event.Type == gpiocdev.LineEventRisingEdge, number: event.LineSeqno})
		}))
}

func polarity(active config.Level) gpiocdev.LineReqOption {
	if active == config.ActiveLow {
		return gpiocdev.AsActiveLow
	}
	return gpiocdev.AsActiveHigh
}

func (c kernelChip) request(offset int, options ...gpiocdev.LineReqOption) (line, error) {
	claimed, err := c.RequestLine(offset, options...)
	switch {
	case err == nil:
		return kernelLine{claimed}, nil
	case errors.Is(err, gpiocdev.ErrInvalidOffset):
		return nil, fmt.Errorf("there is no line %d; use 0 to %d", offset, c.Lines()-1)
	case errors.Is(err, syscall.EBUSY):
		return nil, fmt.Errorf("line %d is in use; gpioinfo shows what holds it", offset)
	}
	return nil, fmt.Errorf("cannot claim line %d: %w; Linux 5.10 or later is needed, and an input must support interrupts", offset, err)
}

func (c kernelChip) close() { _ = c.Close() }

func (l kernelLine) get() (bool, error) {
	value, err := l.Value()
	return value == 1, err
}

func (l kernelLine) set(active bool) error {
	if active {
		return l.SetValue(1)
	}
	return l.SetValue(0)
}

func (l kernelLine) release() { _ = l.Close() }
