package simcli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/secret"
	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/web"
)

func providerCommand() *cobra.Command {
	command := &cobra.Command{Use: "provider", Short: "Play another company's parking system", Args: cobra.NoArgs}
	flags, behaviour := command.Flags(), provider.Incident
	listen := flags.String("listen", rig.AnyPort, "the address to serve on")
	cloud := flags.String("cloud", "", "a cloud's URL, in which to set up the provider and its lot")
	tokenFile := flags.String("token-file", "", "the file with that cloud's admin token")
	command.MarkFlagsRequiredTogether("cloud", "token-file")
	latency := flags.Duration("latency", time.Duration(behaviour.LatencyMS)*time.Millisecond, "the mean time to serve a notice")
	flags.Float64Var(&behaviour.Sigma, "sigma", behaviour.Sigma, "the spread of that time, which is log-normal")
	flags.IntVar(&behaviour.Capacity, "capacity", 0, "how many notices are served at once (default: any number)")
	flags.BoolVar(&behaviour.Reject, "reject", false, "answer 429 beyond the capacity, instead of queueing")
	flags.Float64Var(&behaviour.Fail, "fail", 0, "the share of notices that get a 500")
	flags.Float64Var(&behaviour.Refuse, "refuse", 0, "the share of notices that are refused for good")
	flags.Float64Var(&behaviour.LoseReplies, "lose-replies", 0, "the share of orders and notices that take effect and then get a 500")

	command.RunE = func(command *cobra.Command, _ []string) error {
		fake := provider.New(signing.NewSecret())
		behaviour.LatencyMS = latency.Seconds() * 1000
		if err := fake.Behave(behaviour); err != nil {
			return err
		}
		listener, err := web.Listen(*listen)
		if err != nil {
			return err
		}
		defer listener.Close()
		url := "http://" + listener.Addr().String()
		if *cloud != "" {
			token, err := secret.Read(*tokenFile)
			if err == nil {
				err = fake.Join(command.Context(), rig.Client{URL: *cloud, Token: token}, url)
			}
			if err != nil {
				return fmt.Errorf("cannot join the cloud: %w", err)
			}
		}
		fmt.Fprintf(command.OutOrStdout(), "Provider %s\nLot      %s\nSecret   %s\nURL      %s\n", provider.ID, provider.Lot, fake.Secret, url)
		return web.Serve(command.Context(), listener, fake.Handler())
	}
	return command
}
