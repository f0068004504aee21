package gatecli

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/internal/backup"
)

func supportCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "support-bundle", Short: "Gather the settings, status and log in a zip file, without secrets or plates", Args: cobra.NoArgs,
	}
	gateFile := gateFileFlag(command)
	log := command.Flags().String("log", "", "a file to read in place of systemd's journal")
	out := command.Flags().String("out", "", "the file to create (default boomgate-support-TIME.zip)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *out == "" {
			*out = "boomgate-support-" + time.Now().Format("20060102-150405") + ".zip"
		}
		if err := backup.CheckNew(*out); err != nil {
			return err
		}
		var bundle bytes.Buffer
		missing, err := agent.SupportBundle(command.Context(), agent.SupportOptions{GateFile: *gateFile, LogFile: *log}, &bundle)
		if err != nil {
			return err
		}
		if err := renameio.WriteFile(*out, bundle.Bytes(), 0o600); err != nil {
			return fmt.Errorf("cannot create %s: %w", *out, err)
		}
		for _, part := range missing {
			fmt.Fprintln(command.OutOrStdout(), "Left out "+part)
		}
		fmt.Fprintf(command.OutOrStdout(), "%s is written. It holds addresses and times, and no secrets, plates or names.\n", *out)
		// Whoever ran sudo must be able to copy it away.
		if user, err := strconv.Atoi(os.Getenv("SUDO_UID")); err == nil && os.Geteuid() == 0 {
			return os.Lchown(*out, user, -1)
		}
		return nil
	}
	return command
}
