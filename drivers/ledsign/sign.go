// Package ledsign drives the RS-485 LED and voice signs, made by Kefa (科发) and
// others, whose frames have 0x64 as their second byte.
package ledsign

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/device"
	"github.com/boomgate/boomgate/drivers/internal/serialport"
)

const (
	// frameGap leaves the shared wire to the sign's reply.
	frameGap   = 30 * time.Millisecond
	checkEvery = 200 * time.Millisecond
	// refreshEvery mends a sign that lost power or a frame, which the port cannot tell.
	refreshEvery = 30 * time.Second
	// speechLife keeps words for one driver from being said to the next.
	speechLife = 5 * time.Second
)

type sign struct {
	settings config.Sign
	changed  chan struct{}

	mu      sync.Mutex
	lines   []string
	speech  string
	shownAt time.Time
}

// New returns a sign for settings that [config.ParseGate] has checked. It is
// blank until the first Show, and is wiped when Run ends.
func New(settings config.Sign) drivers.Sign {
	return &sign{settings: settings, changed: make(chan struct{}, 1), lines: fit(nil, settings.Lines)}
}

func (s *sign) Show(text drivers.SignText) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines, s.speech, s.shownAt = fit(text.Lines, s.settings.Lines), text.Speech, time.Now()
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *sign) Run(ctx context.Context, report func(error)) {
	health := device.NewHealth(report)
	device.KeepOpen(ctx, health, func() error {
		port, err := serialport.Open(s.settings.Serial)
		if err != nil {
			return err
		}
		defer port.Close()
		health.Set(nil)
		return s.work(ctx, port)
	})
}

func (s *sign) work(ctx context.Context, port *serialport.Port) error {
	check, refresh := time.NewTicker(checkEvery), time.NewTicker(refreshEvery)
	defer check.Stop()
	defer refresh.Stop()
	sent := make([][]byte, s.settings.Lines)
	for ctx.Err() == nil {
		if frame := s.next(sent, time.Now()); frame != nil {
			if err := s.send(port, frame); err != nil {
				return err
			}
			continue
		}
		select {
		case <-ctx.Done():
		case <-s.changed:
		case <-refresh.C:
			clear(sent)
		case <-check.C:
			if err := port.CheckPath(); err != nil {
				return err
			}
		}
	}
	// Otherwise one driver's plate and fee would stay up for all who follow.
	for row := range sent {
		if err := s.send(port, lineFrame(s.settings, row, "")); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// next returns the frame that the sign most needs, or nil, and counts it as sent.
func (s *sign) next(sent [][]byte, now time.Time) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	for row, line := range s.lines {
		if frame := lineFrame(s.settings, row, line); !bytes.Equal(frame, sent[row]) {
			sent[row] = frame
			return frame
		}
	}
	speech := s.speech
	s.speech = ""
	if speech == "" || !s.settings.Voice || now.Sub(s.shownAt) > speechLife {
		return nil
	}
	return speechFrame(s.settings, speech)
}

// send waits until the frame is off the wire, so that old text never queues in the port.
func (s *sign) send(port *serialport.Port, frame []byte) error {
	if _, err := port.Write(frame); err != nil {
		return err
	}
	const mostBitsPerByte = 12
	time.Sleep(time.Duration(len(frame)*mostBitsPerByte)*time.Second/time.Duration(s.settings.Baud) + frameGap)
	// The reply's form is not documented, so it is not read.
	return port.DropInput()
}
