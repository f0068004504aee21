// Package capture records what a serial port receives, with times, and plays it back. docs/tools.md has the format.
package capture

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/version"
)

// The limits of a capture.
const (
	MaxSize   = 16 << 20
	MaxLength = 7 * 24 * time.Hour
)

// Capture is a file that was read.
type Capture struct {
	// Line has no port.
	Line   config.Serial
	Chunks []Chunk
}

// Chunk is bytes that arrived together, At some time after the capture began.
type Chunk struct {
	At   time.Duration
	Data []byte
}

var (
	parities      = map[string]config.Parity{"N": config.ParityNone, "E": config.ParityEven, "O": config.ParityOdd}
	headerPattern = regexp.MustCompile(`^boomgate-capture 1 (\d{1,8}) (\d)([NEO])(\d)$`)
	laterPattern  = regexp.MustCompile(`^boomgate-capture ([2-9]|[1-9]\d+)\b`)
	chunkPattern  = regexp.MustCompile(`^(\d{1,9}(?:\.\d{1,6})?)[ \t]+"`)
)

func header(line config.Serial) string {
	return fmt.Sprintf("boomgate-capture 1 %d %d%.1s%d", line.Baud, line.DataBits, strings.ToUpper(string(line.Parity)), line.StopBits)
}

// checkLine allows what a gate file does.
func checkLine(line config.Serial) error {
	switch {
	case line.Baud < 300 || line.Baud > 4_000_000:
		return errors.New("the baud rate must be 300 to 4000000")
	case line.DataBits != 7 && line.DataBits != 8:
		return errors.New("the data bits must be 7 or 8")
	case !slices.Contains([]config.Parity{config.ParityNone, config.ParityEven, config.ParityOdd}, line.Parity):
		return errors.New("the parity must be none, even or odd")
	case line.StopBits != 1 && line.StopBits != 2:
		return errors.New("the stop bits must be 1 or 2")
	}
	return nil
}

// String is the chunk's line in a file. It quotes byte by byte, since the charset is often what is in question.
func (c Chunk) String() string {
	text := fmt.Appendf(nil, `%.6f "`, c.At.Seconds())
	for i := range c.Data {
		quoted := strconv.Quote(string(c.Data[i : i+1]))
		text = append(text, quoted[1:len(quoted)-1]...)
	}
	return string(text) + `"`
}

// Parse reads a whole capture, so that nothing of a faulty one is ever sent. Errors cite name and the line.
func Parse(name string, from io.Reader) (*Capture, error) {
	text, err := io.ReadAll(io.LimitReader(from, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxSize {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", name, MaxSize>>20)
	}
	var c Capture
	take, number := c.takeHeader, 0
	for line := range strings.SplitSeq(string(text), "\n") {
		number++
		if err := take(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		take = c.takeChunk
	}
	return &c, nil
}

func (c *Capture) takeHeader(line string) error {
	fields := headerPattern.FindStringSubmatch(line)
	if laterPattern.MatchString(line) {
		return fmt.Errorf("the capture has a later format; %w", version.ErrLater)
	} else if fields == nil {
		return errors.New(`a capture begins with a line such as "boomgate-capture 1 9600 8N1"`)
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // The pattern allows only what fits.
		return n
	}
	c.Line = config.Serial{Baud: number(fields[1]), DataBits: number(fields[2]), Parity: parities[fields[3]], StopBits: number(fields[4])}
	return checkLine(c.Line)
}

func (c *Capture) takeChunk(line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	fields := chunkPattern.FindStringSubmatch(line)
	if fields == nil {
		return errors.New(`expected seconds and then quoted bytes, such as 1.25 "ZX42QRT\r\n"`)
	}
	at, _ := time.ParseDuration(fields[1] + "s") // The pattern allows only what fits.
	data, err := strconv.Unquote(line[len(fields[0])-1:])
	switch {
	case err != nil:
		return errors.New("the quoted bytes are cut short or hold a bad escape")
	case !utf8.ValidString(line):
		return errors.New(`the line is not UTF-8; write other bytes as \xNN`)
	case at > MaxLength:
		return fmt.Errorf("the time is over the limit of %.0f hours", MaxLength.Hours())
	case len(c.Chunks) > 0 && at < c.Chunks[len(c.Chunks)-1].At:
		return errors.New("the time is earlier than the one before it")
	}
	c.Chunks = append(c.Chunks, Chunk{At: at, Data: []byte(data)})
	return nil
}
