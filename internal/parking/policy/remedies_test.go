package policy_test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

func TestEmergencyPatternsAreSpelledLikePlates(t *testing.T) {
	p := parse(t, "tariff =", `emergency_plates = ["wj-*", "*警", "fw 1?", "[x]9", "*45"]`+"\ntariff =")
	for id, want := range map[plate.Plate]bool{
		"WJ123": true, "WJ": true, "AWJ1": false, "京A1234警": true, "FW12": true, "FW123": false, "X9": true, "AB45": true, "CODE12345": false, "": false,
	} {
		if p.IsEmergency(id) != want {
			t.Errorf("%q: want %v", id, want)
		}
	}
}

func TestRemediesGoByTheLotsOwnClock(t *testing.T) {
	p := parse(t, "tariff =", `attended = ["mon-fri 08:00-18:00"]`+"\ntariff =")
	for _, test := range []struct {
		month  time.Month
		waited time.Duration
		want   config.Remedy
	}{{time.March, 0, config.RemedyRelease}, {time.June, 0, config.RemedyStaff}, {time.June, 5 * time.Minute, config.RemedyRelease}} {
		if got := p.RemediesFor(time.Date(2026, test.month, 2, 6, 30, 0, 0, time.UTC), test.waited).WhenNoEntry; got != test.want {
			t.Errorf("in %v, after %v: %s", test.month, test.waited, got)
		}
	}
}

func TestOneDaysFeeIsTheMostThatGoesUnreviewed(t *testing.T) {
	if p := parse(t); p.NeedsReview(6000) || !p.NeedsReview(6001) {
		t.Error("the limit is not 24 hours at 2.50")
	}
}
