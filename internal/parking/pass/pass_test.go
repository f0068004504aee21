package pass_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// monday is at midnight.
var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

func hour(n int) time.Time { return monday.Add(time.Duration(n) * time.Hour) }

func span(from, until int) pass.Span { return pass.Span{From: hour(from), Until: hour(until)} }

func inHours(spans []pass.Span) (text string) {
	for _, s := range spans {
		text += fmt.Sprintf("[%v %v]", s.From.Sub(monday).Hours(), s.Until.Sub(monday).Hours())
	}
	return text
}

func stretch(hours config.Hours) []config.Stretch {
	s, err := hours.Stretch()
	if err != nil {
		panic(err)
	}
	return []config.Stretch{s}
}

func TestGrantingAndEnding(t *testing.T) {
	held := pass.Terms{Periods: []pass.Span{span(0, 100)}}
	for name, test := range map[string]struct {
		got  []pass.Span
		want string
	}{
		"the same again":                {held.Grant(span(0, 100), hour(50)), "[0 100]"},
		"renewed in good time":          {held.Grant(span(100, 200), hour(50)), "[0 200]"},
		"renewed after a lapse":         {held.Grant(span(150, 200), hour(160)), "[0 100][150 200]"},
		"shortened":                     {held.Grant(span(0, 70), hour(50)), "[0 70]"},
		"shortened into the past":       {held.Grant(span(0, 20), hour(50)), "[0 50]"},
		"moved later, the past is kept": {held.Grant(span(80, 200), hour(50)), "[0 50][80 200]"},
		"moved before it began":         {held.Grant(span(80, 200), hour(-5)), "[80 200]"},
		"cancelled":                     {held.EndAt(hour(50)), "[0 50]"},
		"cancelled before it began":     {held.EndAt(hour(-5)), ""},
	} {
		if got := inHours(test.got); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestGaps(t *testing.T) {
	always := []pass.Span{{From: pass.Dawn, Until: pass.Forever}}
	for name, test := range map[string]struct {
		terms pass.Terms
		ahead []time.Time
		want  string
	}{
		"covered":                   {pass.Terms{Spaces: 1, Periods: always}, nil, ""},
		"expires mid-stay":          {pass.Terms{Spaces: 1, Periods: []pass.Span{span(0, 20)}}, nil, "[20 34]"},
		"begins mid-stay":           {pass.Terms{Spaces: 1, Periods: []pass.Span{span(20, 99)}}, nil, "[10 20]"},
		"cancelled":                 {pass.Terms{Spaces: 1}, nil, "[10 34]"},
		"office hours":              {pass.Terms{Spaces: 1, Periods: always, Hours: stretch("mon-fri 08:00-18:00"), TimeZone: "UTC"}, nil, "[18 32]"},
		"nights, in another zone":   {pass.Terms{Spaces: 1, Periods: always, Hours: stretch("20:00-08:00"), TimeZone: "Asia/Shanghai"}, nil, "[10 12][24 34]"},
		"swapped in time":           {pass.Terms{Spaces: 1, Swap: time.Hour, Periods: always}, []time.Time{hour(11)}, ""},
		"both inside":               {pass.Terms{Spaces: 1, Swap: time.Hour, Periods: always}, []time.Time{hour(14)}, "[11 14]"},
		"the other is still inside": {pass.Terms{Spaces: 1, Periods: always}, []time.Time{pass.Forever}, "[10 34]"},
		"a second space":            {pass.Terms{Spaces: 2, Periods: always}, []time.Time{pass.Forever}, ""},
		"a fourth car, two spaces":  {pass.Terms{Spaces: 2, Periods: always}, []time.Time{hour(30), hour(12), hour(15)}, "[10 15]"},
	} {
		cover := pass.Cover{Pass: pass.Pass{Terms: test.terms}, Ahead: test.ahead}
		if got := inHours(cover.Gaps(span(10, 34))); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestGapsAgreeWithAskingHourByHour(t *testing.T) {
	anyHour := rapid.IntRange(0, 200)
	rapid.Check(t, func(t *rapid.T) {
		// The clocks of New York change in this week.
		terms := pass.Terms{ID: uuid.UUID{1}, Spaces: rapid.IntRange(1, 2).Draw(t, "spaces"), Swap: 2 * time.Hour, TimeZone: "America/New_York"}
		hours := rapid.SampledFrom([]config.Hours{"", "mon-fri 08:00-18:00", "22:00-06:00"}).Draw(t, "hours")
		if hours != "" {
			terms.Hours = stretch(hours)
		}
		for range rapid.IntRange(0, 12).Draw(t, "grants") {
			from := anyHour.Draw(t, "from")
			terms.Periods = terms.Grant(span(from, from+rapid.IntRange(1, 60).Draw(t, "length")), hour(anyHour.Draw(t, "now")))
		}
		if err := terms.Check(); err != nil {
			t.Fatal(err)
		}
		ahead := rapid.SliceOfN(rapid.Map(anyHour, hour), 0, 3).Draw(t, "ahead")
		entered := anyHour.Draw(t, "entered")
		gaps := pass.Cover{Pass: pass.Pass{Terms: terms}, Ahead: ahead}.Gaps(span(entered, 201))

		zone, _ := time.LoadLocation(terms.TimeZone)
		for n := entered; n < 201; n++ {
			now := hour(n)
			holds := func(s pass.Span) bool { return !now.Before(s.From) && now.Before(s.Until) }
			good := slices.ContainsFunc(terms.Periods, holds) && (hours == "" || hours.Covers(now.In(zone)))
			inside := len(slices.DeleteFunc(slices.Clone(ahead), func(left time.Time) bool { return !left.After(now) }))
			if covered := good && (inside < terms.Spaces || n < entered+2); covered == slices.ContainsFunc(gaps, holds) || terms.Holds(now) != good {
				t.Fatalf("hour %d is covered: %v, and the gaps are %s", n, covered, inHours(gaps))
			}
		}
	})
}
