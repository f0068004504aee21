package fleet_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestTwoComputersWithOneIDAreToldFromOneThatRestarts(t *testing.T) {
	run(t, func(t *testing.T, s *site) {
		twinsAfter := func(runs ...string) bool {
			for _, run := range runs {
				s.report(north, wire.GateStatus{Online: true, Run: run})
				s.report(north, wire.GateStatus{Run: "the will of an earlier run"})
			}
			return s.GatesOf("central")[0].Twins
		}
		for i := range 40 {
			want(t, "after restarts", twinsAfter(fmt.Sprint(i), fmt.Sprint(i)), false)
		}
		want(t, "after a status that was overtaken", twinsAfter("a", "b", "a", "b"), false)
		want(t, "after taking turns", twinsAfter("a"), true)
		want(t, "the other gate", s.GatesOf("central")[1].Twins, false)
		time.Sleep(fleet.TwinsWithin)
		want(t, "once one is switched off", twinsAfter("a"), false)
	})
}
