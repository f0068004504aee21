package wake_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/wake"
)

func TestRingsMergeAndReachOnlyThoseWhoListen(t *testing.T) {
	var bells wake.Bells
	listening, _ := bells.Listen()
	stopped, stop := bells.Listen()
	stop()
	bells.Ring()
	bells.Ring()
	if len(listening) != 1 || len(stopped) != 0 {
		t.Errorf("%d rings wait for the listener, and %d for the one that stopped", len(listening), len(stopped))
	}
}
