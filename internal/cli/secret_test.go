package cli_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/internal/cli"
)

// typist types its next line at each prompt.
type typist struct {
	keyboard io.Writer
	lines    []string
}

func (t *typist) Write(shown []byte) (int, error) {
	if strings.HasSuffix(string(shown), ": ") {
		fmt.Fprint(t.keyboard, t.lines[0])
		t.lines = t.lines[1:]
	}
	return len(shown), nil
}

func askForPIN(input io.Reader, prompts io.Writer) string {
	command := &cobra.Command{}
	command.SetIn(input)
	command.SetErr(prompts)
	pin, err := cli.NewSecret(command, "PIN")
	if err != nil {
		return err.Error()
	}
	return pin
}

func TestASecretIsTypedTwiceAndTheTerminalIsLeftAsItWas(t *testing.T) {
	for want, lines := range map[string][]string{
		"4711":                  {"4711\r", "4711\r"},
		"the two PINs differ":   {"4711\r", "4712\r"},
		"no PIN was given: EOF": {"47\x03"},
	} {
		keyboard, terminal, err := pty.Open()
		if err != nil {
			t.Fatal(err)
		}
		got := askForPIN(terminal, &typist{keyboard, lines})
		if mode, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS); got != want || err != nil || mode.Lflag&unix.ECHO == 0 {
			t.Errorf("%q gave %q, want %q, and left the terminal as %+v (%v)", lines, got, want, mode, err)
		}
		keyboard.Close()
		terminal.Close()
	}
}

func TestAPipedSecretIsOneLine(t *testing.T) {
	for piped, want := range map[string]string{
		"\ufeff4711\r\n": "4711",
		"\n":             "no PIN was given",
		"4711\n4711\n":   "standard input must hold the PIN alone, on one line",
	} {
		if got := askForPIN(strings.NewReader(piped), io.Discard); got != want {
			t.Errorf("%q gave %q, want %q", piped, got, want)
		}
	}
}
