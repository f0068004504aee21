package serialcamera

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
)

// maxFrame is the most bytes that a frame may have between its delimiters.
const maxFrame = 1024

// scanner cuts a stream of bytes into frames, and reports what each one says.
type scanner struct {
	start       []byte
	terminators [][]byte
	format      *format
	read        func(drivers.Read)
	// judge is told of every frame: nil for a clean one, or else what was wrong.
	judge   func(error)
	pending []byte
}

func newScanner(settings config.Camera, read func(drivers.Read), judge func(error)) (*scanner, error) {
	format, err := newFormat(settings)
	if err != nil {
		return nil, err
	}
	terminators := [][]byte{{'\r'}, {'\n'}}
	if settings.Terminator != "" {
		terminators = [][]byte{[]byte(settings.Terminator)}
	}
	return &scanner{start: []byte(settings.Start), terminators: terminators, format: format, read: read, judge: judge}, nil
}

func (s *scanner) feed(data []byte) {
	for _, b := range data {
		s.pending = append(s.pending, b)
		for _, terminator := range s.terminators {
			if frame, ended := bytes.CutSuffix(s.pending, terminator); ended {
				s.finish(frame)
				s.pending = s.pending[:0]
				break
			}
		}
		// The newest bytes are kept, since a good frame may follow any amount of noise.
		if len(s.pending) == 4*maxFrame {
			s.pending = slices.Delete(s.pending, 0, 2*maxFrame)
		}
	}
}

// abandon drops an unfinished frame, so that it is not joined to the next car's.
func (s *scanner) abandon() {
	if mayHoldText(s.pending) {
		s.judge(fmt.Errorf("sent %s and no terminator; check terminator, baud and the cable", quote(s.pending)))
	}
	s.pending = s.pending[:0]
}

func (s *scanner) finish(frame []byte) {
	if len(s.start) > 0 {
		at := bytes.LastIndex(frame, s.start)
		if at < 0 {
			if mayHoldText(frame) {
				s.judge(fmt.Errorf("sent %s with no start; check start and the cable", quote(frame)))
			}
			return
		}
		if _, cut, found := bytes.Cut(frame[:at], s.start); found && mayHoldText(cut) {
			s.judge(fmt.Errorf("broke off the frame %s; check terminator and the cable", quote(cut)))
		}
		frame = frame[at+len(s.start):]
	}
	frame = bytes.TrimLeft(bytes.TrimRight(frame, "\x00\r\n"), "\r\n")
	if !slices.ContainsFunc(frame, func(b byte) bool { return !isFiller(b) }) {
		return
	}
	read, problem := s.format.parse(frame)
	if read != nil {
		s.read(*read)
	}
	s.judge(problem)
}

// isFiller reports whether b is blank, or a byte that no character of a plate
// holds in either charset. An RS-485 line makes such bytes as a sender turns on.
func isFiller(b byte) bool { return b <= ' ' || b == 0x7F || b >= 0xF8 }

// mayHoldText reports whether dropping data could lose part of a plate.
func mayHoldText(data []byte) bool {
	return slices.ContainsFunc(data, func(b byte) bool {
		return !isFiller(b) && (b >= 0x80 || isLetterOrDigit(rune(b)))
	})
}

// quote shows the beginning of data in a message.
func quote(data []byte) string {
	const shown = 48
	if len(data) > shown {
		return fmt.Sprintf("%q...", data[:shown])
	}
	return fmt.Sprintf("%q", data)
}
