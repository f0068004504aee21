package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

// AsBackup makes a command that has its flags into "backup FILE".
func AsBackup(command *cobra.Command) *cobra.Command {
	command.Use, command.Args = "backup FILE", cobra.ExactArgs(1)
	command.PostRun = func(command *cobra.Command, args []string) {
		fmt.Fprintf(command.OutOrStdout(), "%s is written and verified. It holds plates and keys: keep it private, on another disk.\n", args[0])
	}
	return command
}

// AsRestore makes a command into "restore FILE", whose --replace sets replace.
func AsRestore(command *cobra.Command, replace *bool) *cobra.Command {
	command.Use, command.Args = "restore FILE", cobra.ExactArgs(1)
	command.Flags().BoolVar(replace, "replace", false, "take the place of what is there, which is kept under another name")
	return command
}

// ReportRestore says what has been kept even if the restore then failed, and passes its error on.
func ReportRestore(command *cobra.Command, taken time.Time, kept []string, err error) error {
	if err == nil {
		fmt.Fprintf(command.OutOrStdout(), "Restored the backup of %s.\n", taken.Format(time.RFC3339))
	}
	for _, path := range kept {
		fmt.Fprintf(command.OutOrStdout(), "What was there is kept in %s.\n", path)
	}
	return err
}
