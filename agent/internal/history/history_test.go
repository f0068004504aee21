package history_test

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/agent/internal/gatetest"
	"github.com/boomgate/boomgate/agent/internal/history"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/wake"
	"github.com/boomgate/boomgate/sync/wire"
)

const day = 24 * time.Hour

func TestWhatAGateWaitsForBeforeItTrims(t *testing.T) {
	const stays = 2*store.TrimStep + 1
	for name, test := range map[string]struct {
		keys            string
		cloud, answers  bool
		lacks           bool
		ran             time.Duration
		trimmingCommits int
	}{
		"a cloud that answers":       {cloud: true, answers: true, ran: 30 * day, trimmingCommits: 3},
		"a cloud that lacks them":    {cloud: true, answers: true, lacks: true, ran: 90 * day},
		"a cloud that has gone":      {cloud: true, ran: 90 * day},
		"pictures that are not due":  {cloud: true, answers: true, ran: 60 * day, keys: "retention = { picture_days = 60 }"},
		"pictures that have gone":    {cloud: true, answers: true, ran: 61 * day, keys: "retention = { picture_days = 60 }", trimmingCommits: 3},
		"no cloud and no period":     {ran: 900 * day, keys: "retention = { picture_days = 7 }"},
		"no cloud within its period": {ran: 89 * day, keys: "retention = { plate_days = 90, picture_days = 7 }"},
		"no cloud past its period":   {ran: 90 * day, keys: "retention = { plate_days = 90, picture_days = 7 }", trimmingCommits: 3},
		"no cloud within 30 days":    {ran: 29 * day, keys: "retention = { plate_days = 7 }"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				core := gatetest.Start(t, t.TempDir())
				lot := gatetest.Must(policy.Parse("lot.toml", []byte(gatetest.LotFile(1, "5.00", test.keys))))
				keeper := history.Keeper{Journal: core.Journal, Policy: func() *policy.Policy { return lot }, Space: func() disk.Space { return disk.Space{} }, Log: core.Log}
				var facts []fact.Fact
				for range stays {
					// No date makes a stay old.
					car, longAgo := gatetest.NewVisit("A1"), time.Now().AddDate(-9, 0, 0)
					facts = append(facts, car.Entered(longAgo), car.Exited(longAgo))
				}
				core.Journal.Keep(facts...)
				if test.cloud {
					keeper.Heard = wake.NewBell()
					keeper.Heard.Ring()
				}
				if test.cloud && !test.lacks {
					core.Store.Confirm(2 * stays)
				}
				core.Age(t, test.ran)
				commits := make(chan struct{}, stays)
				core.Spoil(func() error { commits <- struct{}{}; return nil })

				var running sync.WaitGroup
				t.Cleanup(running.Wait)
				running.Go(func() { keeper.Run(t.Context()) })
				if time.Sleep(retention.Every + time.Second); test.answers {
					keeper.Heard.Ring()
				}
				time.Sleep(time.Minute)
				left, _, err := core.Store.After(wire.Position{}, 1<<20)
				gatetest.Check(t, err)
				if len(commits) != test.trimmingCommits || (len(left) == 0) != (test.trimmingCommits > 0) {
					t.Errorf("%d facts are left after %d commits, want %d commits", len(left), len(commits), test.trimmingCommits)
				}
			})
		})
	}
}
