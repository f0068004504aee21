package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/boomgate/boomgate/internal/bom"
)

// maxSecretInput is far more than a password and its line ending.
const maxSecretInput = 4 << 10

// NewSecret asks twice at a terminal, which does not show what is typed, and otherwise reads standard input.
// Other users can see a command's arguments. The noun says what it is, such as "PIN".
func NewSecret(command *cobra.Command, noun string) (secret string, err error) {
	if input, ok := command.InOrStdin().(*os.File); ok && term.IsTerminal(int(input.Fd())) {
		secret, err = askTwice(input, command.ErrOrStderr(), noun)
	} else {
		secret, err = readPiped(command.InOrStdin(), noun)
	}
	if err == nil && secret == "" {
		err = fmt.Errorf("no %s was given", noun)
	}
	return secret, err
}

func askTwice(input *os.File, prompts io.Writer, noun string) (string, error) {
	// In raw mode Ctrl-C ends the reading, where a signal would leave the terminal with no echo.
	before, err := term.MakeRaw(int(input.Fd()))
	if err != nil {
		return "", err
	}
	defer term.Restore(int(input.Fd()), before) //nolint:errcheck // The terminal has gone.
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{input, prompts}, "")
	var typed [2]string
	for i, prompt := range []string{strings.ToUpper(noun[:1]) + noun[1:] + ": ", "Again: "} {
		if typed[i], err = terminal.ReadPassword(prompt); err != nil {
			return "", fmt.Errorf("no %s was given: %w", noun, err)
		}
	}
	if typed[0] != typed[1] {
		return "", fmt.Errorf("the two %ss differ", noun)
	}
	return typed[0], nil
}

func readPiped(input io.Reader, noun string) (string, error) {
	text, err := io.ReadAll(io.LimitReader(input, maxSecretInput))
	if err == nil {
		text, err = bom.ToUTF8(text)
	}
	secret := strings.TrimRight(string(text), "\r\n")
	if strings.ContainsAny(secret, "\r\n") {
		return "", fmt.Errorf("standard input must hold the %s alone, on one line", noun)
	}
	return secret, err
}
