package verdict_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/internal/parking/verdict"
)

const day = 24 * time.Hour

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func covering(from, until time.Duration, ahead ...time.Time) *pass.Cover {
	return &pass.Cover{Pass: pass.Pass{Terms: pass.Terms{Spaces: 1, Periods: []pass.Span{{From: noon.Add(from), Until: noon.Add(until)}}}}, Ahead: ahead}
}

func TestAPassesStanding(t *testing.T) {
	for _, test := range []struct {
		cover *pass.Cover
		want  string
	}{
		{nil, "/0"},
		{&pass.Cover{}, "/0"},
		{covering(0, 7*day+1), "good/0"},
		{covering(0, 7*day), "good/7"},
		{covering(0, day+1), "good/2"},
		{covering(0, 1), "good/1"},
		{covering(-day, 0), "ended/0"},
		{covering(-40*day, -31*day), "/0"},
		{covering(1, day), "upcoming/0"},
		{covering(0, day, pass.Forever), "in_use/0"},
		{covering(0, day, noon), "good/1"},
	} {
		if standing, days := verdict.StandingOf(test.cover, noon); fmt.Sprintf("%s/%d", standing, days) != test.want {
			t.Errorf("%+v: %q with %d days left, want %s", test.cover, standing, days, test.want)
		}
	}
}

func TestAPassAtAnExit(t *testing.T) {
	hourly := []tariff.Step{{Every: time.Hour, Price: 500}}
	for name, test := range map[string]struct {
		rules *tariff.Tariff
		cover *pass.Cover
		want  verdict.Verdict
	}{
		"within the free time":          {&tariff.Tariff{Free: day, Steps: hourly}, covering(-day, day), verdict.Pass},
		"ended, within the free time":   {&tariff.Tariff{Free: day, Steps: hourly}, covering(-2*day, -day), verdict.Free},
		"ended, with the rest free":     {&tariff.Tariff{Free: time.Minute, Steps: hourly}, covering(-day, -time.Second), verdict.Pass},
		"no tariff, and wholly covered": {nil, covering(-day, day), verdict.Pass},
		"no tariff, and partly":         {nil, covering(-time.Minute, day), verdict.Unpriced},
	} {
		s := stay.Stay{Entry: &stay.Passage{At: noon.Add(-time.Hour)}, Tariff: "t", Rules: test.rules, Cover: test.cover}
		if got, due := verdict.AtExit(&s, noon); got != test.want || due != 0 {
			t.Errorf("%s: %s, owing %d", name, got, due)
		}
	}
}
