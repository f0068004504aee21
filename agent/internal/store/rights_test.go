package store

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func ofCloud(body fact.Body, personal fact.Personal) fact.Fact {
	return must(fact.New(fact.Header{ID: ids.New(), At: minute(0)}, body, personal))
}

// granted makes a revision of the pass with that number, for one space until a minute.
func granted(id byte, revision int64, until int, plates ...plate.Plate) fact.Fact {
	terms := pass.Terms{ID: uuid.UUID{id}, Revision: revision, Spaces: 1, Periods: []pass.Span{{From: pass.Dawn, Until: minute(until)}}}
	return ofCloud(fact.Pass{Terms: terms}, fact.Personal{Plates: plates})
}

// held names a plate's pass and its revision.
func held(s *Store, p plate.Plate) string {
	if sharing := must(s.Sharing(stay.Stay{Plate: p})); sharing != nil {
		return fmt.Sprintf("%d/%d", sharing.Pass.ID[0], sharing.Pass.Revision)
	}
	return "none"
}

func TestTheLatestRightsHoldWhateverTheirOrder(t *testing.T) {
	block := func(p plate.Plate, revision int64, until time.Time, why string) fact.Fact {
		return ofCloud(fact.Blocked{Revision: revision, Until: until}, fact.Personal{Plate: p, Note: why})
	}
	facts := []fact.Fact{
		granted(1, 1, 60, "A1", "B2", "C3"), granted(1, 2, 90, "A1", "B2", "C3"), granted(1, 4, 90, "A1", "A11"), granted(2, 3, 60, "B2"), granted(3, 5, 60, "A11"),
		block("X1", 1, pass.Forever, "old"), block("X1", 2, minute(30), "debts"), block("X2", 1, pass.Forever, ""), block("X2", 2, time.Time{}, ""),
	}
	for seed := range 12 {
		order := rapid.Permutation(slices.Concat(facts, facts[:3])).Example(seed)
		s := opened(t, order[:5]...)
		commit(t, s, order[5:]...)
		counted := s.Tally().Passes
		s = reopened(t, s)
		got := fmt.Sprintln(held(s, "A1"), held(s, "B2"), held(s, "C3"), held(s, "A11"), held(s, "A"), counted, s.Tally().Passes) +
			fmt.Sprintln(s.Blocked("X1", minute(29))) + fmt.Sprintln(s.Blocked("X1", minute(30))) + fmt.Sprintln(s.Blocked("X2", minute(0)))
		if want := "1/4 2/3 none 3/5 none 3 3\ndebts true <nil>\n false <nil>\n false <nil>\n"; got != want {
			t.Fatalf("order %d gave\n%swant\n%s", seed, got, want)
		}
	}
}

func TestAStayIsPricedWithItsPassAndTheCarsAhead(t *testing.T) {
	s := opened(t, about(0, "", 0, fact.Tariff{Rules: hourly}), granted(1, 1, 600, "A1", "B2"), about(1, "A1", 0, entry), about(2, "B2", 10, entry))
	expect := func(at int, want string) {
		t.Helper()
		if got := fmt.Sprint(must(s.Latest("A1")).Due(minute(at)), must(s.Stay(uuid.UUID{2})).Due(minute(at))); got != want {
			t.Errorf("at minute %d they owe %s, want %s", at, got, want)
		}
	}
	expect(100, "0 1000")
	// The first car comes back to find its space taken.
	commit(t, s, about(1, "A1", 40, exit), about(3, "A1", 50, entry))
	expect(200, "1500 500")
	commit(t, s, granted(1, 2, 100, "A1", "B2"))
	expect(200, "1500 1500")
}

func TestADamagedPassLeavesItsCarAbleToPay(t *testing.T) {
	s := opened(t, about(0, "", 0, fact.Tariff{Rules: hourly}), granted(1, 1, 600, "A1"), about(1, "A1", 0, entry))
	tamper(t, s, flip(feedBucket, number(2)))
	if due := must(s.Latest("A1")).Due(minute(30)); due != 500 || !errors.Is(s.Damage(), ErrDamaged) {
		t.Errorf("it owes %d, and the damage is %v", due, s.Damage())
	}
	if commit(t, s, granted(1, 2, 600, "A1")); held(s, "A1") != "1/2" {
		t.Error("the next revision did not mend it")
	}
}

func TestRecentFactsLeaveOutAnImport(t *testing.T) {
	s := opened(t, granted(1, 1, 60, "P1"), about(1, "A1", 0, entry), granted(2, 1, 60, "P2"))
	commit(t, s, granted(3, 1, 60, "P3"), granted(3, 0, 60, "P3"), about(2, "B2", 1, entry), granted(4, 1, 60, "P4"))
	var plates []plate.Plate
	for _, f := range must(s.Tail(3)) {
		plates = append(plates, f.Personal.Plate)
	}
	if !slices.Equal(plates, []plate.Plate{"B2", "A1"}) {
		t.Errorf("the tail has %q", plates)
	}
}

func TestAStayCountsOnceTowardsAQuota(t *testing.T) {
	cafe := fact.Validated{Offer: "cafe", Amount: 100}
	s := opened(t, about(1, "A1", 20, cafe), about(1, "A1", 25, cafe), about(2, "B2", 30, cafe), about(2, "B2", 31, fact.Validated{Offer: "cafe2", Amount: 1}))
	before := must(s.Validated("cafe", minute(10)))
	// Another gate had given it before the quota began.
	commit(t, s, about(1, "A1", 5, cafe))
	if got := fmt.Sprint(before, must(s.Validated("cafe", minute(10))), must(s.Validated("cafe", minute(5)))); got != "2 1 2" {
		t.Errorf("the counts are %s", got)
	}
}

func TestAStationsReferenceNamesItsFirstStay(t *testing.T) {
	paid := fact.Paid{Reference: "station:lobby:1", Method: fact.StationCard, Amount: 500, LeaveBy: minute(15)}
	s := reopened(t, opened(t, about(1, "A1", 0, paid), about(2, "B2", 1, paid), about(3, "C3", 2, cash)))
	if first, booth := must(s.PaidBy(paid.Reference)), must(s.PaidBy(cash.Reference)); first != (uuid.UUID{1}) || booth != uuid.Nil {
		t.Errorf("they name %s and %s", first, booth)
	}
}

func TestPlatesInsideLeavesOutCarsThatHaveLeft(t *testing.T) {
	s := opened(t, about(1, "KLM481", 0, entry), about(2, "KLM482", 1, entry), about(2, "KLM482", 2, exit), about(3, "XKLM4B", 3, entry), about(4, "ZTE907", 4, entry))
	if got := s.PlatesInside("KLM48", 5); !slices.Equal(got, []plate.Plate{"XKLM4B", "KLM481"}) {
		t.Errorf("it found %q", got)
	}
}
