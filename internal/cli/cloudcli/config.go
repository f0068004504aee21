package cloudcli

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

var errFileRefused = errors.New("the file would be refused")

func configCommand() *cobra.Command {
	command := &cobra.Command{Use: "config", Short: "Check, change and roll back a lot's file"}
	c := newClient(command)
	command.AddCommand(configCheck(), configDiff(c), configSet(c), configGet(c), configHistory(c), configRollback(c), configStatus(c))
	return command
}

func configPath(lot string) string { return "/lots/" + url.PathEscape(lot) + "/config" }

func baseFlag(command *cobra.Command) *int64 {
	return command.Flags().Int64("base", 0, "the version that you last saw: refuse if another is in force, and give a file that still has this number the next")
}

func configCheck() *cobra.Command {
	command := &cobra.Command{Use: "check FILE", Short: "Check a lot file by itself, with no cloud", Args: cobra.ExactArgs(1)}
	show := cli.JSONFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		file, err := configfile.Load(args[0], policy.ParseAny)
		if err != nil {
			return err
		}
		return show(checkedFile{Lot: file.ID, Version: file.Version})
	}
	return command
}

// sendFile reads the file here first, since it names its own lot.
func sendFile[Answer any](command *cobra.Command, c *client, method, suffix, path string, base int64) (answer Answer, err error) {
	file, err := configfile.Load(path, policy.ParseAny)
	if err != nil {
		return answer, err
	}
	return call[Answer](command.Context(), c, fmt.Sprintf("%s %s%s?base=%d", method, configPath(file.ID), suffix, base), file.Text)
}

func configDiff(c *client) *cobra.Command {
	command := &cobra.Command{Use: "diff FILE", Short: "Show what a lot file would change, in its text and its prices", Args: cobra.ExactArgs(1)}
	base, show := baseFlag(command), cli.JSONFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		preview, err := sendFile[filePreview](command, c, "POST", "/preview", args[0], *base)
		if err == nil {
			err = show(preview)
		}
		if err == nil && !preview.OK {
			return errFileRefused
		}
		return err
	}
	return command
}

func configSet(c *client) *cobra.Command {
	command := &cobra.Command{Use: "set FILE", Short: "Put a lot file in force, and send it to the lot's gates", Args: cobra.ExactArgs(1)}
	base, show := baseFlag(command), cli.JSONFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		stored, err := sendFile[storedFile](command, c, "PUT", "", args[0], *base)
		if err != nil {
			return err
		}
		return show(stored)
	}
	return command
}

func configGet(c *client) *cobra.Command {
	command := &cobra.Command{Use: "get LOT", Short: "Print a lot's file, byte for byte", Args: cobra.ExactArgs(1)}
	version := command.Flags().Int64("version", 0, "an earlier version")
	command.RunE = func(_ *cobra.Command, args []string) error {
		text, err := c.send(command.Context(), fmt.Sprintf("GET %s?version=%d", configPath(args[0]), *version), nil)
		if err == nil {
			_, err = command.OutOrStdout().Write(text)
		}
		return err
	}
	return command
}

func configHistory(c *client) *cobra.Command {
	command := &cobra.Command{Use: "history LOT", Short: "List a lot's versions with their authors, from the newest", Args: cobra.ExactArgs(1)}
	before := command.Flags().Int64("before", 0, "list only the versions below this")
	show := cli.JSONFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		history, err := call[fileHistory](command.Context(), c, fmt.Sprintf("GET %s/versions?before=%d", configPath(args[0]), *before), nil)
		if err != nil {
			return err
		}
		return show(history)
	}
	return command
}

func configRollback(c *client) *cobra.Command {
	command := &cobra.Command{Use: "rollback LOT VERSION", Short: "Put an earlier version's text in force under a new number", Args: cobra.ExactArgs(2)}
	base := command.Flags().Int64("base", 0, "the version that you last saw: refuse if another is in force")
	show := cli.JSONFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		version, err := strconv.ParseInt(args[1], 10, 64)
		if err != nil {
			return fmt.Errorf("%.70q is not a version; config history lists them", args[1])
		}
		stored, err := call[storedFile](command.Context(), c, "POST "+configPath(args[0])+"/rollback", fmt.Appendf(nil, `{"version":%d,"base":%d}`, version, *base))
		if err != nil {
			return err
		}
		return show(stored)
	}
	return command
}

func configStatus(c *client) *cobra.Command {
	command := &cobra.Command{Use: "status LOT", Short: "Show which gate runs which version, and why any refused one", Args: cobra.ExactArgs(1)}
	show := cli.JSONFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		rollout, err := call[fileRollout](command.Context(), c, "GET "+configPath(args[0])+"/versions?limit=1", nil)
		if err != nil {
			return err
		}
		return show(rollout)
	}
	return command
}
