package rights_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// dates reads such as "03-01..03-31", of which either end may be left out.
func dates(t *testing.T, text string) rights.Change {
	t.Helper()
	c := rights.Change{Plates: []plate.Plate{"A1"}}
	from, until, _ := strings.Cut(text, "..")
	var fromErr, untilErr error
	if from != "" {
		c.From, fromErr = rights.ParseFrom("2026-"+from, sheet.Options{Zone: berlin})
	}
	if until != "" {
		c.Until, untilErr = rights.ParseUntil("2026-"+until, sheet.Options{Zone: berlin})
	}
	if fromErr != nil || untilErr != nil {
		t.Fatal(fromErr, untilErr)
	}
	return c
}

// periods shows each one's first instant and the instant after it.
func periods(p rights.Pass) string {
	var shown []string
	for _, period := range p.Periods {
		shown = append(shown, period.From.In(berlin).Format("01-02 15h")+" to "+period.Until.In(berlin).Format("01-02 15h"))
	}
	return strings.ReplaceAll(strings.Join(shown, ", "), " 00h", "")
}

func TestDatesOfAPass(t *testing.T) {
	// All of this happens at noon on 03-10.
	for steps, want := range map[string]string{
		"set:03-01..03-31":                       "active 03-01 to 04-01",
		"set:..03-31":                            "active 03-10 to 04-01",
		"set:04-01..04-30":                       "upcoming 04-01 to 05-01",
		"set:03-10..03-10":                       "active 03-10 to 03-11",
		"set:03-31..03-01":                       "valid_until: it is before valid_from",
		"set:03-01..03-31 renew:..04-30":         "active 03-01 to 05-01",
		"set:03-01..03-31 renew:04-01..04-30":    "active 03-01 to 05-01",
		"set:03-01..03-31 renew:03-31..04-30":    "active 03-01 to 05-01",
		"set:03-01..03-31 renew:05-01..05-31":    "active 03-01 to 04-01, 05-01 to 06-01",
		"set:01-01..01-31 renew:..03-31":         "active 01-01 to 02-01, 03-10 to 04-01",
		"set:03-01..03-31 renew:..03-20":         "valid_until: the pass already runs longer than that: to shorten it, cancel it at a date",
		"set:03-01..03-31 set:..03-20":           "active 03-01 to 03-21",
		"set:03-01..03-31 set:..03-05":           "ended 03-01 to 03-10 12h",
		"set:03-01..03-31 set:03-15..":           "upcoming 03-01 to 03-10 12h, 03-15 to 04-01",
		"set:04-01..04-30 set:04-15..05-14":      "upcoming 04-15 to 05-15",
		"set:03-01..03-31 cancel:..":             "ended 03-01 to 03-10 12h",
		"set:03-01..03-31 cancel:..03-02":        "ended 03-01 to 03-10 12h",
		"set:03-01..03-31 cancel:..03-20":        "active 03-01 to 03-21",
		"set:03-01..03-31 cancel:..04-20":        "active 03-01 to 04-01",
		"set:04-01..04-30 cancel:..":             "ended ",
		"set:04-01..04-30 cancel:.. set:05-01..": "valid_until: it is needed, since the pass has no dates",
		"set:01-01..01-31 reissue:..03-31":       "active 01-01 to 02-01, 03-10 to 04-01",
		"set:03-01..03-31 reissue:..03-31":       "active 03-01 to 04-01",
		"set:03-01..03-31 reissue:..04-30":       "it is another pass",
	} {
		p, err := rights.NewPass(), error(nil)
		for step := range strings.FieldsSeq(steps) {
			switch verb, text, _ := strings.Cut(step, ":"); verb {
			case "set":
				p, err = p.With(dates(t, text), today)
			case "renew":
				p, err = p.Renewed(dates(t, text), today)
			case "cancel":
				p = p.Cancelled(dates(t, text).Until, today)
			default:
				var serves bool
				if p, serves = p.Reissued(dates(t, text), today); !serves {
					err = errors.New("it is another pass")
				}
			}
		}
		got := fmt.Sprint(p.Status(today), " ", periods(p))
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", steps, got, want)
		}
	}
}

func TestPlatesAsPeopleListThem(t *testing.T) {
	for text, want := range map[string]string{
		"ab-123 cd":             "[AB123CD]",
		"B MW 1234":             "[BMW1234]",
		"a1; B2 | a-1,":         "[A1 B2]",
		"京A·12345、沪B67890":      "[京A12345 沪B67890]",
		"AB12CDE / FG34HIJ":     "looks like several plates",
		"AB123 CD456":           "looks like several plates",
		"習志野500 さ12-34":         "[習志野500さ1234]",
		"AB12 CDE XY34 ZZZ":     "looks like several plates",
		"B-AB 123 / M-CD 456":   "looks like several plates",
		"AB123&CD456":           "looks like several plates",
		"MH 12 AB 1234":         "[MH12AB1234]",
		"А 123 ВС 777":          "[A123BC777]",
		"AB123 (sold)":          "has a remark in brackets",
		"1.23E+05":              "if a spreadsheet changed it",
		"#N/A":                  "if a spreadsheet changed it",
		"???":                   "needs at least one letter or digit",
		strings.Repeat("A", 25): "at most 24 characters",
	} {
		if got := fmt.Sprint(rights.ParsePlates(text)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestHoursAreShownAsTheyRead(t *testing.T) {
	for text, want := range map[string]string{
		"Mon-Fri 7:00-19:00; 22:00–06:00": "mon-fri 07:00-19:00|22:00-06:00",
		"sun,mon,sat 00:00-24:00":         "mon,sat-sun 00:00-24:00",
		"hol 08:00-09:00":                 "a pass knows no holidays",
		"days":                            "is not a stretch of time",
	} {
		hours, err := rights.ParseHours(text)
		if got := fmt.Sprint(strings.Join(rights.ShownHours(hours), "|"), err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSearch(t *testing.T) {
	var list passList
	list.merge("plate,holder,valid_until\n\"AB123,CD456\",José Müller,2026-12-31\n", today)
	all := rights.Search{Now: today}
	for search, want := range map[rights.Search]bool{
		all: true, all.Containing(" MÜL"): true, all.Containing("d-45"): true, all.Containing("3c"): false, all.Containing("%"): false,
		{Plate: "CD456"}: true, {Plate: "CD45"}: false,
		{Status: rights.Active, Now: today}: true, {Status: rights.Active, Now: today.Add(365 * 24 * time.Hour)}: false,
	} {
		if got := search.FindsPass(list[0]); got != want {
			t.Errorf("%+v: got %v", search, got)
		}
	}
}
