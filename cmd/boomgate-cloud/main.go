// Command boomgate-cloud takes payments and keeps the books for a fleet of gates.
package main

import (
	"os"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/cli/cloudcli"
)

func main() { os.Exit(cli.Main(cloudcli.Command())) }
