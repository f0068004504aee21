package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

func (b *books) after(position wire.Position, maxBytes int) ([]wire.Record, wire.Position) {
	records, to, err := b.Feed(north).After(b.t.Context(), position, maxBytes)
	must(b.t, err)
	return records, to
}

func TestTheFeedNumbersAndHashesEachFactOnce(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	_, position := b.after(wire.Position{}, 1<<20)
	first, second, third := b.entry("AB123"), b.entry("CD456"), b.entry("EF789")
	b.deliver(first, first)
	b.reopen()
	b.deliver(second, first, third)

	for _, f := range []fact.Fact{first, second, third} {
		records, to := b.after(position, 1)
		want(t, "a batch", records, []wire.Record{f.Record()})
		want(t, "its position", to, position.Next(f.ID))
		position = to
	}
	records, head := b.after(position, 1<<20)
	want(t, "what follows the head", len(records), 0)
	want(t, "the head", head, position)
	for p, held := range map[wire.Position]bool{{}: true, head: true, {N: head.N}: false, head.Next(first.ID): false, {Hash: head.Hash}: false} {
		want(t, "whether a position is held", got(b.Feed(north).Holds(ctx, p))(t), held)
	}
}

func TestAGatesPositionMovesOnlyWithABatch(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	entry := b.entry("AB123")
	to := wire.Position{}.Next(entry.ID)
	must(t, b.Feed(north).Accept(ctx, []wire.Record{entry.Record()}, &to))
	b.deliver(b.entry("URGENT1"))
	must(t, b.Register(ctx, north))
	b.reopen()
	want(t, "the position", got(b.Feed(north).Position(ctx))(t), to)
}

func TestAnUnusableFactIsSetAsideAndHoldsNothingUp(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	inside, atMall := b.park("AB123"), b.parkAtMall()
	online := fact.Paid{Reference: "r", Method: fact.Online, Amount: 500, Currency: "CNY", LeaveBy: b.now.Add(time.Hour)}
	for reason, record := range map[string]wire.Record{
		"malformed":         []byte(`{"id":7}`),
		"not UTF-8":         []byte("\"\xff\x00\""),
		`lot "mall"`:        b.factIn("mall", ids.New(), "CD456", fact.Entered{}).Record(),
		"another lot":       b.fact(atMall, "AB123", fact.Exited{}).Record(),
		"this cloud's seal": b.fact(inside, "AB123", online).Record(),
		"seal":              got(fact.Key("another cloud's").Seal(b.fact(inside, "AB123", online)))(t).Record(),
		"names a provider":  b.fact(ids.New(), "CD456", fact.Entered{Provider: "acme", ProviderStay: "v1"}).Record(),
	} {
		good := b.entry("EF789")
		to := wire.Position{}.Next(good.ID)
		must(t, b.Feed(north).Accept(ctx, []wire.Record{record, good.Record(), record}, &to))
		want(t, "the position", got(b.Feed(north).Position(ctx))(t), to)
		want(t, "the next car", b.stay(good.Stay).State(), stay.Inside)

		asides := got(b.Asides(ctx, firstPage))(t)
		if len(asides) != 1 || !strings.Contains(asides[0].Reason, reason) || asides[0].Source != "gate north" || !slices.Equal(asides[0].Record, []byte(record)) {
			t.Fatalf("for %q, set aside: %+v", reason, asides)
		}
		must(t, b.Dismiss(ctx, asides[0].Key))
		wantError(t, b.Dismiss(ctx, asides[0].Key), ledger.ErrNotFound)
	}
	want(t, "paid", b.stay(inside).Paid, 0)
	want(t, "the other lot's car", b.stay(atMall).State(), stay.Inside)
}

func TestALargeBatchKeepsItsOrderAroundUnusableFacts(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	_, head, err := b.Feed(north).After(ctx, wire.Position{}, 1<<20)
	must(t, err)
	var sent, usable []wire.Record
	for n := range 200 {
		record := b.entry("AB123").Record()
		if slices.Contains([]int{0, 63, 64, 199}, n) {
			record = fmt.Appendf(nil, `{"id":%d}`, n)
		} else {
			usable = append(usable, record)
		}
		sent = append(sent, record)
	}
	must(t, b.Feed(north).Accept(ctx, sent, nil))
	stored, _, err := b.Feed(north).After(ctx, head, 1<<20)
	must(t, err)
	want(t, "the feed", stored, usable)
	want(t, "those set aside", len(got(b.Asides(ctx, firstPage))(t)), 4)
}

func TestAProviderCannotWriteToAnotherLotsStay(t *testing.T) {
	b := newBooks(t)
	b.parkAtMall()
	wantError(t, b.Report(t.Context(), b.factIn("mall", b.park("CD456"), "CD456", fact.Exited{})), ledger.ErrConflict)
}

