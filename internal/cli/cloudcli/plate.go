package cloudcli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
)

func plateCommand() *cobra.Command {
	command := &cobra.Command{Use: "plate", Short: "Export or erase what a lot holds about one plate"}
	c := newClient(command)
	export := &cobra.Command{Use: "export PLATE", Short: "Print all that a lot holds about a plate, as JSON", Args: cobra.ExactArgs(1)}
	erase := &cobra.Command{Use: "erase PLATE", Short: "Erase a plate for good, in the cloud and at the lot's gates", Args: cobra.ExactArgs(1)}
	list := &cobra.Command{Use: "erasures", Short: "Print a lot's latest erasures, and the gates that have yet to carry each out", Args: cobra.NoArgs}
	printAnswer(c, export, "POST /lots/%s/personal-data/export")
	printAnswer(c, erase, "POST /lots/%s/personal-data/erase")
	printAnswer(c, list, "GET /lots/%s/erasures")

	sure, run := erase.Flags().Bool("yes", false, "confirm that this cannot be undone"), erase.RunE
	erase.RunE = func(command *cobra.Command, args []string) error {
		if !*sure {
			return errors.New("an erasure cannot be undone: look at the plate's export first, and then add --yes")
		}
		return run(command, args)
	}
	command.AddCommand(export, erase, list)
	return command
}

// printAnswer has a command call a route of a lot, with the plate that it was given, if any.
func printAnswer(c *client, command *cobra.Command, route string) {
	lot := cli.RequiredFlag(command, "lot", "the lot's id")
	command.RunE = func(command *cobra.Command, args []string) error {
		var request []byte
		if len(args) > 0 {
			request, _ = json.Marshal(map[string]string{"plate": args[0]}) // Text always encodes.
		}
		answer, err := c.send(command.Context(), fmt.Sprintf(route, url.PathEscape(*lot)), request)
		if err != nil {
			return err
		}
		var indented bytes.Buffer
		if err = json.Indent(&indented, answer, "", "  "); err == nil {
			_, err = indented.WriteTo(command.OutOrStdout())
		}
		return err
	}
}
