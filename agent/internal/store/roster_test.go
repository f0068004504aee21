package store

import (
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// withThreeCars has cars that entered at minutes 1, 2 and 3.
func withThreeCars(t *testing.T) *Store {
	return opened(t, about(1, "KLM481", 1, entry), about(2, "ZTE907", 2, entry), about(3, "HWA265", 3, entry))
}

// expectCars checks the occupancy before and after a reopening, and returns the reopened store.
func expectCars(t *testing.T, s *Store, since time.Time, want int) *Store {
	t.Helper()
	before := s.Occupancy(since)
	if s = reopened(t, s); before != want || s.Occupancy(since) != want {
		t.Fatalf("%d cars, and %d once reopened; want %d", before, s.Occupancy(since), want)
	}
	return s
}

func TestOccupancyFollowsTheStays(t *testing.T) {
	s := expectCars(t, withThreeCars(t), time.Time{}, 3)
	left, entered := about(1, "KLM481", 4, exit), about(4, "RUX730", 5, entry)
	for _, next := range []struct {
		fact fact.Fact
		cars int
	}{
		{left, 2}, {left, 2}, {about(1, "KLM481", 4, fact.BackedOut{Voids: left.ID}), 3},
		{entered, 4}, {about(4, "RUX780", 6, fact.Corrected{}), 4}, {about(4, "RUX780", 6, fact.BackedOut{Voids: entered.ID}), 3},
		{about(5, "NJP359", 7, fact.Exited{NoEntry: true}), 3},
		{about(6, "CFY614", 9, exit), 3}, {about(6, "CFY614", 8, entry), 3},
	} {
		commit(t, s, next.fact)
		s = expectCars(t, s, time.Time{}, next.cars)
	}
}

func TestStaleStaysAreNeitherCountedNorMatched(t *testing.T) {
	s := withThreeCars(t)
	for _, test := range []struct {
		since, cars int
		match       plate.Plate
	}{{0, 3, "KLM481"}, {2, 2, ""}, {9, 0, ""}, {1, 3, "KLM481"}} {
		if cars, match := s.Occupancy(minute(test.since)), s.Nearest("KLM4B1", minute(test.since)).Match; cars != test.cars || match != test.match {
			t.Errorf("since minute %d: %d cars, and a match with %q", test.since, cars, match)
		}
	}
}

func TestOnlyThePlatesOfOpenStaysAreMatched(t *testing.T) {
	s := withThreeCars(t)
	commit(t, s, about(1, "KLM481", 4, exit), about(2, "RUX730", 4, fact.Corrected{}), about(4, "CODE12345", 5, entry))
	for range 2 {
		for read, want := range map[plate.Plate]plate.Plate{"KLM4B1": "", "ZTE9O7": "", "RUX73O": "RUX730", "C0DE12345": ""} {
			if got := s.Nearest(read, time.Time{}).Match; got != want {
				t.Errorf("%s matched %q, want %q", read, got, want)
			}
		}
		s = reopened(t, s)
	}
}

func TestStaffsCount(t *testing.T) {
	for cars := range 6 {
		s := withThreeCars(t)
		commit(t, s, about(0, "", 10, s.Square(9, time.Time{})))
		commit(t, s, about(0, "", 10, s.Square(cars, time.Time{})), about(0, "", 9, fact.Counted{Cars: 50, Extra: 47}))
		s = expectCars(t, s, time.Time{}, cars)
		commit(t, s, about(4, "RUX730", 11, entry))
		s = expectCars(t, s, time.Time{}, cars+1)

		// Everyone leaves, and more cars than the lot ever knew of.
		for id := range byte(9) {
			commit(t, s, about(id+1, "", 12, fact.Exited{NoEntry: id >= 4}))
		}
		expectCars(t, s, time.Time{}, 0)
	}
}

func TestACountSplitsStaysThatBeganTogether(t *testing.T) {
	s := opened(t, about(1, "A1", 1, entry), about(2, "B2", 1, entry))
	commit(t, s, about(0, "", 2, s.Square(1, time.Time{})))
	expectCars(t, s, time.Time{}, 1)
}

func TestACountExpiresLikeAStay(t *testing.T) {
	s := withThreeCars(t)
	commit(t, s, about(0, "", 10, s.Square(8, time.Time{})))
	expectCars(t, expectCars(t, s, minute(10), 5), minute(11), 0)
}

func TestReviewsAreListedUntilTheyAreSettled(t *testing.T) {
	s := withThreeCars(t)
	missed := fact.Exited{Reason: fact.ReasonMissed, Review: 9000}
	commit(t, s, about(3, "", 5, missed), about(2, "", 6, missed), about(1, "", 7, missed))
	if ids, all := s.ToReview(2); !slices.Equal(ids, []uuid.UUID{{1}, {2}}) || all != 3 {
		t.Errorf("%v of %d", ids, all)
	}
	commit(t, s, about(1, "", 8, fact.Reviewed{}), about(2, "", 4, exit))
	for range 2 {
		if ids, all := s.ToReview(9); !slices.Equal(ids, []uuid.UUID{{3}}) || all != 1 {
			t.Errorf("%v of %d", ids, all)
		}
		s = expectCars(t, s, time.Time{}, 0)
	}
}
