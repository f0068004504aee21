// Command boomgate-cloud takes payments and keeps the books for a fleet of gates.
package main

import (
	"os"
	"runtime/debug"

	"github.com/boomgate/boomgate/internal/cli"
	"github.com/boomgate/boomgate/internal/cli/cloudcli"
)

// gcPercent is twice Go's default. The heap is small and busy, so some more memory saves a tenth of the processor.
const gcPercent = 200

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	os.Exit(cli.Main(cloudcli.Command()))
}
