package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/sync/wire"
)

var (
	hourly = json.RawMessage(`{"steps":[{"every_ns":3600000000000,"price":500}]}`)
	entry  = fact.Entered{Lane: "in", Tariff: tariff.HashOf(hourly)}
	exit   = fact.Exited{Lane: "out", Reason: fact.ReasonFree}
	cash   = fact.Paid{Reference: "r1", Amount: 500, LeaveBy: minute(15)}
)

func minute(n int) time.Time { return time.Date(2026, 3, 1, 8, n, 0, 0, time.UTC) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// about makes a fact of the stay with that number, which is none for 0.
func about(id byte, p plate.Plate, at int, body fact.Body) fact.Fact {
	header := fact.Header{ID: ids.New(), Stay: uuid.UUID{id}, At: minute(at), Gate: "north", ClockTrusted: true}
	return must(fact.New(header, body, fact.Personal{Plate: p}))
}

func opened(t *testing.T, facts ...fact.Fact) *Store {
	s := must(Open(t.TempDir(), "north"))
	t.Cleanup(func() { s.Close() })
	commit(t, s, facts...)
	return s
}

func reopened(t *testing.T, s *Store) *Store {
	dir := filepath.Dir(s.db.Path())
	s.Close()
	again := must(Open(dir, "north"))
	t.Cleanup(func() { again.Close() })
	return again
}

func commit(t *testing.T, s *Store, facts ...fact.Fact) {
	t.Helper()
	if err := s.Commit(Batch{Facts: facts}); err != nil {
		t.Fatal(err)
	}
}

func TestEverythingSurvivesAReopening(t *testing.T) {
	s := opened(t, about(0, "", 0, fact.Tariff{Rules: hourly}), about(1, "A1", 1, entry), about(2, "B2", 2, entry), about(2, "B2", 3, exit))
	lot := LotFile{Text: []byte("lot"), Local: true}
	s.Confirm(3)
	if err := s.Commit(Batch{LotFile: &lot, Cloud: &wire.Position{N: 9}, Aside: []Aside{{At: minute(4), Why: "junk"}}}); err != nil {
		t.Fatal(err)
	}
	want := Tally{Head: s.Tally().Head, Inside: 1,
		Marks: Marks{Cloud: wire.Position{N: 9}, Confirmed: 3, Trusted: minute(3), SetAside: minute(4), Why: "junk"}}
	before := s.Tally()
	s = reopened(t, s)
	if diff := cmp.Diff([]Tally{want, want}, []Tally{before, s.Tally()}) + cmp.Diff(lot, must(s.LotFile())); diff != "" {
		t.Error(diff)
	}
	if due, unsent := must(s.Latest("A1")).Due(minute(90)), s.Tally().Unsent(); due != 1000 || unsent != 1 {
		t.Errorf("%d due, %d unsent", due, unsent)
	}
}

func TestStoringTwiceChangesNothing(t *testing.T) {
	facts := []fact.Fact{about(0, "", 0, fact.Tariff{Rules: hourly}), about(1, "A1", 0, entry), about(1, "A1", 1, cash), about(1, "", 2, fact.Unknown{Name: "later"})}
	s := opened(t, slices.Concat(facts, facts)...)
	commit(t, s, facts...)
	if tally, paid := s.Tally(), must(s.Latest("A1")).Paid; tally.Head.N != 4 || tally.Inside != 1 || paid != 500 {
		t.Errorf("%+v, paid %d", tally, paid)
	}
	fresh := about(1, "A1", 3, exit)
	// The new fact and the unusable record interrupt an echo, which then goes back.
	records := []wire.Record{facts[0].Record(), facts[1].Record(), fresh.Record(), facts[2].Record(), []byte("{}"), facts[3].Record(), facts[1].Record()}
	if unknown := must(s.Unknown(records, "")); len(unknown.Facts) != 1 || unknown.Facts[0].ID != fresh.ID || len(unknown.Aside) != 1 {
		t.Errorf("%d facts are unknown, and %d records unusable", len(unknown.Facts), len(unknown.Aside))
	}
}

func TestTheIndexFollowsFactsInAnyOrder(t *testing.T) {
	facts := []fact.Fact{about(1, "A1", 0, entry), about(1, "", 1, cash), about(1, "A1", 2, exit)}
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		s := opened(t)
		for n, i := range order {
			commit(t, s, facts[i])
			if inside := slices.Contains(order[:n+1], 0) && !slices.Contains(order[:n+1], 2); (s.Tally().Inside == 1) != inside {
				t.Errorf("after %v, %d are inside", order[:n+1], s.Tally().Inside)
			}
		}
		if found := must(s.Search("", 9)); len(found) != 1 || found[0].State() != stay.Left || found[0].Paid != 500 {
			t.Errorf("after %v: %+v", order, found)
		}
	}
}

