package setup

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// maxAnswer is in bytes, and is the longest path that Linux takes.
const maxAnswer = 4096

var errEnded = errors.New("the answers ended before the questions did")

// dialogue asks questions. Once it has failed it asks no more, and every answer is empty.
type dialogue struct {
	in  *bufio.Scanner
	out io.Writer
	err error
}

func newDialogue(in io.Reader, out io.Writer) *dialogue {
	d := &dialogue{in: bufio.NewScanner(in), out: out}
	d.in.Buffer(nil, maxAnswer)
	return d
}

func (d *dialogue) say(format string, values ...any) {
	if d.err == nil {
		fmt.Fprintf(d.out, format+"\n", values...)
	}
}

// line takes what a Chinese keyboard types, and what is pasted with its quotes, as the plain text.
func (d *dialogue) line(prompt string) string {
	if d.err != nil {
		return ""
	}
	fmt.Fprint(d.out, prompt)
	if !d.in.Scan() {
		fmt.Fprintln(d.out)
		if d.err = cmp.Or(d.in.Err(), errEnded); errors.Is(d.err, bufio.ErrTooLong) {
			d.err = fmt.Errorf("an answer is over the limit of %d bytes", maxAnswer)
		}
		return ""
	}
	return strings.Trim(width.Fold.String(d.in.Text()), " \t\r\ufeff\"'")
}

// ask goes on until take accepts an answer. Enter alone gives the suggestion, if there is one.
func (d *dialogue) ask(question, suggestion string, take func(answer string) error) {
	if suggestion != "" {
		question += " [" + suggestion + "]"
	}
	for {
		answer := cmp.Or(d.line(question+": "), suggestion)
		switch {
		case d.err != nil:
			return
		case answer == "":
			d.say("  This needs an answer.")
		case strings.ContainsFunc(answer, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }):
			d.say("  That holds a character that cannot be shown, as from an arrow key.")
		default:
			err := take(answer)
			if err == nil {
				return
			}
			d.say("  %v", err)
		}
	}
}

// choose takes a choice in any case, or the beginning of just one.
func (d *dialogue) choose(question, suggestion string, choices ...string) (chosen string) {
	d.ask(fmt.Sprintf("%s (%s)", question, strings.Join(choices, ", ")), suggestion, func(answer string) error {
		matches := slices.DeleteFunc(slices.Clone(choices), func(c string) bool { return !strings.HasPrefix(c, strings.ToLower(answer)) })
		if len(matches) != 1 {
			return fmt.Errorf("type one of: %s", strings.Join(choices, ", "))
		}
		chosen = matches[0]
		return nil
	})
	return chosen
}

func (d *dialogue) list(devices []Device) {
	for i, device := range devices {
		if device.Note != "" {
			device.Name += "  (" + device.Note + ")"
		}
		d.say("  %d  %s", i+1, device.Name)
	}
}

// named returns the device with a number in the list, and any other answer as it is.
func named(devices []Device, answer string) (string, error) {
	n, err := strconv.Atoi(answer)
	switch isNumber := err == nil; {
	case !isNumber:
		return answer, nil
	case n < 1 || n > len(devices):
		return "", fmt.Errorf("the list has no number %d", n)
	}
	return devices[n-1].Name, nil
}
