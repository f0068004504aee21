package agent

import (
	"context"
	"io"
	"os"

	"github.com/boomgate/boomgate/agent/internal/support"
)

// SupportOptions says which gate a support bundle is of.
type SupportOptions struct {
	// GateFile may have faults.
	GateFile string
	// LogFile is read in place of systemd's journal, unless it is empty.
	LogFile string
}

// SupportBundle writes a zip archive of a gate's settings, status and log, and of [Doctor]'s report, with secrets,
// plates and names masked. It returns a line for each part that could not be had.
func SupportBundle(ctx context.Context, options SupportOptions, to io.Writer) (missing []string, err error) {
	if _, err := os.Stat(options.GateFile); err != nil {
		return nil, err
	}
	report, _ := Doctor(ctx, options.GateFile) // A failed check is what a bundle is for.
	return support.Write(ctx, support.Sources{GateFile: options.GateFile, LogFile: options.LogFile, Doctor: report.String()}, to)
}