func TestFindingPlates(t *testing.T) {
	s := opened(t, about(1, "A1", 5, entry), about(2, "A1", 1, entry), about(3, "A12", 2, entry), about(4, "京A123", 3, exit),
		about(5, "B2", 4, exit), about(5, "B2", 6, fact.Joined{To: uuid.UUID{1}}))
	for p, want := range map[plate.Plate]byte{"A1": 1, "A12": 3, "京A123": 4, "A": 0, "B2": 0, "0": 0, "鲁": 0} {
		if got := must(s.Latest(p)); (got == nil) != (want == 0) || got != nil && got.ID[0] != want {
			t.Errorf("the latest stay of %s is %+v, want %d", p, got, want)
		}
	}
	for p, want := range map[plate.Plate][]byte{"A1": {1, 2}, "12": {4, 3}, "": {1, 4, 3, 2}, "Z": nil} {
		var got []byte
		for _, found := range must(s.Search(p, 9)) {
			got = append(got, found.ID[0])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q finds stays %v, want %v", p, got, want)
		}
	}
}

func TestALimitKeepsTheNewest(t *testing.T) {
	var facts []fact.Fact
	for i := range 101 {
		facts = append(facts, about(byte(i+1), plate.Plate(fmt.Sprint("P", i)), i*37%101, entry))
	}
	var got []time.Time
	for _, found := range must(opened(t, facts...).Search("P", 3)) {
		got = append(got, found.Began())
	}
	if want := []time.Time{minute(100), minute(99), minute(98)}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestPositions(t *testing.T) {
	a, b := about(1, "A1", 0, entry), about(2, "B2", 0, entry)
	s, start := opened(t, a, b), wire.Position{}
	first, end := start.Next(a.ID), start.Next(a.ID).Next(b.ID)
	for position, want := range map[wire.Position]bool{
		start: true, first: true, end: true, start.Next(b.ID): false, end.Next(a.ID): false, {Hash: first.Hash}: false,
	} {
		if must(s.Holds(position)) != want {
			t.Errorf("holding %v should be %v", position, want)
		}
	}
	for _, test := range []struct {
		from, to wire.Position
		maxBytes int
		want     []wire.Record
	}{
		{start, end, 1 << 20, []wire.Record{a.Record(), b.Record()}}, {start, first, 1, []wire.Record{a.Record()}},
		{first, end, 1, []wire.Record{b.Record()}}, {end, end, 1, nil},
	} {
		if records, to, err := s.After(test.from, test.maxBytes); err != nil || to != test.to || !cmp.Equal(records, test.want) {
			t.Errorf("after %d: %d records up to %d, %v", test.from.N, len(records), to.N, err)
		}
	}
}

func TestACommitThatFailedButLandedIsCountedOnce(t *testing.T) {
	s, entered := opened(t), about(1, "A1", 0, entry)
	before := s.Tally()
	commit(t, s, entered)
	s.tally = before
	if len(must(s.Unknown([]wire.Record{entered.Record()}, "")).Facts) != 1 {
		t.Error("a fact that may not be on the disk counts as stored")
	}
	commit(t, s, entered, about(2, "B2", 0, entry))
	if tally := s.Tally(); tally.Head.N != 2 || tally.Inside != 2 {
		t.Errorf("%d facts, %d inside", tally.Head.N, tally.Inside)
	}
}

func TestAClockThatWasPutRightLowersTheFloor(t *testing.T) {
	if s := opened(t, about(1, "A1", 9999, entry), about(2, "B2", 1, entry)); s.Tally().Trusted != minute(1) {
		t.Errorf("the last trusted time is %v", s.Tally().Trusted)
	}
}

func TestOneAgentAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if _, err := Open(filepath.Dir(opened(t).db.Path()), "north"); err == nil || !strings.Contains(err.Error(), "another boomgate") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAPowerCutWhileTheStoreWasBeingMade(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{FileName: "", FileName + ".new": "half made"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := must(Open(dir, "north"))
	defer s.Close()
	commit(t, s, about(1, "A1", 0, entry))
}
