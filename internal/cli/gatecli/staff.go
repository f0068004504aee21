package gatecli

import (
	"fmt"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/pin"
)

func staffCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "staff", Short: "Read a PIN from the terminal or stdin, and print a [[staff]] table for the lot file", Args: cobra.NoArgs,
	}
	name := cli.RequiredFlag(command, "name", "the name that they sign in with")
	role := command.Flags().String("role", string(config.Attendant), "attendant or supervisor")
	command.RunE = func(command *cobra.Command, _ []string) error {
		typed, err := cli.NewSecret(command, "PIN")
		if err != nil {
			return err
		}
		person := config.Staff{Name: *name, Role: config.StaffRole(*role)}
		if person.PINHash, err = pin.Hash(typed); err != nil {
			return err
		}
		if err := person.Check(); err != nil {
			return err
		}
		table, err := toml.Marshal(person)
		fmt.Fprintf(command.OutOrStdout(), "\n[[staff]]\n%s", table)
		return err
	}
	return command
}
