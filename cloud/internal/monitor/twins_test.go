package monitor

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
)

func TestTheAlarmForTwinsOutlastsARestartOfTheCloud(t *testing.T) {
	w := newWatch(t, 2)
	w.gates[1].Twins = true
	w.expect(time.Second, "+g1 twins")
	w.restart()
	w.gates[1].Twins = false
	w.setOnline(true)
	w.expect(fleet.TwinsWithin - time.Second)
	w.expect(2*time.Second, "-g1 twins")
}
