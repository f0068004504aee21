package gatecli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/agent"
	"github.com/boomgate/boomgate/internal/bom"
)

// maxTokenFile is several times the longest token, in UTF-16.
const maxTokenFile = 8 << 10

func enrollCommand() *cobra.Command {
	var token string
	command := onGate("enroll", "Turn a one-time token into this gate's own certificate", func(command *cobra.Command, options agent.Options) error {
		if token == "" {
			fmt.Fprintln(command.ErrOrStderr(), "Reading the token from standard input. Paste it, then press Enter and Ctrl-D.")
			typed, err := io.ReadAll(io.LimitReader(command.InOrStdin(), maxTokenFile))
			if err == nil {
				typed, err = bom.ToUTF8(typed)
			}
			if err != nil {
				return err
			}
			token = string(typed)
		}
		enrolled, err := agent.Enroll(command.Context(), options.Gate, token)
		if err != nil {
			return err
		}
		fmt.Fprintf(command.OutOrStdout(), "gate %s: enrolled in lot %s, with the broker %s\nIts certificate ends on %s, and renews itself.\n",
			options.Gate.ID, enrolled.Lot, enrolled.Broker, enrolled.Until.Format(time.DateOnly))
		return nil
	})
	command.Flags().StringVar(&token, "token", "", `from "boomgate-cloud gate add" or "gate token"; without this it is read from standard input`)
	return command
}
