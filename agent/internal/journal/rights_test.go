package journal_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func TestAnExitThatWaitsInMemoryFreesItsPassesSpace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, now := gatetest.Start(t, t.TempDir()), time.Now()
		j, first, second := core.Journal, gatetest.NewVisit("A1"), gatetest.NewVisit("B2")
		terms := pass.Terms{ID: ids.New(), Spaces: 1, Periods: []pass.Span{{From: pass.Dawn, Until: pass.Forever}}}
		shared := gatetest.Must(fact.New(fact.Header{ID: ids.New(), At: now}, fact.Pass{Terms: terms}, fact.Personal{Plates: []plate.Plate{"A1", "B2"}}))
		gatetest.Check(t, j.Write(batch(gatetest.Tariff(now), shared, first.Entered(now.Add(-9*time.Hour)), second.Entered(now.Add(-5*time.Hour)))))
		expect := func(want money.Amount) {
			t.Helper()
			for _, s := range []stay.Stay{*j.Latest("B2"), *j.Listed(second.ID), gatetest.Must(j.Search("B2", 1))[0]} {
				if due := s.Due(now); due != want {
					t.Errorf("it owes %d, want %d", due, want)
				}
			}
		}

		core.Spoil(full)
		j.Keep(gatetest.NewVisit("C3").Exited(now))
		expect(2500)
		j.Keep(first.Exited(now.Add(-4 * time.Hour)))
		expect(500)
		core.Spoil(nil)
		time.Sleep(time.Minute)
		expect(500)
	})
}
