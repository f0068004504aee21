package agent

import (
	"context"
	"fmt"

	"github.com/boomgate/boomgate/agent/internal/doctor"
	"github.com/boomgate/boomgate/config"
)

// Doctor examines a gate file and the devices, clock, disk and broker that it
// needs. It sets no output, and leaves a running agent's ports alone. The report
// prints as text and marshals as JSON. The error says that a check failed.
func Doctor(ctx context.Context, gateFile string) (report fmt.Stringer, err error) {
	found := doctor.Examine(ctx, gateFile, func(gate *config.Gate) error { return Check(Options{Gate: gate}) })
	return found, found.Err()
}
