// Command boomgate-sim runs the demo and the benchmarks.
package main

import (
	"os"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/cli/simcli"
)

func main() { os.Exit(cli.Main(simcli.Command())) }
