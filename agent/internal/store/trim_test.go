package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/sync/wire"
)

const oneDay = 24 * time.Hour

// aged is a store whose running time only the test moves.
type aged struct {
	*Store
	t     *testing.T
	terms Terms
}

// confirmedStore has a cloud that holds all its facts.
func confirmedStore(t *testing.T, facts ...fact.Fact) *aged {
	a := &aged{Store: opened(t), t: t, terms: Terms{Covered: true}}
	a.deliver(facts...)
	return a
}

func (a *aged) apply(batch Batch) {
	a.t.Helper()
	if err := a.Commit(batch); err != nil {
		a.t.Fatal(err)
	}
}

func (a *aged) deliver(facts ...fact.Fact) {
	a.apply(Batch{Facts: facts})
	a.Confirm(a.Tally().Head.N)
	a.run(0)
}

func (a *aged) run(d time.Duration) {
	// No two steps of a real calendar are at the same instant.
	a.apply(Batch{Aging: &Aging{Calendar: must(a.Calendar()).Advance(d+1, a.Tally().Head.N)}})
}

func (a *aged) runAndTrim(d time.Duration) {
	a.run(d)
	for step := (Trimming{Terms: a.terms}); !step.Done; step.Spent = nil {
		step = must(a.SearchHistory(step))
		a.apply(Batch{Trimming: &step})
	}
}

func described(records []wire.Record, _ wire.Position, err error) string {
	var all []string
	for _, record := range must(records, err) {
		f := must(fact.Decode(record))
		all = append(all, strings.TrimSpace(fmt.Sprint(f.Body.Kind(), " ", f.Personal.Plate)))
	}
	return strings.Join(all, ", ")
}