func TestOddFactsAreKeptAndPassedOn(t *testing.T) {
	b := newBooks(t)
	_, before := b.after(wire.Position{}, 1<<20)
	later, oddTariff := b.fact(ids.New(), "", fact.Unknown{Name: "towed"}), b.fact(ids.New(), "AB123", fact.Entered{Tariff: "a\x00b"})
	b.deliver(later, oddTariff)
	records, _ := b.after(before, 1<<20)
	want(t, "the feed", records, []wire.Record{later.Record(), oddTariff.Record()})
	wantError(t, errorOf(b.OrderFor(t.Context(), oddTariff.Stay)), ledger.ErrConflict)
}

func TestTheCloudKnowsItsOwnPaymentWhenAGateHandsItBack(t *testing.T) {
	b := newBooks(t)
	id := b.park("AB123")
	b.settle(noticeFor(b.order(id)))
	facts := got(b.Facts(t.Context(), id))(t)
	for _, table := range []string{"facts", "stays"} {
		got(b.DB().Exec("DELETE FROM " + table))(t)
	}
	b.reopen()
	b.deliver(facts...)
	want(t, "paid", b.stay(id).Paid, 500)
}

// halves are an entry, and 90 minutes later an offline release at a gate that knew nothing of it.
func (b *books) halves(p plate.Plate) (entry, exit fact.Fact) {
	entry = b.entry(p)
	b.pass(90 * time.Minute)
	return entry, b.fact(ids.New(), p, fact.Exited{Lane: "out", Reason: fact.ReasonOffline, NoEntry: true})
}

func TestAnExitWithNoEntryIsJoinedInEitherOrder(t *testing.T) {
	b := newBooks(t)
	for _, exitFirst := range []bool{false, true} {
		b.pass(time.Hour)
		entry, exit := b.halves("AB123")
		if exitFirst {
			b.deliver(exit)
		}
		b.deliver(entry, exit)
		joined := b.stay(entry.Stay)
		want(t, "the orphan", b.stay(exit.Stay).JoinedTo, entry.Stay)
		want(t, "the exit's time", joined.Exit.At, exit.At)
		want(t, "where the exit came from", joined.Exit.JoinedFrom, exit.Stay)
		want(t, "its place and reason", []string{joined.Exit.Gate, joined.Exit.Lane, string(joined.Exit.Reason)}, []string{"north", "out", "offline"})
		want(t, "the debt", joined.Due(b.now), 1000)
	}
}

func TestStaysOfDifferentVisitsAreNotJoined(t *testing.T) {
	b := newBooks(t)
	unreadEntry, unreadExit := b.halves("")
	_, earlierExit := b.halves("AB123")
	b.pass(time.Minute)
	b.deliver(unreadEntry, unreadExit, b.entry("AB123"), earlierExit)
	for _, exit := range []fact.Fact{unreadExit, earlierExit} {
		want(t, "an exit", b.stay(exit.Stay).State(), stay.NoEntry)
	}
}

func TestWaitingListsTheCarsStillAtAnExit(t *testing.T) {
	b := newBooks(t)
	wait := func(p plate.Plate) uuid.UUID {
		id := b.park(p)
		b.deliver(b.fact(id, p, fact.Waiting{}))
		b.pass(time.Second)
		return id
	}
	wait("LONGAGO")
	b.pass(stay.Freeze)
	b.deliver(b.fact(wait("LEFT1"), "LEFT1", fact.Exited{}), b.fact(wait("BACKED1"), "BACKED1", fact.BackedOut{}))
	waiting := wait("AB123")
	want(t, "waiting", got(b.Waiting(t.Context()))(t), []uuid.UUID{waiting})
}

func TestAWatchedExitIsJoinedOnlyOnceItsCarHasPassed(t *testing.T) {
	b := newBooks(t)
	entered := b.park("AB123")
	leave := func() fact.Fact {
		b.pass(time.Minute)
		exit := b.fact(ids.New(), "AB123", fact.Exited{Lane: "out", Reason: fact.ReasonOffline, NoEntry: true, Watched: true})
		b.deliver(exit)
		want(t, "the stay of a car under the arm", b.stay(entered).State(), stay.Inside)
		return exit
	}
	first := leave()
	b.deliver(b.fact(first.Stay, "AB123", fact.BackedOut{Voids: first.ID}))
	second := leave()
	b.deliver(b.fact(second.Stay, "AB123", fact.Passed{Of: second.ID}))
	want(t, "the exit's time", b.stay(entered).Exit.At, second.At)
}

func TestACorrectedPlateFindsItsExit(t *testing.T) {
	b := newBooks(t)
	entered := b.park("MISREAD")
	b.deliver(b.fact(ids.New(), "AB123", fact.Exited{Lane: "out", Reason: fact.ReasonStaff, NoEntry: true}))
	b.deliver(b.fact(entered, "AB123", fact.Corrected{ByStaff: true}))
	want(t, "the stay", b.stay(entered).State(), stay.Left)
}
