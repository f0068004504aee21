package gatecli

import (
	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/internal/cli"
)

func backupCommand() *cobra.Command {
	return cli.AsBackup(onGate("backup", "Copy the gate's store and identity to a new file, while it runs or not", func(command *cobra.Command, options agent.Options) error {
		return agent.Backup(command.Context(), options.Gate, command.Flags().Arg(0))
	}))
}

func restoreCommand() *cobra.Command {
	var replace bool
	return cli.AsRestore(onGate("restore", "Put a backup back, while the gate is stopped", func(command *cobra.Command, options agent.Options) error {
		restored, err := agent.Restore(options.Gate, agent.RestoreOptions{Path: command.Flags().Arg(0), Replace: replace})
		return cli.ReportRestore(command, restored.Taken, restored.Kept, err)
	}), &replace)
}
