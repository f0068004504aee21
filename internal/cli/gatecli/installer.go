package gatecli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/setup"
)

func initCommand() *cobra.Command {
	command := &cobra.Command{Use: "init", Short: "Write a gate file from the ports that are found and a few answers", Args: cobra.NoArgs}
	path := gateFileFlag(command)
	replace := command.Flags().Bool("replace", false, "take the place of a gate file, which is kept under another name")
	command.RunE = func(command *cobra.Command, _ []string) error {
		return setup.Run(command.Context(), setup.Options{
			GateFile: *path, Replace: *replace, Computer: setup.ThisComputer(), In: command.InOrStdin(), Out: command.OutOrStdout(),
		})
	}
	return command
}

func doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", Short: "Check the files, devices, clock, disk and broker, and say how to mend each", Args: cobra.NoArgs,
	}
	path := gateFileFlag(command)
	show := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		report, err := agent.Doctor(command.Context(), *path)
		return errors.Join(show(report), err)
	}
	return command
}

func pulseCommand() *cobra.Command {
	var lane, reason *string
	command := onGate("pulse", "Record a test of one lane's output, and pulse it once: the arm will rise", func(command *cobra.Command, options agent.Options) error {
		if err := agent.Pulse(command.Context(), options, *lane, *reason); err != nil {
			return err
		}
		fmt.Fprintf(command.OutOrStdout(), "lane %s: recorded and pulsed\n", *lane)
		return nil
	})
	lane = cli.RequiredFlag(command, "lane", "the lane's id")
	reason = cli.RequiredFlag(command, "reason", "why, for the record")
	return command
}
