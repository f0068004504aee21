package gatecli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

func quoteCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "quote", Short: "Price a stay by a lot file", Args: cobra.NoArgs,
		Example: "  boomgate quote --lot lot.toml --enter 2026-03-01T08:00:00+08:00 --leave 2026-03-01T10:30:00+08:00",
	}
	path := cli.RequiredFlag(command, "lot", "the lot file")
	enterText := cli.RequiredFlag(command, "enter", "when the car entered, in RFC 3339")
	leaveText := cli.RequiredFlag(command, "leave", "when it left, in RFC 3339")
	className := command.Flags().String("tariff", "", "the tariff's name (default: the first)")
	show := cli.JSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		lot, lotErr := configfile.Load(*path, policy.Parse)
		enter, enterErr := parseInstant("--enter", *enterText)
		leave, leaveErr := parseInstant("--leave", *leaveText)
		if err := errors.Join(lotErr, enterErr, leaveErr); err != nil {
			return err
		}
		if leave.Before(enter) {
			return errors.New("--leave is before --enter")
		}
		class, found := lot.ClassNamed(cmp.Or(*className, lot.Tariff.Name))
		if !found {
			return fmt.Errorf("--tariff: %s has no tariff named %.70q", *path, *className)
		}
		return show(class.Tariff.Price(enter, leave))
	}
	return command
}

func parseInstant(flag, text string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, fmt.Errorf("%s: %.70q is not an RFC 3339 time, such as 2026-03-01T08:00:00+08:00", flag, text)
	}
	return at, nil
}
