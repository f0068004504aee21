package ledger_test

import (
	"math/rand/v2"
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

// liveFeed is north's, and is handed each new fact while *hears is true.
func (b *books) liveFeed() (live *ledger.LiveFeed, hears *bool) {
	live, hears = b.LiveFeed(north), new(true)
	b.Watch(func(changes ledger.Changes) {
		for _, landed := range changes.Facts {
			if *hears {
				live.Note(landed)
			}
		}
	})
	return live, hears
}

func (b *books) wantAfter(live *ledger.LiveFeed, from wire.Position, maxBytes int, wanted []wire.Record) wire.Position {
	b.t.Helper()
	records, to, err := live.After(b.t.Context(), from, maxBytes)
	must(b.t, err)
	want(b.t, "the batch", records, wanted)
	return to
}

func TestALiveFeedAnswersAsTheLedgerWould(t *testing.T) {
	b, ctx, dice := newBooks(t), t.Context(), rand.New(rand.NewPCG(1, 2))
	live, hears := b.liveFeed()
	var theirs, ours wire.Position
	for range 60 {
		var records []wire.Record
		for range []int{0, 1, 1, 1, 2, 10}[dice.IntN(6)] {
			entry := b.fact(uuid.Nil, "", fact.Tariff{Rules: b.central.Rules})
			records, ours = append(records, entry.Record()), ours.Next(entry.ID)
		}
		if *hears = dice.IntN(5) > 0; *hears {
			must(t, live.Accept(ctx, records, &ours))
		} else {
			must(t, b.Feed(north).Accept(ctx, records, &ours))
			live.Forget()
		}
		want(t, "the position", got(live.Position(ctx))(t), ours)
		want(t, "the stored position", got(b.Feed(north).Position(ctx))(t), ours)
		want(t, "whether the gate's position is held", got(live.Holds(ctx, theirs))(t), true)
		want(t, "whether a stranger's is", got(live.Holds(ctx, wire.Position{N: theirs.N + 1}))(t), false)
		maxBytes := []int{1, 1 << 20, 1 << 20}[dice.IntN(3)]
		batch, to := b.after(theirs, maxBytes)
		want(t, "the batch's end", b.wantAfter(live, theirs, maxBytes, batch), to)
		if lost := dice.IntN(4) == 0; !lost {
			theirs = to
		}
	}
}

func TestALiveFeedEchoesWithoutReadingTheLedger(t *testing.T) {
	b := newBooks(t)
	live, _ := b.liveFeed()
	_, head := b.after(wire.Position{}, 1<<20)
	entry := b.entry("AB123")
	b.deliver(entry)
	got(b.DB().Exec(`UPDATE facts SET record = $1`, []byte("{}")))(t)
	b.wantAfter(live, head, 1<<20, []wire.Record{entry.Record()})
	live.Forget()
	b.wantAfter(live, head, 1<<20, []wire.Record{[]byte("{}")})
}

func TestALiveFeedSkipsNothingThatItDidNotHear(t *testing.T) {
	b := newBooks(t)
	live, hears := b.liveFeed()
	_, head := b.after(wire.Position{}, 1<<20)
	var all []wire.Record
	for _, *hears = range []bool{true, false, true} {
		entry := b.entry("AB123")
		b.deliver(entry)
		all = append(all, entry.Record())
	}
	b.wantAfter(live, head, 1<<20, all)
}

func TestALiveFeedDropsWhatAnErasureMayHaveBlanked(t *testing.T) {
	b := newBooks(t)
	live, _ := b.liveFeed()
	_, head := b.after(wire.Position{}, 1<<20)
	b.deliver(b.freeVisit(forgotten)...)
	b.erase()
	blanked, _ := b.after(head, 1<<20)
	b.wantAfter(live, head, 1<<20, blanked)
}

func TestAPositionNeverPassesOverWhatTheDatabaseLost(t *testing.T) {
	b, ctx := newBooks(t), t.Context()
	live, _ := b.liveFeed()
	lost, next := b.entry("AB123"), b.entry("CD456")
	first := wire.Position{}.Next(lost.ID)
	must(t, live.Accept(ctx, []wire.Record{lost.Record()}, &first))
	got(b.DB().Exec(`UPDATE gates SET position_n = 0, position_hash = $1`, make([]byte, len(first.Hash))))(t)
	must(t, live.Accept(ctx, []wire.Record{next.Record()}, new(first.Next(next.ID))))
	live.Forget()
	want(t, "the position that a greeting is told", got(live.Position(ctx))(t), wire.Position{})
}
