package hardware

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// Sign is a four-line LED and voice sign that takes GBK. It loses its text when it is unplugged.
type Sign struct {
	cable

	state  sync.Mutex
	lines  [4]string
	spoken []string
}

// NewSign plugs in a sign, with a link to its port at path.
func NewSign(path string) (*Sign, error) {
	s := &Sign{}
	s.cable = cable{path: path, serve: s.readFrames}
	if err := s.Plug(); err != nil {
		return nil, err
	}
	return s, nil
}

// Lines returns what the sign shows, less any blank lines at the bottom.
func (s *Sign) Lines() []string {
	s.state.Lock()
	defer s.state.Unlock()
	var lines []string
	for row, line := range s.lines {
		if line != "" {
			lines = slices.Clone(s.lines[:row+1])
		}
	}
	return lines
}

// Spoken returns everything that the sign has said.
func (s *Sign) Spoken() []string {
	s.state.Lock()
	defer s.state.Unlock()
	return slices.Clone(s.spoken)
}

// readFrames skips whatever is not a whole frame of under 255 bytes with a good checksum.
func (s *Sign) readFrames(line io.ReadWriter) {
	defer func() {
		s.state.Lock()
		defer s.state.Unlock()
		s.lines = [4]string{}
	}()
	const headerSize = 6
	for reader := bufio.NewReader(line); ; {
		header, err := reader.Peek(headerSize)
		if err != nil {
			return
		}
		used := 1
		if end := headerSize + int(header[5]); string(header[1:4]) == "\x64\xFF\xFF" && end+2 < 255 {
			frame, err := reader.Peek(end + 2)
			if err != nil {
				return
			}
			if slices.Equal(frame, withChecksum(frame[:end])) {
				used = len(frame)
				s.obey(frame[4], frame[headerSize:end])
			}
		}
		_, _ = reader.Discard(used)
	}
}

func (s *Sign) obey(command byte, data []byte) {
	s.state.Lock()
	defer s.state.Unlock()
	switch {
	case command == 0x30 && len(data) > 1:
		s.spoken = append(s.spoken, fromGBK(data[1:]))
	case command == 0x62 && len(data) >= 19 && int(data[0]) < len(s.lines) && int(binary.LittleEndian.Uint16(data[17:])) == len(data)-19:
		s.lines[data[0]] = strings.TrimSpace(fromGBK(data[19:]))
	}
}

func fromGBK(text []byte) string {
	// The decoder marks bad bytes in its output, and never fails on them.
	decoded, _ := simplifiedchinese.GBK.NewDecoder().Bytes(text)
	return string(decoded)
}
