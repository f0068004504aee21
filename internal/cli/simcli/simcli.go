// Package simcli is the command line of boomgate-sim.
package simcli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/sim/demo"
)

func Command() *cobra.Command {
	root := &cobra.Command{Use: "boomgate-sim", Short: "Run Boomgate's demo and benchmarks on simulated hardware"}
	root.AddCommand(demoCommand(), benchCommand(), providerCommand())
	root.AddCommand(builtInPrograms()...)
	return root
}

func demoCommand() *cobra.Command {
	command := &cobra.Command{Use: "demo", Short: "Run a cloud and a gate with simulated lanes", Args: cobra.NoArgs}
	duration := command.Flags().Duration("for", 0, "drive traffic for this long, with one outage, then stop")
	show := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *duration < 0 {
			return errors.New("--for cannot be negative")
		}
		options := demo.Options{For: *duration, Banner: os.Stdout, Log: slog.Default()}
		if command.Flags().Changed("json") {
			options.Banner = os.Stderr
		}
		if !options.Log.Enabled(command.Context(), slog.LevelDebug) {
			options.Log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
		}
		summary, err := demo.Run(command.Context(), options)
		if err != nil {
			return err
		}
		if summary.Lost > 0 {
			err = fmt.Errorf("the stores disagree on %d visits", summary.Lost)
		}
		return errors.Join(show(summary), err)
	}
	return command
}
