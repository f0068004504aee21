package bays_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

var (
	now    = time.Date(2026, 3, 1, 8, 0, 0, 0, time.UTC)
	limits = bays.Limits{Bays: 4, PerClient: 8, Hold: 15 * time.Minute, CloseBefore: 5 * time.Minute}
	terms  = bays.Terms{Start: now.Add(time.Hour), End: now.Add(2 * time.Hour), Prices: bays.Prices{bays.Standard: 500}}
)

func zoneOf(t *testing.T, rows string) (bays.Zone, error) {
	zone := bays.Zone{Lot: "arena", ID: "east"}
	if err := json.Unmarshal([]byte(strings.ReplaceAll("["+rows+"]", "BAY", `{"kind":"standard"}`)), &zone.Layout.Rows); err != nil {
		t.Fatal(err)
	}
	return zone.Checked()
}

func wantFault(t *testing.T, input any, err error, fault string) {
	t.Helper()
	if bays.ReasonOf(err) == "" || !strings.Contains(err.Error(), fault) {
		t.Errorf("%.80v: got %v, want a refusal that says %q", input, err, fault)
	}
}

func TestBaysAreNamedAsPainted(t *testing.T) {
	zone, err := zoneOf(t, `{"label":" ａ ","cells":[BAY,{},BAY,{"kind":"large","number":10},BAY]}, {}, {"label":"2","cells":[BAY]}, {"label":"东","cells":[BAY]}`)
	var names []string
	for bay := range zone.Layout.Bays() {
		if found, _ := zone.Layout.Bay(bay.Name); found != bay {
			t.Errorf("%s is found as %+v", bay.Name, found)
		}
		names = append(names, bay.Name)
	}
	if err != nil || !slices.Equal(names, []string{"A1", "A2", "A10", "A11", "2-1", "东1"}) {
		t.Fatalf("got %v, %v", names, err)
	}
	for _, name := range []string{"", "A", "A0", "A01", "A3", "21", "A99999999999999999999"} {
		if _, drawn := zone.Layout.Bay(name); drawn {
			t.Errorf("there is a bay %q", name)
		}
	}
}

func TestALayoutThatMakesNoSenseIsRefused(t *testing.T) {
	for rows, fault := range map[string]string{
		`{"label":"A","cells":[{}]}`:                                    "at least one bay",
		`{"cells":[BAY]}`:                                               "needs a label",
		`{"label":"A B","cells":[BAY]}`:                                 "letters and digits",
		`{"label":"ABCDE","cells":[BAY]}`:                               "up to 4",
		`{"label":"A","cells":[{"kind":"huge"}]}`:                       "row 1, column 1: the kind",
		`{"label":"A","cells":[{"number":3}]}`:                          "a gap has no number",
		`{"label":"A","cells":[{"kind":"large","number":-1}]}`:          "from 1 to 9999",
		`{"label":"A","cells":[BAY]}, {"label":"a","cells":[BAY]}`:      "has it twice",
		`{"label":"A","cells":[BAY` + strings.Repeat(",{}", 100) + `]}`: "100 columns",
		`{"label":"A","cells":[BAY]}` + strings.Repeat(",{}", 100):      "100 rows",
	} {
		_, err := zoneOf(t, rows)
		wantFault(t, rows, err, fault)
	}
	largest, err := bays.Zone{ID: "east", Layout: bays.Grid(bays.MaxRows, bays.MaxColumns)}.Checked()
	if err != nil || largest.CheckRoom(50) != nil {
		t.Fatalf("the largest zone: %v, %v", err, largest.CheckRoom(50))
	}
	wantFault(t, "51 slots", largest.CheckRoom(51), "at most 50 slots")
}

func TestTermsThatMakeNoSenseAreRefused(t *testing.T) {
	for fault, spoil := range map[string]func(*bays.Terms){
		"after the start": func(t *bays.Terms) { t.End = t.Start },
		"in the past":     func(t *bays.Terms) { t.Start = now },
		"at most a year":  func(t *bays.Terms) { t.End = t.Start.Add(bays.MaxLength + time.Second) },
		"five years":      func(t *bays.Terms) { t.Start, t.End = now.AddDate(300, 0, 0), now.AddDate(300, 0, 1) },
		"no bay of":       func(t *bays.Terms) { t.Prices = bays.Prices{bays.Large: 1} },
		"not one of":      func(t *bays.Terms) { t.Prices = bays.Prices{"vip": 1} },
		"from 0":          func(t *bays.Terms) { t.Prices = bays.Prices{bays.Standard: -1} },
		"one line":        func(t *bays.Terms) { t.Name = "a\nb" },
	} {
		spoilt := terms
		spoil(&spoilt)
		_, err := bays.Schedule(uuid.New(), bays.Zone{Layout: bays.Grid(1, 1)}, spoilt, "CNY", now)
		wantFault(t, fault, err, fault)
	}
}

func TestPicksAreReadAsTyped(t *testing.T) {
	slot, err := bays.Schedule(uuid.New(), bays.Zone{Layout: bays.Grid(1, 2)}, terms, "CNY", now)
	if err != nil {
		t.Fatal(err)
	}
	b, err := slot.Book(uuid.New(), []bays.Pick{{Bay: " a２", Plate: "ab 123"}}, limits, now)
	if want := (bays.Booked{Bay: "A2", Row: "A", Number: 2, Kind: bays.Standard, Price: 500, Plate: "AB123"}); err != nil || b.Bays[0] != want {
		t.Fatalf("got %+v, %v", b.Bays, err)
	}
	first := bays.Pick{Bay: "A1", Plate: "AB123"}
	for reason, picks := range map[bays.Reason][]bays.Pick{
		bays.NoBays:     {},
		bays.NotForSale: {{Bay: "A3", Plate: "AB123"}},
		bays.BayTwice:   {first, {Bay: "a1", Plate: "CD456"}},
		bays.BadPlate:   {{Bay: "A1"}},
		bays.PlateTwice: {first, {Bay: "A2", Plate: "ab-123"}},
	} {
		if _, err := slot.Book(uuid.New(), picks, limits, now); bays.ReasonOf(err) != reason {
			t.Errorf("%v: got %v, want %s", picks, err, reason)
		}
	}
}
