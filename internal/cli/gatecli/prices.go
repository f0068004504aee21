package gatecli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/pricelist"
)

func pricesCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "prices", Short: "Print a lot file's price table, or how it differs from another's", Args: cobra.NoArgs,
		Example: "  boomgate prices --lot new.toml --against old.toml",
	}
	path := cli.RequiredFlag(command, "lot", "the lot file")
	against := command.Flags().String("against", "", "an earlier lot file: print only the prices that differ")
	enterTexts := command.Flags().StringArray("enter", nil, "when the sample stays begin, in RFC 3339; may be repeated (default: three times next week)")
	show := cli.JSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		lot, err := configfile.Load(*path, policy.Parse)
		if err != nil {
			return err
		}
		entries := pricelist.Entries(time.Now(), lot.Zone)
		if len(*enterTexts) > 0 {
			entries = make([]time.Time, len(*enterTexts))
		}
		for i, text := range *enterTexts {
			if entries[i], err = parseInstant("--enter", text); err != nil {
				return err
			}
		}
		if *against == "" {
			return show(pricelist.Of(lot, entries))
		}
		earlier, err := configfile.Load(*against, policy.Parse)
		if err != nil {
			return err
		}
		if len(*enterTexts) == 0 {
			return show(pricelist.Search(earlier, lot, time.Now()))
		}
		return show(pricelist.Difference(earlier, lot, entries))
	}
	return command
}
