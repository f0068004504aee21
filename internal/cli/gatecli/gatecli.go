// Package gatecli is the command line of boomgate.
package gatecli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/setup"
)

func Command() *cobra.Command {
	root := &cobra.Command{Use: "boomgate", Short: "Run a car park's gate"}
	root.AddCommand(
		runCommand(),
		initCommand(),
		onGate("check", "Name every fault in the gate file and its lot file, touching no hardware", check),
		onGate("release", "Drive every output inactive, after the agent was killed", func(command *cobra.Command, options agent.Options) error {
			return agent.ReleaseOutputs(command.Context(), options)
		}),
		enrollCommand(),
		lanCommand(),
		doctorCommand(),
		supportCommand(),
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

// runCommand has no default file, so that it never takes the installed gate's place by accident.
func runCommand() *cobra.Command {
	command := onGate("run", "Run the gate", func(command *cobra.Command, options agent.Options) error {
		return agent.Run(command.Context(), options)
	})
	command.Flag("config").DefValue = ""
	cobra.CheckErr(command.MarkFlagRequired("config"))
	return command
}

func gateFileFlag(command *cobra.Command) *string {
	return command.Flags().String("config", setup.InstalledGateFile, "the gate file")
}

func onGate(name, summary string, run func(*cobra.Command, agent.Options) error) *cobra.Command {
	command := &cobra.Command{Use: name, Short: summary, Args: cobra.NoArgs}
	path := gateFileFlag(command)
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
