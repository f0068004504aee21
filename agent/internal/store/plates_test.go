package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// unsynced is for a test of many commits, which would otherwise be one of the disk.
func unsynced(t *testing.T) *Store {
	s := opened(t)
	s.db.NoSync = true
	return s
}

func TestTheIndexOfPlatesIsTheSameHoweverItsFactsAreBatched(t *testing.T) {
	t.Parallel()
	dice := rand.New(rand.NewPCG(1, 2))
	car := func(n int) plate.Plate { return plate.Plate(fmt.Sprint("CAR", n)) }
	var facts []fact.Fact
	for id := byte(1); id <= 120; id++ {
		p, at := car(dice.IntN(30)), 10*int(id)
		visit := [][]fact.Fact{
			{about(id, p, at, entry)},
			{about(id, p, at, entry), about(id, p, at+1, cash), about(id, p, at+2, exit)},
			{about(id, p, at, fact.Exited{NoEntry: true})},
			{about(id, p, at, entry), about(id, car(dice.IntN(30)), at+1, fact.Corrected{ByStaff: true})},
			{about(id, p, at, entry), about(0, "", at, fact.Erased{Erasure: ids.New(), Stays: []uuid.UUID{{id}}}), about(id, p, at+2, exit)},
		}[dice.IntN(5)]
		for _, f := range visit {
			facts = slices.Insert(facts, max(0, len(facts)-dice.IntN(30)), f)
		}
	}
	var halves []Halves
	for _, size := range []int{1, 7, len(facts)} {
		s := unsynced(t)
		for batch := range slices.Chunk(facts, size) {
			commit(t, s, batch...)
		}
		s = reopened(t, s)
		var want []stay.Stay
		inside := 0
		for id := byte(120); id > 0; id-- {
			folded := stay.Fold(uuid.UUID{id}, must(s.FactsOf(uuid.UUID{id})))
			if want = append(want, folded); folded.State() == stay.Inside {
				inside++
			}
		}
		if size == 1 {
			halves = must(s.Halves(0))
		}
		diff := cmp.Diff(want, must(s.Search("", 999))) + cmp.Diff(inside, s.Tally().Inside) + cmp.Diff(halves, must(s.Halves(0)))
		for n := range 30 {
			if i := slices.IndexFunc(want, func(s stay.Stay) bool { return s.Plate == car(n) }); i >= 0 {
				diff += cmp.Diff(&want[i], must(s.Latest(car(n))))
			}
		}
		if diff != "" || len(halves) == 0 {
			t.Errorf("in batches of %d, with %d halves (-want +got):\n%s", size, len(halves), diff)
		}
	}
}

func TestAnOrdinaryCarsCommitWritesOnlyToTheFeedAndItsStay(t *testing.T) {
	t.Parallel()
	s := unsynced(t)
	passage := func(id uuid.UUID, n int, body fact.Body) fact.Fact {
		header := fact.Header{ID: ids.New(), Stay: id, At: minute(0), Gate: "north"}
		return must(fact.New(header, body, fact.Personal{Plate: plate.Plate(fmt.Sprintf("A%06d", n*7919%1_000_000))}))
	}
	var inside []fact.Fact
	for n := range 400 {
		inside = append(inside, passage(ids.New(), n, entry))
	}
	commit(t, s, inside...)
	var pages []int64
	for n := range 60 {
		for _, f := range []fact.Fact{passage(ids.New(), 400+n, entry), passage(inside[n].Stay, n, exit)} {
			before := s.db.Stats().TxStats
			commit(t, s, f)
			after := s.db.Stats().TxStats
			pages = append(pages, after.GetWrite()-before.GetWrite())
		}
	}
	// These are a branch and a leaf of each, and the three of any commit: the meta page, the free list and the list of buckets.
	if slices.Sort(pages); pages[len(pages)/2] != 7 {
		t.Errorf("the commits wrote %v pages", pages)
	}
}
