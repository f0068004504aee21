package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
)

func TestUnattendedRemediesFollowTheAttendedOnes(t *testing.T) {
	const keys = `attended = []
flat_fee = "30"
when_no_entry = "flat_fee"
when_full = "admit"
unattended.when_ambiguous = "staff"
`
	lot, err := config.ParseLot("f", []byte(keys+plainLot))
	want := config.Remedies{WhenNoEntry: "flat_fee", WhenUnreadable: "release", WhenAmbiguous: "staff", WhenFull: "admit"}
	if err != nil || lot.Unattended != want || len(lot.Attended) != 0 {
		t.Errorf("%+v, %v", lot, err)
	}
}

func TestRemedyFaults(t *testing.T) {
	var mistakes []mistake
	for line, fault := range map[string]string{
		`when_no_entry = "cheapest"`:             "f:3: when_no_entry: ",
		`when_full = "staff"`:                    "f:3: when_full: ",
		`unattended.when_unreadable = "admit"`:   "f:3: unattended.when_unreadable: ",
		`unattended.when_ambiguous = "flat_fee"`: "f: flat_fee: is required, since unattended.when_ambiguous",
		`flat_fee = "1.234"`:                     `f:3: flat_fee: "1.234" has too many decimals`,
		`review_over = "much"`:                   `f:3: review_over: "much" is not a price`,
		`staff_wait = "2h"`:                      "f:3: staff_wait: ",
		`stale_after = "0s"`:                     "f:3: stale_after: ",
		`capacity = -1`:                          "f:3: capacity: -1 is out of range",
		`language = "fr"`:                        "f:3: language: ",
		`emergency_plates = ["*"]`:               `f:3: emergency_plates[1]: "*" is not a plate pattern`,
		`attended = ["8-18"]`:                    `f:3: attended[1]: "8-18" is not a stretch of time`,
		`attended = ["08:00-24:01"]`:             `f:3: attended[1]: "08:00-24:01" is not a stretch of time`,
		`attended = ["08:00-08:00"]`:             `f:3: attended[1]: "08:00-08:00" starts when it ends`,
		`attended = ["weekdays 08:00-18:00"]`:    `f:3: attended[1]: "weekdays" names no days`,
	} {
		mistakes = append(mistakes, mistake{"version = 1", "version = 1\n" + line, fault})
	}
	expectEachMistake(t, config.ParseLot, plainLot, mistakes)
}

func TestHours(t *testing.T) {
	for hours, want := range map[config.Hours]string{
		"00:00-24:00":          "Sun 00:00, Sun 23:59, Mon 05:59, Mon 08:00, Mon 18:00, Sat 05:59, Sat 22:00",
		"mon-fri 08:00-18:00":  "Mon 08:00",
		"Fri 22:00-6:00":       "Sat 05:59",
		"sat-sun 22:00–06:00":  "Sun 00:00, Sun 23:59, Mon 05:59, Sat 22:00",
		"sat, mon 05:00-06:00": "Mon 05:59, Sat 05:59",
		"never":                "",
	} {
		var got []string
		for _, since := range []string{"0h", "23h59m", "29h59m", "32h", "42h", "149h59m", "166h"} {
			d, _ := time.ParseDuration(since)
			if at := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC).Add(d); hours.Covers(at) {
				got = append(got, at.Format("Mon 15:04"))
			}
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%q covers %q, want %q", hours, got, want)
		}
	}
}