func (a *aged) expect(what string, got, want any) {
	a.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		a.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (a *aged) expectFeed(when, want string) {
	a.t.Helper()
	a.expect("the feed "+when, described(a.After(wire.Position{}, 1<<20)), want)
}

func (a *aged) keyCounts() map[bucket]int {
	return must(view(a.Store, func(tx *bolt.Tx) (map[bucket]int, error) {
		counts := map[bucket]int{}
		for _, b := range buckets {
			if n := b.in(tx).Stats().KeyN; n > 0 && b != metaBucket && b != agesBucket {
				counts[b] = n
			}
		}
		delete(counts, lateBucket)
		delete(counts, platesBucket)
		for range platesUnder(tx, nil) {
			counts[platesBucket]++
		}
		return counts, nil
	}))
}

func TestAClosedStayGoesWholeOnceTheCloudHasHeldItFor30Days(t *testing.T) {
	t.Parallel()
	a := confirmedStore(t, about(1, "A1", 0, entry), about(2, "B2", 0, entry), about(1, "A1", 1, exit))
	a.apply(Batch{Facts: []fact.Fact{about(2, "B2", 1, exit)}})
	a.run(0)
	a.runAndTrim(retention.History - time.Second)
	a.expectFeed("a second early", "entered A1, entered B2, exited A1, exited B2")
	a.runAndTrim(time.Second)
	a.expectFeed("with an exit that the cloud lacks", "entered B2, exited B2")
	a.expect("the trimmed plate is found", must(a.Latest("A1")) != nil, false)
	a.deliver()
	a.runAndTrim(retention.History - time.Second)
	a.expectFeed("while its count runs", "entered B2, exited B2")
	a.runAndTrim(time.Second)
	a.expectFeed("in the end", "")
}

func TestAPositionThatGoesBackRestartsTheCount(t *testing.T) {
	t.Parallel()
	a := confirmedStore(t, about(1, "A1", 0, entry), about(1, "A1", 1, exit), about(2, "B2", 2, entry), about(2, "B2", 3, exit))
	a.run(29 * oneDay)
	a.Confirm(3)
	a.Confirm(4)
	a.apply(Batch{})
	a.Store = reopened(t, a.Store)
	a.run(0)
	a.runAndTrim(29 * oneDay)
	a.expectFeed("with a stay that a backup lacked", "entered B2, exited B2")

	a.run(oneDay)
	step := must(a.SearchHistory(Trimming{Terms: a.terms}))
	a.Confirm(0)
	a.apply(Batch{Trimming: &step})
	a.expect("stays found spent", len(step.Spent), 1)
	a.expectFeed("when the cloud went back just before the commit", "entered B2, exited B2")
}

func TestAFeedKeepsItsLastPosition(t *testing.T) {
	t.Parallel()
	a := confirmedStore(t, about(1, "A1", 0, entry))
	first := a.Tally().Head
	a.deliver(about(1, "A1", 1, exit))
	last := a.Tally().Head
	a.runAndTrim(retention.History)
	a.Store = reopened(t, a.Store)
	_, to, _ := a.After(wire.Position{}, 1)
	a.expect("the head, and where a batch ends", []wire.Position{a.Tally().Head, to}, []wire.Position{last, last})
	a.expect("the tail", len(must(a.Tail(9))), 0)

	next := about(2, "B2", 2, entry)
	a.apply(Batch{Facts: []fact.Fact{next}})
	a.runAndTrim(0)
	a.expect("the next position", a.Tally().Head, last.Next(next.ID))
	a.expect("the first and the cloud's are held", []bool{must(a.Holds(first)), must(a.Holds(last))}, []bool{false, true})
	a.expect("damage", a.Damage(), nil)
	a.deliver()
	a.runAndTrim(0)
	a.expect("entries once the cloud has moved on", a.keyCounts()[feedBucket], 1)
}

func TestAFeedWithNoCloudKeepsItsLastPositionToo(t *testing.T) {
	t.Parallel()
	a := &aged{Store: opened(t, about(1, "A1", 0, entry), about(1, "A1", 1, exit)), t: t}
	last := a.Tally().Head
	a.run(0)
	a.runAndTrim(retention.History)
	a.expectFeed("in the end", "")
	a.expect("the head", reopened(t, a.Store).Tally().Head, last)
}

func TestTrimmingKeepsWhatIsInForceOrOwedAndNoKeyOfTheRest(t *testing.T) {
	t.Parallel()
	revised := func(n int64) fact.Fact {
		header := fact.Header{ID: ids.New(), At: minute(0)}
		return must(fact.New(header, fact.Pass{Terms: pass.Terms{ID: uuid.UUID{9}, Revision: n, Spaces: 1}}, fact.Personal{Plates: []plate.Plate{"P1"}}))
	}
	rules := func(price string) fact.Tariff {
		return fact.Tariff{Rules: json.RawMessage(strings.Replace(string(hourly), "500", price, 1))}
	}
	card := fact.Paid{Reference: "r2", Method: fact.StationCard, Amount: 500, LeaveBy: minute(15)}
	a := confirmedStore(t,
		about(0, "", 0, rules("500")), about(0, "NAMED", 0, rules("500")), about(0, "UNUSED", 0, rules("1")), about(0, "CURRENT", 0, rules("2")),
		revised(1), about(0, "B1", 0, fact.Blocked{Revision: 1}), about(0, "R1", 0, fact.Refused{}), revised(2), about(0, "B1", 0, fact.Blocked{Revision: 2}),
		about(0, "", 0, fact.Held{Lane: "in"}), about(0, "", 1, fact.Held{Lane: "in"}), about(0, "", 0, fact.Counted{}), about(0, "", 1, fact.Counted{}),
		about(0, "", 0, fact.Erased{Erasure: ids.New(), Stays: []uuid.UUID{{8}}}), about(0, "", 0, fact.Unknown{Name: "later"}),
		about(1, "CARD", 0, entry), about(1, "CARD", 1, card), about(1, "CARD", 2, exit),
		about(2, "SHOP", 0, entry), about(2, "SHOP", 1, fact.Validated{Offer: "shop"}), about(2, "SHOP", 2, exit),
		about(3, "OWING", 0, entry), about(3, "OWING", 1, fact.Exited{Charged: 500}),
		about(4, "REVIEW", 0, entry), about(4, "REVIEW", 1, fact.Exited{Reason: fact.ReasonMissed, Review: 500}),
		about(5, "INSIDE", 0, entry), about(6, "PART", 1, exit), about(7, "NOENTRY", 1, fact.Exited{NoEntry: true}))
	a.terms.Tariffs = []tariff.Hash{tariff.HashOf(rules("2").Rules)}
	const inForce, owed = "tariff CURRENT, pass, blocked B1, held, counted, erased, later, ", "entered OWING, exited OWING, entered REVIEW, exited REVIEW"
	a.runAndTrim(retention.History)
	a.expectFeed("after 30 days", "tariff NAMED, tariff UNUSED, "+inForce+"entered SHOP, validated SHOP, exited SHOP, "+owed+", entered INSIDE, exited PART")
	a.expect("the tail", len(must(a.Tail(99))), 16)
	a.runAndTrim(retention.Abandoned)
	a.expectFeed("after 430", "tariff NAMED, "+inForce+owed)
	a.expect("cars inside", a.Tally().Inside, 0)
	a.expect("keys", a.keyCounts(), map[bucket]int{
		feedBucket: 13, factsBucket: 8, staysBucket: 2, platesBucket: 2, unsettledBucket: 2, tariffsBucket: 2, dutiesBucket: 2,
		passesBucket: 1, holdingsBucket: 1, blocksBucket: 1, runsBucket: 1, erasedBucket: 1, unwipedBucket: 1,
	})
	a.apply(Batch{Received: true, Facts: []fact.Fact{about(8, "ERASED", 0, entry)}})
	a.expect("an erased plate that comes late is found", must(a.Latest("ERASED")) != nil, false)
}

func TestAShiftsReportIsWholeOrGone(t *testing.T) {
	t.Parallel()
	paid := cash
	paid.Method = fact.Cash
	visit := []fact.Fact{about(1, "A1", 1, entry), about(1, "A1", 2, paid), about(1, "A1", 3, exit)}
	shift := about(0, "", 0, fact.ShiftOpened{})
	a := confirmedStore(t, append([]fact.Fact{shift}, visit...)...)
	a.runAndTrim(2 * retention.History)
	a.expectFeed("while the shift is open", "shift_opened, entered A1, paid A1, exited A1")
	a.deliver(about(0, "", 4, fact.ShiftClosed{Shift: shift.ID}), about(0, "", 5, fact.ShiftOpened{}))
	a.runAndTrim(retention.History - time.Second)
	a.expectFeed("while it is young", "shift_opened, entered A1, paid A1, exited A1, shift_closed, shift_opened")
	a.runAndTrim(time.Second)
	a.expectFeed("once it is old", "shift_opened")
	a.expect("keys", a.keyCounts(), map[bucket]int{feedBucket: 1, factsBucket: 1, shiftsBucket: 1})

	// A late refund has the cloud send the whole stay again.
	a.apply(Batch{Facts: visit, Received: true})
	a.expect("old cash in the open shift", a.keyCounts()[dutiesBucket], 0)
	a.expect("the last trusted time", a.Tally().Trusted, minute(5))
}

func TestOnlyTheLatestUnusableRecordsAreKept(t *testing.T) {
	t.Parallel()
	a := confirmedStore(t)
	var batch Batch
	for n := range maxAsides + 20 {
		batch.Aside = append(batch.Aside, Aside{At: minute(n), Why: fmt.Sprint("old ", n < 20), Record: []byte{byte(n)}})
	}
	a.apply(batch)
	a.expect("records", a.keyCounts()[asideBucket], maxAsides)
	a.expect("the error of an old one", a.db.View(func(tx *bolt.Tx) error {
		return asideBucket.in(tx).ForEach(func(_, stored []byte) error {
			if bytes.Contains(stored, []byte("old true")) {
				return errors.New("it was kept")
			}
			return nil
		})
	}), nil)
}

func TestANeighbourIsNotSentOldStaysNorOnesHandedBack(t *testing.T) {
	t.Parallel()
	visit := []fact.Fact{about(1, "A1", 0, entry), about(0, "R1", 1, fact.Refused{}), about(1, "A1", 2, exit)}
	a := confirmedStore(t, append(slices.Clone(visit), about(2, "B2", 3, entry))...)
	sent := func() string { return described(a.Recent(wire.Position{}, 1<<20, false)) }
	a.run(retention.History - time.Second)
	a.expect("a second early", sent(), "entered A1, refused R1, exited A1, entered B2")
	a.run(time.Second)
	a.expect("after 30 days", sent(), "entered B2")
	a.Confirm(1)
	a.expect("for carrying to a cloud that lacks it", described(a.Recent(wire.Position{}, 1<<20, true)), "refused R1, exited A1, entered B2")
	a.deliver()
	a.run(retention.History)
	a.expectFeed("for the cloud", "entered A1, refused R1, exited A1, entered B2")

	a.runAndTrim(0)
	a.apply(Batch{Facts: visit, Received: true})
	a.expect("with no later date to go by", sent(), "entered B2, entered A1, refused R1, exited A1")
	a.apply(Batch{Facts: []fact.Fact{about(3, "C3", 4, entry), about(3, "C3", 5, exit), about(4, "D4", 365*24*60, entry)}})
	a.expect("with one, though it is a year ahead", sent(), "entered B2, entered C3, exited C3, entered D4")
}

func TestUnclosedStaysAreListedIfOldOrWithoutAnEntry(t *testing.T) {
	t.Parallel()
	const month = 30 * 24 * 60
	old := about(1, "OLD", 0, entry)
	a := confirmedStore(t, old, about(2, "PAID", month, cash), about(3, "PART", month, exit), about(4, "OWING", 0, entry), about(4, "OWING", 1, fact.Exited{Charged: 5}),
		about(5, "GONE", 0, entry), about(5, "GONE", 1, exit), about(6, "NEW", month+1, entry))
	listed := func(now time.Time, after byte, limit int) (stays []int) {
		for _, digest := range must(a.Unsettled(now, uuid.UUID{after}, limit)) {
			stays = append(stays, int(digest.Group[0]))
		}
		return stays
	}
	a.expect("all", listed(minute(month+1), 0, 9), []int{1, 2, 3, 4})
	a.expect("a page", listed(minute(month+1), 1, 2), []int{2, 3})
	a.expect("in 1970", listed(time.Unix(0, 0), 0, 9), []int{1, 2, 3, 4, 6})
	a.expect("a digest", must(a.Unsettled(minute(month+1), uuid.Nil, 1)), []wire.Digest{wire.DigestOf(old.Stay, []uuid.UUID{old.ID})})
	a.expect("for a neighbour with the same, and with less", []int{
		len(must(a.Differing(wire.DigestOf(old.Stay, []uuid.UUID{old.ID})))), len(must(a.Differing(wire.DigestOf(uuid.UUID{5}, nil)))),
	}, []int{0, 2})
	a.deliver(about(3, "PART", month-1, entry), about(1, "OLD", month+1, exit))
	a.expect("once repaired", listed(minute(month+1), 0, 9), []int{2, 4})
}

// bloated has trimmed nearly all of its file, and holds the plate KEPT1 and a pass.
func bloated(t *testing.T) *aged {
	facts := []fact.Fact{about(1, "KEPT1", 0, entry), about(0, "", 0, fact.Pass{Terms: pass.Terms{ID: uuid.UUID{9}, Spaces: 1}})}
	for range 100 {
		note := fact.Personal{Plate: "GONE1", Note: strings.Repeat("x", 60<<10)}
		facts = append(facts, must(fact.New(fact.Header{ID: ids.New(), At: minute(0)}, fact.Refused{}, note)))
	}
	a := confirmedStore(t, facts...)
	a.runAndTrim(retention.History)
	a.run(0)
	return a
}

func TestCompactionShrinksTheFileAndKeepsItsContents(t *testing.T) {
	t.Parallel()
	a := bloated(t)
	path, tally, keys := a.db.Path(), a.Tally(), a.keyCounts()
	a.expect("what a scrub is owed for", tally.Blanked, 100)
	tally.Blanked = 0
	compact := func(ctx context.Context, free int64) bool { return must(a.Compact(ctx, free)) }
	stopped, stop := context.WithCancel(t.Context())
	stop()
	release := a.db.hold()
	a.expect("done under a reader", compact(t.Context(), 1<<30), false)
	release()
	a.expect("done when stopped, and with no room", []bool{compact(stopped, 1<<30), compact(t.Context(), 1<<20)}, []bool{false, false})

	// A crash at any point before the rename leaves only this.
	a.expect("error", os.WriteFile(path+compactSuffix, []byte("half a copy"), 0o600), nil)
	a.Store = reopened(t, a.Store)
	a.expect("done, and done again", []bool{compact(t.Context(), 1<<30), compact(t.Context(), 1<<30)}, []bool{true, false})
	raw := must(os.ReadFile(path))
	_, missing := os.Stat(path + compactSuffix)
	a.expect("small, no trimmed plate, no copy", []bool{len(raw) < 1<<20, !bytes.Contains(raw, []byte("GONE1")), missing != nil}, []bool{true, true, true})
	a.expect("error of a scrub", a.Scrub(t.Context()), nil)
	a.Store = reopened(t, a.Store)
	a.expect("the tally and the keys", []any{a.Tally(), a.keyCounts()}, []any{tally, keys})
}

func TestCompactionLosesNoCommitAndFailsNoReader(t *testing.T) {
	t.Parallel()
	a := bloated(t)
	const cars = 20
	var traffic sync.WaitGroup
	traffic.Go(func() {
		for n := range byte(cars) {
			_, unread := a.Latest("KEPT1")
			if err := errors.Join(unread, a.Commit(Batch{Facts: []fact.Fact{about(n+2, "NEW1", 1, entry)}})); err != nil {
				t.Error(err)
			}
		}
	})
	for tries := 0; !must(a.Compact(t.Context(), 1<<30)); tries++ {
		if tries == cars {
			traffic.Wait()
		} else if tries > cars {
			t.Fatal("an idle store was not compacted")
		}
	}
	traffic.Wait()
	a.apply(Batch{Facts: []fact.Fact{about(99, "LAST1", 2, entry)}})

	// A commit that lands after the copy, and before the swap.
	draft, _, err := openDraft(a.db.Path())
	a.expect("error", err, nil)
	copied := must(view(a.Store, func(tx *bolt.Tx) (int, error) { return tx.ID(), copyAll(draft, tx, func() bool { return true }) }))
	a.apply(Batch{Facts: []fact.Fact{about(100, "LAST2", 2, entry)}})
	spare, err := a.db.replace(draft, copied)
	a.expect("the swap is refused", errors.Is(err, errBusy) && spare.Close() == nil, true)
	a.expect("cars inside", reopened(t, a.Store).Tally().Inside, cars+3)
}
