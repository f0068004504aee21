// Command boomgate runs a car park's gate.
package main

import (
	"os"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/cli/gatecli"
)

func main() { os.Exit(cli.Main(gatecli.Command())) }
