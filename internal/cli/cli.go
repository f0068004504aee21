// Package cli holds what the three programs' command lines share. Each program
// has its own package below this one, so that none links another's code.
package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/version"
)

// Main runs a program and returns its exit status. The first SIGINT or SIGTERM asks it to stop, and a second kills it.
func Main(root *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	Prepare(root)
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// Prepare gives a program the flags that all three have.
func Prepare(root *cobra.Command) {
	root.Version = version.String()
	debug := root.PersistentFlags().Bool("debug", false, "log in detail")
	root.PersistentPreRun = func(*cobra.Command, []string) {
		level := slog.LevelInfo
		if *debug {
			level = slog.LevelDebug
		}
		slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})))
	}
	root.SilenceUsage, root.SilenceErrors = true, true
}

// RequiredFlag adds a flag that must be given.
func RequiredFlag(command *cobra.Command, name, usage string) *string {
	value := command.Flags().String(name, "", usage)
	cobra.CheckErr(command.MarkFlagRequired(name))
	return value
}

// JSONFlag adds --json, and returns a function that prints a result in the form asked for.
func JSONFlag(command *cobra.Command) func(fmt.Stringer) error {
	asJSON := command.Flags().Bool("json", false, "print one JSON object")
	return func(result fmt.Stringer) error {
		if *asJSON {
			return json.NewEncoder(command.OutOrStdout()).Encode(result)
		}
		_, err := fmt.Fprintln(command.OutOrStdout(), result)
		return err
	}
}
