package agent

import (
	"context"
	"time"

	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/config"
)

// Enrollment is what a cloud has made of a gate.
type Enrollment struct {
	Lot string
	// Broker is the URL that the cloud has named.
	Broker string
	// Until is when the certificate ends. A running gate renews it well before.
	Until time.Time
}

// Enroll turns a one-time token into the gate's own certificate, and keeps that
// in its data directory. The key is made here and is never sent. After a failure
// the same token can be tried again. An agent that is running takes the
// certificate up at its next attempt to connect.
func Enroll(ctx context.Context, gate *config.Gate, token string) (Enrollment, error) {
	e, err := identity.Enroll(ctx, gate, token)
	if err != nil {
		return Enrollment{}, err
	}
	return Enrollment{Lot: e.Lot, Broker: e.Papers.Broker, Until: e.Certificate.NotAfter}, nil
}
