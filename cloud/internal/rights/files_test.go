package rights_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/rights"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const (
	basic = "plate,holder,valid_from,valid_until\n"
	// A1 and A2 share a pass, B1 has one, and C1's has ended.
	standing = "plate,holder,valid_from,valid_until,other_plates,spaces\n" +
		"A1,Ann,2026-03-01,2026-03-31,A2,2\nB1,Bo,2026-03-01,never,,\nC1,Cy,2026-01-01,2026-01-31,,\n"
	annsRow, bosRow, cysRow = "A1,Ann,2026-03-01,2026-03-31,A2,2,15m,", "B1,Bo,2026-03-01,,,1,15m,", "C1,Cy,2026-01-01,2026-01-31,,1,15m,"
)

func TestAFileMergesIntoPasses(t *testing.T) {
	for name, test := range map[string]struct {
		file, outcome string
		rows          []string
	}{
		"a new pass, twice over": {
			basic + "d-1,Di,,2026-04-30\nD1,Di,,2026-04-30\n", "1 added, 0 changed, 0 unchanged, 1 duplicates",
			[]string{annsRow, bosRow, cysRow, "D1,Di,2026-03-10,2026-04-30,,1,15m,"},
		},
		"a renewal by the second plate keeps what has no column": {
			"plate,valid_from,valid_until\nA2,2026-04-01,2026-04-30\n", "0 added, 1 changed, 0 unchanged, 0 duplicates",
			[]string{"A1,Ann,2026-03-01,2026-04-30,A2,2,15m,", bosRow, cysRow},
		},
		"a row for each plate of a pass": {
			basic + "A1,Al,2026-03-01,2026-03-31\nA2,Al,2026-03-01,2026-03-31\n", "0 added, 1 changed, 0 unchanged, 1 duplicates",
			[]string{"A1,Al,2026-03-01,2026-03-31,A2,2,15m,", bosRow, cysRow},
		},
		"a plate moves between passes": {
			"plate,other_plates\nB1,A2\nA1,\n", "0 added, 2 changed, 0 unchanged, 0 duplicates",
			[]string{"A1,Ann,2026-03-01,2026-03-31,,2,15m,", "B1,Bo,2026-03-01,,A2,1,15m,", cysRow},
		},
		"a plate is taken from a pass that has ended": {
			"plate,other_plates\nB1,C1\n", "0 added, 1 changed, 0 unchanged, 0 duplicates",
			[]string{annsRow, "B1,Bo,2026-03-01,,C1,1,15m,"},
		},
		"an end in the past": {
			"plate,valid_until\nB1,2026-03-05\n", "0 added, 1 changed, 0 unchanged, 0 duplicates; line 2: the pass ends at 2026-03-10 12:00:00, since time that is past is never taken back",
			[]string{annsRow, "B1,Bo,2026-03-01,2026-03-10T11:59:59+01:00,,1,15m,", cysRow},
		},
	} {
		var list passList
		list.merge(standing, today)
		if got := list.merge(test.file, today); got != test.outcome {
			t.Errorf("%s: got %s, want %s", name, got, test.outcome)
		}
		if got, want := rows(list.export()), strings.Join(test.rows, " "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
		for _, later := range []time.Time{today, today.AddDate(0, 0, 1), today.AddDate(1, 0, 0)} {
			if got := list.merge(test.file, later); !strings.HasPrefix(got, "0 added, 0 changed") {
				t.Errorf("%s, again on %v: %s", name, later, got)
			}
		}
	}
}

func TestRowsThatCouldMeanSomethingElseAreNoted(t *testing.T) {
	for text, want := range map[string]string{
		"D1,Di,13.03.2026,04.04.2026\n":                                       "",
		"D1,Di,,31.12.2026\nD2,Di,01.02.2026,03.04.2026\nD3,Di,,05.06.2026\n": `line 3: "01.02.2026" and other dates with dots are read with the day first: if the month is first, add dates=mdy`,
		"unknown,Di,,never\n":                                                 "line 2: UNKNOWN is taken as a plate, but does not look like one",
		"A1,Ann,2026-03-05,2026-03-31\n":                                      "line 2: the pass still starts at 2026-03-01 00:00:00, since time that is past is never taken back",
		"A1,Al,2026-04-01,2026-04-30\n":                                       "line 2: the pass has a new holder, and still covers A2: to remove plates, add an other_plates column",
	} {
		var list passList
		list.merge(standing, today)
		if _, notes, _ := strings.Cut(list.merge(basic+text, today), "; "); notes != want {
			t.Errorf("%q: got %s, want %s", text, notes, want)
		}
	}
}

func TestEachBadRowOfPassesIsNamed(t *testing.T) {
	var crowd strings.Builder
	for n := range 300_001 {
		fmt.Fprintf(&crowd, "%d;", n)
		if n%pass.MaxPlates == pass.MaxPlates-1 {
			crowd.WriteString(",x\n")
		}
	}
	for text, wants := range map[string][]string{
		basic + ",Di,,2026-04-30\nD2,Di,01/02/2026,2026-04-30\nD3,Di,2026-05-01,2026-04-30\nD4,Di,,2026-04-31\nD5,,,\n": {
			"line 2, plate: it is blank", `line 3, valid_from: "01/02/2026" is ambiguous`, "line 4, valid_until: it is before valid_from",
			`line 5, valid_until: "2026-04-31" is not a date in the calendar`, "line 6, valid_until: the row has only a plate",
		},
		basic + "D1,Di,,2026-04-30\nD1,Di,,2026-05-31\n":          {"line 3, plate: D1 is also on line 2, which says something else"},
		basic + "A1,Ann,,2026-04-30\nA2,Al,,2026-04-30\n":         {"line 3, plate: A2 shares a pass with the plate on line 2"},
		"plate,other_plates\nB1,A2\n":                             {"line 2, plate: A2 is on pass", "which has not ended"},
		strings.ReplaceAll(basic+"D1,Di,,2026-04-30\n", "\n", ""): {"the file: it has no rows under its header"},
		"plate,holder\nD1,Di\n":                                   {"line 2, valid_until: D1 has no pass yet"},
		"plate,spaces,swap_within,hours\nA1,0,2 days,9-5\n": {
			"line 2, spaces: ", "line 2, swap_within: ", "line 2, hours: ",
		},
		"plate,holder\nA1," + strings.Repeat("é", 501): {"line 2, holder: it is over the limit of 500 characters"},
		"plate,holder\n" + crowd.String():              {"the limit is 300000 plates"},
	} {
		var list passList
		list.merge(standing, today)
		got := list.merge(text, today)
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%.80q: got %s, want %s", text, got, want)
			}
		}
	}
}

