package cloudcli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/cloud"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/configfile"
)

func backupCommand() *cobra.Command {
	return cli.AsBackup(onCloudFile("Copy the ledger and the cloud's secrets to a new file, while it runs or not", func(command *cobra.Command, settings *config.Cloud) error {
		return cloud.Backup(command.Context(), settings, command.Flags().Arg(0))
	}))
}

func restoreCommand() *cobra.Command {
	var replace bool
	return cli.AsRestore(onCloudFile("Put a backup back, while the cloud is stopped", func(command *cobra.Command, settings *config.Cloud) error {
		restored, err := cloud.Restore(command.Context(), settings, cloud.RestoreOptions{Path: command.Flags().Arg(0), Replace: replace})
		return cli.ReportRestore(command, restored.Taken, restored.Kept, err)
	}), &replace)
}

func moveCommand() *cobra.Command {
	command := onCloudFile("Copy the SQLite ledger into the PostgreSQL database that the cloud file names, while the cloud is stopped", func(command *cobra.Command, settings *config.Cloud) error {
		rows, err := cloud.Move(command.Context(), settings)
		if err == nil {
			fmt.Fprintf(command.OutOrStdout(), "Moved %d rows, and read them back. The SQLite ledger in %s is no longer used; it holds plates, so delete it once you are content.\n", rows, settings.DataDir)
		}
		return err
	})
	command.Use, command.Args = "move", cobra.NoArgs
	return command
}

func onCloudFile(summary string, run func(*cobra.Command, *config.Cloud) error) *cobra.Command {
	command := &cobra.Command{Short: summary}
	path := cli.RequiredFlag(command, "config", "the cloud file")
	command.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := configfile.Load(*path, config.ParseCloud)
		if err != nil {
			return err
		}
		return run(command, settings)
	}
	return command
}
