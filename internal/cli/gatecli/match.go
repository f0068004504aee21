package gatecli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/boomgate/boomgate/internal/bom"
	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// maxInsideSize holds some 400,000 plates, which is twenty times the largest car parks.
const maxInsideSize = 4 << 20

func matchCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "match", Short: "Match each read on standard input against the plates inside, as an exit does", Args: cobra.NoArgs,
		Example: "  echo A8C123 | boomgate match --inside plates.txt",
	}
	path := cli.RequiredFlag(command, "inside", "a file of the plates inside, one to a line")
	show := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		inside, err := loadInside(*path)
		if err != nil {
			return err
		}
		reads := bufio.NewScanner(transform.NewReader(command.InOrStdin(), unicode.BOMOverride(transform.Nop)))
		reads.Split(cameraLines())
		line := 1
		for ; reads.Scan(); line++ {
			// Even a line that is no plate gets its answer, so that answers pair with reads.
			read, err := parseLine(reads.Text())
			if err != nil {
				command.PrintErrf("read %d: %v\n", line, err)
			}
			if err := show(inside.answer(reads.Text(), read)); err != nil {
				return err
			}
		}
		if errors.Is(reads.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("read %d: the line is over the limit of %d KiB", line, bufio.MaxScanTokenSize>>10)
		}
		return reads.Err()
	}
	return command
}

// cameraLines ends a line at CR, LF or both, as serial cameras do, and never waits for the LF after a CR.
func cameraLines() bufio.SplitFunc {
	afterCR := false
	return func(data []byte, atEOF bool) (int, []byte, error) {
		start := 0
		if afterCR && bytes.HasPrefix(data, []byte("\n")) {
			start = 1
		}
		rest := data[start:]
		if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
			afterCR = rest[end] == '\r'
			return start + end + 1, rest[:end], nil
		}
		if atEOF && len(rest) > 0 {
			return len(data), rest, nil
		}
		return 0, nil, nil
	}
}

// parseLine returns no plate, and no error, for a line with no letter or digit.
func parseLine(line string) (plate.Plate, error) {
	// Parsing would drop such bytes, and with them a plate's province or umlaut.
	if strings.ContainsRune(line, utf8.RuneError) {
		return "", errors.New("the text is not UTF-8; save it as UTF-8")
	}
	p, err := plate.Parse(strings.TrimSpace(line))
	if errors.Is(err, plate.ErrBlank) {
		return "", nil
	}
	return p, err
}

type platesInside struct {
	index match.Index
	// spelling is how the file first wrote each plate.
	spelling map[plate.Plate]string
}

func loadInside(path string) (*platesInside, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxInsideSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxInsideSize {
		return nil, fmt.Errorf("%s: the file is over the limit of %d MiB", path, maxInsideSize>>20)
	}
	text, err := bom.ToUTF8(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	inside := &platesInside{spelling: map[plate.Plate]string{}}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		p, err := parseLine(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		if _, seen := inside.spelling[p]; !seen && p != "" {
			inside.spelling[p] = strings.TrimSpace(line)
			inside.index.Add(p)
		}
	}
	return inside, nil
}

func (inside *platesInside) answer(text string, read plate.Plate) matchAnswer {
	result := inside.index.Match(read)
	answer := matchAnswer{Read: text, Match: inside.spelling[result.Match], Candidates: []string{}, result: result}
	for _, candidate := range result.Candidates {
		answer.Candidates = append(answer.Candidates, inside.spelling[candidate])
	}
	return answer
}

type matchAnswer struct {
	Read       string   `json:"read"`
	Match      string   `json:"match"`
	Candidates []string `json:"candidates"`
	result     match.Result
}

func (a matchAnswer) String() string {
	switch {
	case a.result.Near:
		return fmt.Sprintf("%q: near %q", a.Read, a.Match)
	case a.Match != "":
		return fmt.Sprintf("%q: exactly %q", a.Read, a.Match)
	case a.result.Ambiguous:
		return fmt.Sprintf("%q: ambiguous among %q", a.Read, a.Candidates)
	case len(a.Candidates) > 0:
		return fmt.Sprintf("%q: no match; the nearest are %q", a.Read, a.Candidates)
	}
	return fmt.Sprintf("%q: no match", a.Read)
}
