package gatecli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/lotauthority"
)

const authorityUsage = "the folder of the lot's authority; keep it off the gates"

func lanCommand() *cobra.Command {
	command := &cobra.Command{Use: "lan", Short: "Make the certificates by which a lot's gates know each other, where no cloud does"}
	command.AddCommand(lanInitCommand(), lanAddCommand(), lanRevokeCommand())
	return command
}

func lanInitCommand() *cobra.Command {
	command := &cobra.Command{Use: "init GATE...", Short: "Make a lot's own authority, and an identity file for each gate", Args: cobra.MinimumNArgs(1)}
	dir, lot := cli.RequiredFlag(command, "dir", authorityUsage), cli.RequiredFlag(command, "lot", "the lot's id, as in its lot file")
	command.RunE = func(command *cobra.Command, gates []string) error {
		if err := lotauthority.CheckGates(gates); err != nil {
			return err
		}
		folder, err := lotauthority.Create(*dir, *lot)
		if err != nil {
			return err
		}
		return addGates(command, folder, gates)
	}
	return command
}

func lanAddCommand() *cobra.Command {
	command := &cobra.Command{Use: "add GATE...", Short: "Make an identity file for each further gate", Args: cobra.MinimumNArgs(1)}
	dir := cli.RequiredFlag(command, "dir", authorityUsage)
	command.RunE = func(command *cobra.Command, gates []string) error {
		folder, err := lotauthority.Open(*dir)
		if err != nil {
			return err
		}
		return addGates(command, folder, gates)
	}
	return command
}

func addGates(command *cobra.Command, folder *lotauthority.Folder, gates []string) error {
	if err := folder.Add(gates...); err != nil {
		return err
	}
	for _, gate := range gates {
		fmt.Fprintf(command.OutOrStdout(), "gate %s of lot %s: %s\n", gate, folder.Lot, folder.IdentityFile(gate))
	}
	fmt.Fprintln(command.OutOrStdout(), "Each file holds a private key. Move it to its gate, and name it as identity_file in that gate's [lan] table.")
	return nil
}

func lanRevokeCommand() *cobra.Command {
	command := &cobra.Command{Use: "revoke GATE", Short: "Shut a gate's key out of its lot for good", Args: cobra.ExactArgs(1)}
	dir := cli.RequiredFlag(command, "dir", authorityUsage)
	command.RunE = func(command *cobra.Command, gates []string) error {
		folder, err := lotauthority.Open(*dir)
		if err != nil {
			return err
		}
		list, err := folder.Revoke(gates[0])
		if err != nil {
			return err
		}
		fmt.Fprintf(command.OutOrStdout(), "gate %s: revoked\nCopy %s into the data_dir of any other gate. That gate tells the rest.\n", gates[0], list)
		return nil
	}
	return command
}
