package releases

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/cli/cloudcli"
	"github.com/boomgate/boomgate/internal/cli/gatecli"
	"github.com/boomgate/boomgate/internal/cli/simcli"
	"github.com/boomgate/boomgate/internal/released"
)

func TestReleasedCommands(t *testing.T) {
	t.Parallel()
	s := released.Surface{}
	for _, root := range []*cobra.Command{gatecli.Command(), cloudcli.Command(), simcli.Command()} {
		cli.Prepare(root)
		addCommand(s, root)
	}
	released.Promise(t, "commands", s)
}

func addCommand(s released.Surface, command *cobra.Command) {
	at := command.CommandPath()
	s[at] = ""
	for _, below := range command.Commands() {
		if !below.Hidden {
			addCommand(s, below)
		}
	}
	if !command.Runnable() {
		return
	}
	for n := range 4 {
		if command.ValidateArgs(slices.Repeat([]string{"x"}, n)) == nil {
			s[fmt.Sprintf("%s takes %d arguments", at, n)] = ""
		}
	}
	addFlag := func(flag *pflag.Flag) {
		// A benchmark's load is part of its method, which may change.
		if strings.HasPrefix(at, "boomgate-sim bench") && flag.Name != "json" {
			return
		}
		s[at+" --"+flag.Name] = fmt.Sprintf("%s, by default %q", flag.Value.Type(), flag.DefValue)
		if flag.Shorthand != "" {
			s[at+" -"+flag.Shorthand] = flag.Name
		}
		if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			s.Demand(at, "--"+flag.Name, "")
		}
	}
	command.LocalFlags().VisitAll(addFlag)
	command.InheritedFlags().VisitAll(addFlag)
}
