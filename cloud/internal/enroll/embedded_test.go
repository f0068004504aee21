//go:build !services

package enroll_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/link"
)

// backEnd is the cloud's own broker.
type backEnd struct{}

// cutsAtOnce says that the broker ends the connection of a client that is shut out.
const cutsAtOnce = true

func (*site) connection(address string) (string, link.Link) { return rig.EmbeddedBroker(address), nil }

// apply has nothing to do: the broker has a change by the time that the API answers.
func (*site) apply() {}

func TestMosquittosFilesAreNotWrittenForTheEmbeddedBroker(t *testing.T) {
	wantError(t, errorOf(newSite(t).try("mqtt", "mosquitto", "--dir", t.TempDir())), "runs its own broker")
}