// TestAnExportChangesNothing edits passes at random, through both of the year's clock changes.
func TestAnExportChangesNothing(t *testing.T) {
	holders := []string{"", "Ann", `=HYPERLINK("x")`, "'-1", "a;=1", "007", `"Li", Wei`, "Total"}
	for seed := range uint64(15) {
		random, now := rand.New(rand.NewPCG(seed, 0)), today
		someTime := func() time.Time {
			day := time.Date(now.Year(), now.Month(), now.Day()+random.IntN(90)-30, 0, 0, 0, 0, berlin)
			return []time.Time{{}, day, day, day.Add(time.Duration(random.IntN(4*3600)) * time.Second), pass.Dawn, pass.Forever}[random.IntN(6)]
		}
		var list passList
		list.merge(standing, now)
		for range 30 {
			now = now.Add(time.Duration(random.Int64N(int64(20 * 24 * time.Hour))))
			p := list[random.IntN(len(list))]
			hours, _ := rights.ParseHours([]string{"", "fri-mon 22:00-06:00; 12:00-13:00"}[random.IntN(2)])
			change := rights.Change{
				From: someTime(), Until: someTime(), Holder: &holders[random.IntN(len(holders))], Hours: &hours,
				Swap: new(time.Duration(random.IntN(4)) * 30 * time.Second),
			}
			if next, err := p.With(change, now); random.IntN(4) == 0 {
				list.put(p.Cancelled(change.Until, now))
			} else if err == nil {
				list.put(next)
			}
			exported := list.export()
			if got := list.merge(exported, now.Add(time.Hour)); !strings.HasPrefix(got, "0 added, 0 changed") || strings.Contains(got, "line") {
				t.Fatalf("seed %d, at %v: %s\n%s\nbecame\n%s", seed, now, got, exported, list.export())
			}
		}
	}
}

