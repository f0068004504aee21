package store

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/sync/wire"
)

// bay is a bay of the booking with that number, good from ten minutes before its slot.
func bay(booking byte, name string, from, until int) pass.BayTerms {
	return pass.BayTerms{Booking: uuid.UUID{booking}, Name: name, Span: pass.Span{From: minute(from), Until: minute(until)}, Early: 10 * time.Minute, Revision: 1}
}

func grant(p plate.Plate, terms pass.BayTerms) fact.Fact {
	return about(0, p, 0, fact.Booked{BayTerms: terms})
}

func withdrawal(p plate.Plate, terms pass.BayTerms, at int) fact.Fact {
	terms.Revision, terms.Withdrawn = terms.Revision+1, minute(at)
	return about(0, p, at, fact.Booked{BayTerms: terms})
}

func TestABookedBayTakesOneSpaceWhereverItsCarIs(t *testing.T) {
	first, second, later := bay(1, "A1", 30, 90), bay(1, "A2", 30, 90), bay(2, "A1", 90, 120)
	s := opened(t, grant("CAR1", first), grant("CAR2", second), grant("CAR3", later), about(2, "CAR2", 1, entry))
	for _, step := range []struct {
		what             string
		facts            []fact.Fact
		at, cars, booked int
	}{
		{"before it is good", nil, 19, 1, 0},
		{"with one car already inside", nil, 20, 1, 1},
		{"with a stranger", []fact.Fact{about(9, "OTHER", 21, entry)}, 21, 2, 1},
		{"with a car misread", []fact.Fact{about(1, "CARI", 22, entry)}, 22, 3, 1},
		{"and corrected", []fact.Fact{about(1, "CAR1", 23, fact.Corrected{})}, 23, 3, 0},
		{"with one that may come back", []fact.Fact{about(1, "CAR1", 40, exit)}, 40, 2, 1},
		{"with its bay wanted by the next slot too", nil, 85, 2, 1},
		{"once that is cancelled, and the first is over", []fact.Fact{withdrawal("CAR3", later, 86)}, 90, 2, 0},
		{"with the clock set back", nil, 50, 2, 1},
		{"with a withdrawal ahead of its grant", []fact.Fact{withdrawal("CAR4", bay(3, "A3", 30, 90), 50), grant("CAR4", bay(3, "A3", 30, 90))}, 50, 2, 1},
		{"with two bays for a car inside", []fact.Fact{grant("CAR2", bay(4, "A4", 30, 90))}, 50, 2, 2},
	} {
		commit(t, s, step.facts...)
		for range 2 {
			if cars, booked := s.Occupancy(time.Time{}), s.Awaited(time.Time{}, minute(step.at)); cars != step.cars || booked != step.booked {
				t.Fatalf("%s: %d cars and %d bays, want %d and %d", step.what, cars, booked, step.cars, step.booked)
			}
			s = reopened(t, s)
			s.Awaited(time.Time{}, minute(step.at))
		}
	}
	if booked := s.Awaited(minute(2), minute(50)); booked != 3 {
		t.Errorf("with a stale stay, which takes no space, %d bays are kept", booked)
	}
}

func TestTheCountOfBaysKeepsUpWithAnyTraffic(t *testing.T) {
	t.Parallel()
	dice, s := rand.New(rand.NewPCG(8, 8)), opened(t)
	terms, inside := map[plate.Plate]pass.BayTerms{}, map[plate.Plate]byte{}
	for now := 1; now < 200; now++ {
		p := plate.Plate(fmt.Sprint("CAR", dice.IntN(8)))
		held, has := terms[p]
		switch booking := dice.IntN(2) == 0; {
		case booking && has:
			commit(t, s, withdrawal(p, held, now))
			delete(terms, p)
		case booking:
			terms[p] = bay(byte(now), string(p), now+dice.IntN(20), now+20+dice.IntN(20))
			commit(t, s, grant(p, terms[p]))
		case inside[p] > 0:
			commit(t, s, about(inside[p], p, now, exit))
			delete(inside, p)
		default:
			inside[p] = byte(now)
			commit(t, s, about(inside[p], p, now, entry))
		}
		want := 0
		for p, held := range terms {
			if held.Holds(minute(now)) && inside[p] == 0 {
				want++
			}
		}
		if got := s.Awaited(time.Time{}, minute(now)); got != want {
			t.Fatalf("minute %d: %d bays are kept, want %d", now, got, want)
		}
	}
}

func TestARebuiltStoreKnowsItsBookings(t *testing.T) {
	gone := bay(2, "A2", 0, 90)
	whole := opened(t, about(0, "", 0, fact.Tariff{Rules: hourly}), grant("CAR1", bay(1, "A1", 0, 90)), about(1, "CAR1", 0, entry),
		grant("CAR2", gone), withdrawal("CAR2", gone, 1), grant("CAR3", bay(3, "A3", 0, 90)))
	if err := whole.Commit(Batch{LotFile: &prices}); err != nil {
		t.Fatal(err)
	}
	sp := specimenOf(t, whole)
	s := openedBy(t, sp.place(t, sp.withoutMetas()))
	if due, booked := must(s.Latest("CAR1")).Due(minute(100)), s.Awaited(time.Time{}, minute(5)); due != 500 || booked != 1 {
		t.Errorf("the overstay is %d, and %d bays are kept", due, booked)
	}
}

func TestABookingIsTrimmed30DaysAfterItsSlotUnlessItsCarIsInside(t *testing.T) {
	t.Parallel()
	const day = 24 * 60
	cancelled := bay(3, "A3", 0, 60)
	a := confirmedStore(t, grant("AHEAD", bay(1, "A1", 50*day, 50*day+60)), grant("INSIDE", bay(2, "A2", 0, 60)), about(1, "INSIDE", 5, entry),
		grant("GONE", cancelled), withdrawal("GONE", cancelled, 1))
	a.runAndTrim(retention.History)
	a.expectFeed("30 days after the sale", "booked AHEAD, booked INSIDE, entered INSIDE, booked GONE, booked GONE")
	a.runAndTrim(time.Hour)
	a.expectFeed("30 days after the slot", "booked AHEAD, booked INSIDE, entered INSIDE")
	a.expect("what a new neighbour is sent", described(a.Recent(wire.Position{}, 1<<20, true)), "booked AHEAD, booked INSIDE, entered INSIDE")
	a.deliver(about(1, "INSIDE", 31*day, exit))
	a.runAndTrim(49 * oneDay)
	a.expectFeed("once the car has left", "booked AHEAD")
	a.runAndTrim(oneDay)
	a.expect("keys in the end", a.keyCounts(), map[bucket]int{feedBucket: 1})
}
