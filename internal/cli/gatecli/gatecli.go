// Package gatecli is the command line of boomgate.
package gatecli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/configfile"
)

func Command() *cobra.Command {
	root := &cobra.Command{Use: "boomgate", Short: "Run a car park's gate"}
	root.AddCommand(
		onGate("run", "Run the gate", func(command *cobra.Command, options agent.Options) error {
			return agent.Run(command.Context(), options)
		}),
		onGate("check", "Name every fault in the gate file and its lot file, touching no hardware", check),
		onGate("release", "Drive every output inactive, after the agent was killed", func(command *cobra.Command, options agent.Options) error {
			return agent.ReleaseOutputs(command.Context(), options)
		}),
		enrollCommand(),
		lanCommand(),
		doctorCommand(),
		backupCommand(),
		restoreCommand(),
		captureCommand(),
		pulseCommand(),
		staffCommand(),
		quoteCommand(),
		pricesCommand(),
		matchCommand(),
	)
	return root
}

func onGate(name, summary string, run func(*cobra.Command, agent.Options) error) *cobra.Command {
	command := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	path := cli.RequiredFlag(command, "config", "the gate file")
	command.RunE = func(command *cobra.Command, _ []string) error {
		gate, err := configfile.Load(*path, config.ParseGate)
		if err != nil {
			return err
		}
		return run(command, agent.Options{Gate: gate})
	}
	return command
}

func check(command *cobra.Command, options agent.Options) error {
	if err := agent.Check(options); err != nil {
		return err
	}
	fmt.Fprintf(command.OutOrStdout(), "gate %s: no faults\n", options.Gate.ID)
	return nil
}