func TestAFileMergesIntoTheBlocklist(t *testing.T) {
	blocks := []rights.Block{
		{Plate: "A1", Reason: "=debt", Until: pass.Forever},
		{Plate: "B1", Reason: "damage", Until: time.Date(2026, 4, 1, 0, 0, 0, 0, berlin)},
	}
	var exported bytes.Buffer
	if err := rights.ExportBlocks(&exported, blocks, berlin); err != nil || rows(exported.String()) != "A1,'=debt, B1,damage,2026-03-31" {
		t.Errorf("exported %q, %v", &exported, err)
	}
	for text, want := range map[string]string{
		exported.String():              "0 added, 0 changed, 2 unchanged, 0 duplicates",
		"plate\na-1\nC1\nc1\n":         "1 added, 0 changed, 1 unchanged, 1 duplicates",
		"plate\nB1\n":                  "0 added, 0 changed, 1 unchanged, 0 duplicates; line 2: the block of B1 has ended, and stays so: to block it again, add an until column",
		"plate\nPrinted by office 2\n": "1 added, 0 changed, 0 unchanged, 0 duplicates; line 2: PRINTEDBYOFFICE2 is taken as a plate, but does not look like one",
		"plate,until\nA1,\nB1,\n":      "0 added, 1 changed, 1 unchanged, 0 duplicates",
		"plate,reason\n\"C1,C2\",x\n":  "[line 2, plate: it has several plates: give each by itself]",
		"plate,reason\nC1,x\nC1,y\n":   "[line 3, plate: C1 is also on line 2, which says something else]",
	} {
		if got := outcome(rights.PlanBlocks(file(text), blocks, today.AddDate(0, 1, 0))); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAFileOfCarsInside(t *testing.T) {
	lot, err := policy.Parse("lot.toml", []byte("lot = 'central'\nversion = 1\ncurrency = 'EUR'\ntime_zone = 'Europe/Berlin'\n[[tariff]]\nname = 'small car'\nsteps = [{ every = '1h', price = '2.00' }]"))
	if err != nil {
		t.Fatal(err)
	}
	at := func(hour int) *stay.Passage { return &stay.Passage{At: time.Date(2026, 3, 10, hour, 0, 0, 0, berlin)} }
	stays := map[plate.Plate]*stay.Stay{"IN1": {Entry: at(8)}, "AHEAD1": {Entry: at(20)}, "OUT1": {Entry: at(8), Exit: &stay.Exit{Passage: *at(10)}}}
	known := func(car rights.Car) (*stay.Stay, error) {
		if s := stays[car.Plate]; car.AccountedFor(s) {
			return s, nil
		}
		return nil, nil
	}
	const added, unchanged = "1 added, 0 changed, 0 unchanged, 0 duplicates", "0 added, 0 changed, 1 unchanged, 0 duplicates"
	for row, want := range map[string]string{
		"A1,2026-03-10 09:00":            added,
		"OUT1,2026-03-10 11:00":          added,
		"IN1,2026-03-10 08:01":           unchanged,
		"AHEAD1,2026-03-10 20:00":        unchanged,
		"IN1,2026-03-09 08:00":           unchanged + "; line 2: IN1 is already inside, and keeps its entry of 2026-03-10 08:00:00",
		"OUT1,2026-03-10 08:00":          unchanged + "; line 2: OUT1 left at 2026-03-10 10:00:00, and is not brought back",
		"A1,":                            "[line 2, entered_at: it is blank]",
		"A1,2026-03-10":                  `[line 2, entered_at: "2026-03-10" has no time of day, on which the fee depends]`,
		"A1,2026-03-10 13:00":            `[line 2, entered_at: "2026-03-10 13:00" is in the future: it is now 2026-03-10 12:00:00 in Europe/Berlin]`,
		"A1,2016-03-10 09:00":            `[line 2, entered_at: "2016-03-10 09:00" is over 5 years ago]`,
		"A1,2026-03-10 09:00,bus":        `[line 2, class: the lot file has no tariff named "bus", only small car]`,
		"A1,2026-03-10 09:00,Ｓmall-Car.": added,
	} {
		if got := outcome(rights.PlanCars(file("plate,entered_at,class\n"+row), lot, today, known)); got != want {
			t.Errorf("%s: got %s, want %s", row, got, want)
		}
	}
}
