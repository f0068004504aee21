// Package codereader reads pay codes from a keypad or a QR scanner that writes text to a serial port.
package codereader

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/device"
	"github.com/boomgate/boomgate/drivers/internal/serialport"
)

const (
	// abandonAfter is the silence that clears an unfinished entry, so that it does not spoil the next driver's.
	abandonAfter = 20 * time.Second
	wakeEvery    = 200 * time.Millisecond
	// maxEntry is in bytes. The rest of a longer entry is dropped, which leaves it too long to be a code.
	maxEntry = 256

	stx, etx, escape, del = 0x02, 0x03, 0x1b, 0x7f
)

type reader struct{ line config.Serial }

// New returns a reader for settings that [config.ParseGate] has checked. An entry ends with #, CR, LF, tab or ETX.
// Backspace and DEL take back one character, and *, ESC and STX start again.
func New(settings config.CodeReader) drivers.CodeReader { return reader{settings.Serial} }

func (r reader) Run(ctx context.Context, events drivers.CodeEvents) {
	health := device.NewHealth(events.Health)
	device.KeepOpen(ctx, health, func() error { return r.listen(ctx, &entry{events: events}, health) })
}

func (r reader) listen(ctx context.Context, e *entry, health *device.Health) error {
	port, err := serialport.Open(r.line)
	if err != nil {
		return err
	}
	defer port.Close()
	defer e.feed([]byte{escape})
	health.Set(nil)

	buffer := make([]byte, maxEntry)
	for silence := time.Duration(0); ctx.Err() == nil; {
		n, err := port.Read(buffer, wakeEvery)
		if err != nil {
			return err
		}
		if n > 0 {
			silence = 0
			e.feed(buffer[:n])
			continue
		}
		if silence += wakeEvery; silence >= abandonAfter {
			e.feed([]byte{escape})
		}
		if err := port.CheckPath(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// entry is what is being typed.
type entry struct {
	events drivers.CodeEvents
	text   []byte
}

func (e *entry) feed(keys []byte) {
	before := string(e.text)
	for _, key := range keys {
		switch key {
		case '#', '\r', '\n', '\t', etx:
			if len(e.text) > 0 {
				e.events.Entered(string(e.text))
			}
			e.text = nil
		case '*', escape, stx:
			e.text = nil
		case '\b', del:
			_, size := utf8.DecodeLastRune(e.text)
			e.text = e.text[:len(e.text)-size]
		default:
			if key >= ' ' && len(e.text) < maxEntry {
				e.text = append(e.text, key)
			}
		}
	}
	if string(e.text) != before {
		e.events.Typing(string(e.text))
	}
}
