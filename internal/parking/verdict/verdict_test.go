package verdict_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

func TestAtExit(t *testing.T) {
	now := time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)
	rules := &tariff.Tariff{Free: time.Minute, Steps: []tariff.Step{{Every: time.Hour, Price: 500}}}
	recent, old := &stay.Passage{At: now.Add(-time.Minute)}, &stay.Passage{At: now.Add(-90 * time.Minute)}
	for name, test := range map[string]struct {
		stay  *stay.Stay
		want  verdict.Verdict
		due   money.Amount
		opens bool
	}{
		"a stranger":             {nil, verdict.NoEntry, 0, false},
		"already gone":           {&stay.Stay{Entry: old, Exit: &stay.Exit{}}, verdict.NoEntry, 0, false},
		"within the free time":   {&stay.Stay{Entry: recent, Tariff: "t", Rules: rules}, verdict.Free, 0, true},
		"unpaid":                 {&stay.Stay{Entry: old, Tariff: "t", Rules: rules}, verdict.Unpaid, 1000, false},
		"overstayed":             {&stay.Stay{Entry: old, Tariff: "t", Rules: rules, Paid: 500, LeaveBy: recent.At}, verdict.Unpaid, 500, false},
		"late but owing nothing": {&stay.Stay{Entry: old, Tariff: "t", Rules: rules, Paid: 1000, LeaveBy: recent.At}, verdict.Paid, 0, true},
		"no tariff":              {&stay.Stay{Entry: old, Tariff: "t"}, verdict.Unpriced, 0, false},
		"no tariff, but a flag":  {&stay.Stay{Entry: old, Tariff: "t", Paid: 1, LeaveBy: now}, verdict.Paid, 0, true},
	} {
		if got, due := verdict.AtExit(test.stay, now); got != test.want || due != test.due || got.Opens() != test.opens {
			t.Errorf("%s: %s, owing %d", name, got, due)
		}
	}
}

func TestWhoIsReleased(t *testing.T) {
	for _, test := range []struct {
		when    config.OfflinePolicy
		upTo    config.Price
		verdict verdict.Verdict
		due     money.Amount
		want    bool
	}{
		{config.OfflineRelease, "", verdict.Unpaid, money.Max, true},
		{config.OfflineRelease, "5", verdict.Unpaid, 500, true},
		{config.OfflineRelease, "5", verdict.Unpaid, 501, false},
		{config.OfflineRelease, "0", verdict.Unpaid, 1, false},
		{config.OfflineRelease, "", verdict.NoEntry, 0, true},
		{config.OfflineRelease, "", verdict.Unpriced, 0, true},
		{config.OfflineRelease, "", verdict.Unread, 0, false},
		{config.OfflineHold, "", verdict.Unpaid, 1, false},
		{config.OfflineHold, "", verdict.NoEntry, 0, false},
	} {
		release, err := verdict.ReleaseOf(&config.Lot{Currency: "CNY", WhenOffline: test.when, ReleaseUpTo: test.upTo})
		if err != nil || release.Covers(test.verdict, test.due) != test.want {
			t.Errorf("%+v: got the opposite, or %v", test, err)
		}
	}
}
