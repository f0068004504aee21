package cloudcli

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
)

// listing is a command that prints the list at a path.
func listing[List fmt.Stringer](c *client, short, path string) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: short, Args: cobra.NoArgs}
	show := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		list, err := call[List](command.Context(), c, "GET "+path, nil)
		if err != nil {
			return err
		}
		return show(list)
	}
	return command
}

// removal is a command that deletes what its argument names under a path.
func removal(c *client, use, short, path string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1), RunE: func(command *cobra.Command, args []string) error {
		_, err := c.send(command.Context(), "DELETE "+path+url.PathEscape(args[0]), nil)
		return err
	}}
}

// columns lines items up under headings that have tabs between them.
func columns[Item any](headings string, items []Item, cells func(Item) []string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, headings)
	for _, item := range items {
		row := cells(item)
		for i, cell := range row {
			row[i] = cmp.Or(cell, "-")
		}
		fmt.Fprint(table, "\n", strings.Join(row, "\t"))
	}
	_ = table.Flush() // A Builder takes any write.
	return text.String()
}
