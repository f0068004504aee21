package gatecli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/cli"
)

// maxPINInput is far more than a PIN and its line ending.
const maxPINInput = 256

func staffCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "staff", Short: "Read a PIN from the terminal or stdin, and print a [[staff]] table for the lot file", Args: cobra.NoArgs,
	}
	name := cli.RequiredFlag(command, "name", "the name that they sign in with")
	role := command.Flags().String("role", string(config.Attendant), "attendant or supervisor")
	command.RunE = func(command *cobra.Command, _ []string) error {
		pin, err := readPIN(command)
		if err != nil {
			return err
		}
		table, err := agent.StaffTable(*name, config.StaffRole(*role), pin)
		fmt.Fprint(command.OutOrStdout(), table)
		return err
	}
	return command
}

// readPIN asks twice at a terminal, which does not show what is typed.
func readPIN(command *cobra.Command) (string, error) {
	terminal := int(os.Stdin.Fd())
	if !term.IsTerminal(terminal) {
		piped, err := io.ReadAll(io.LimitReader(command.InOrStdin(), maxPINInput))
		if err == nil {
			piped, err = config.Text(piped)
		}
		return string(piped), err
	}
	var typed [2]string
	for i, prompt := range []string{"PIN: ", "The same again: "} {
		fmt.Fprint(command.ErrOrStderr(), prompt)
		line, err := term.ReadPassword(terminal)
		if fmt.Fprintln(command.ErrOrStderr()); err != nil {
			return "", err
		}
		typed[i] = string(line)
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two PINs differ")
	}
	return typed[0], nil
}
