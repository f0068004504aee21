package gatecli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/capture"
	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/configfile"
)

func captureCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "capture", Short: "Record a serial port's bytes with their times, or replay them", Args: cobra.NoArgs,
		Example: "  boomgate capture --port /dev/ttyUSB0 --baud 19200 --out in.capture\n" +
			"  boomgate capture --config gate.toml --lane in --out in.capture --for 10m",
	}
	var line config.Serial
	flags := command.Flags()
	flags.StringVar(&line.Port, "port", "", "the serial port")
	flags.IntVar(&line.Baud, "baud", 9600, "its speed")
	flags.IntVar(&line.DataBits, "data-bits", 8, "7 or 8")
	flags.StringVar((*string)(&line.Parity), "parity", string(config.ParityNone), "none, even or odd")
	flags.IntVar(&line.StopBits, "stop-bits", 1, "1 or 2")
	gateFile := gateFileFlag(command)
	lane := flags.String("lane", "", "the lane whose camera to record, and whose reads to show, in place of the port and its settings")
	length := flags.Duration("for", 0, "how long to record (default: until interrupted)")
	out := cli.RequiredFlag(command, "out", "the file to create")
	command.MarkFlagsOneRequired("port", "lane")
	for _, setting := range []string{"port", "baud", "data-bits", "parity", "stop-bits"} {
		command.MarkFlagsMutuallyExclusive("config", setting)
		command.MarkFlagsMutuallyExclusive("lane", setting)
	}
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *length < 0 {
			return errors.New("--for is negative")
		}
		show, feed := printer(command), func([]byte) {}
		if flags.Changed("lane") {
			camera, err := serialCamera(*gateFile, *lane)
			if err != nil {
				return err
			}
			reader, err := capture.NewReader(camera, show)
			if err != nil {
				return err
			}
			defer reader.Close()
			line, feed = camera.Serial, reader.Feed
		}
		ctx := command.Context()
		if *length > 0 {
			var stop func()
			ctx, stop = context.WithTimeout(ctx, *length)
			defer stop()
		}
		return capture.Recording{
			Line: line, File: *out,
			Begun: func() { show(fmt.Sprintf("recording %s to %s; stop with Ctrl-C", line.Port, *out)) },
			Seen: func(chunk capture.Chunk) {
				show(chunk.String())
				feed(chunk.Data)
			},
		}.Run(ctx)
	}
	command.AddCommand(replayCommand())
	return command
}

func printer(command *cobra.Command) func(string) {
	return func(line string) { fmt.Fprintln(command.OutOrStdout(), line) }
}

func serialCamera(gateFile, lane string) (config.Camera, error) {
	gate, err := configfile.Load(gateFile, config.ParseGate)
	if err != nil {
		return config.Camera{}, err
	}
	i := slices.IndexFunc(gate.Lanes, func(l config.Lane) bool { return l.ID == lane })
	if i < 0 || gate.Lanes[i].Camera.Driver != config.CameraSerial {
		return config.Camera{}, fmt.Errorf("%s has no lane %.70q with a serial camera", gateFile, lane)
	}
	return gate.Lanes[i].Camera, nil
}

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "replay FILE", Short: "Send a capture's bytes again, with their timing", Args: cobra.ExactArgs(1),
		Example: "  boomgate capture replay in.capture --link camera-in --speed 10",
	}
	link := command.Flags().String("link", "", "make a new port, with a link to it at this path")
	port := command.Flags().String("port", "", "send through this serial port")
	speed := command.Flags().Float64("speed", 1, fmt.Sprintf("how many times faster, up to %d", capture.MaxSpeed))
	command.MarkFlagsOneRequired("link", "port")
	command.MarkFlagsMutuallyExclusive("link", "port")
	command.RunE = func(command *cobra.Command, args []string) error {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		recorded, err := capture.Parse(args[0], file)
		if err != nil {
			return err
		}
		replay := capture.Replay{Capture: recorded, Speed: *speed, Progress: printer(command)}
		if *link != "" {
			return replay.ToLink(command.Context(), *link)
		}
		return replay.ToPort(command.Context(), *port)
	}
	return command
}
