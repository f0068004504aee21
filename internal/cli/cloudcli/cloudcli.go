// Package cloudcli is the command line of boomgate-cloud.
package cloudcli

import (
	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/cloud"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/configfile"
)

func Command() *cobra.Command {
	run := &cobra.Command{Use: "run", Short: "Run the cloud", Args: cobra.NoArgs}
	path := cli.RequiredFlag(run, "config", "the cloud file")
	run.RunE = func(command *cobra.Command, _ []string) error {
		settings, err := configfile.Load(*path, config.ParseCloud)
		if err != nil {
			return err
		}
		return cloud.Run(command.Context(), cloud.Options{Cloud: settings})
	}
	root := &cobra.Command{Use: "boomgate-cloud", Short: "Take payments and keep the books for a fleet of gates"}
	root.AddCommand(accountCommand(), tokenCommand(), auditCommand())
	root.AddCommand(gateCommand(), mqttCommand())
	root.AddCommand(plateCommand())
	root.AddCommand(run)
	root.AddCommand(backupCommand(), restoreCommand(), moveCommand())
	root.AddCommand(configCommand())
	return root
}
