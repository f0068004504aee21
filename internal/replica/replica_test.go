package replica_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/internal/replica"
	"github.com/boomgate/boomgate/sync/wire"
)

// holding returns a store of records of 1 KiB each.
func holding(count int) *facing {
	store := &facing{disk: &disk{}}
	for i := range count {
		store.add(fmt.Appendf(nil, "%-1024d", i))
	}
	return store
}

func receive(t *testing.T, peer *replica.Peer, m wire.Message) replica.Outcome {
	t.Helper()
	outcome, err := peer.Receive(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func have(p wire.Position) wire.Message { return wire.Message{Have: &wire.Have{Position: p}} }

func TestEveryHaveIsAnswered(t *testing.T) {
	store := holding(2)
	start, end, foreign := wire.Position{}, store.head(), wire.Position{N: 1, Hash: wire.Hash{1}}
	for name, test := range map[string]struct {
		at, confirmed wire.Position
		records       []wire.Record
	}{
		"at the start":    {start, start, store.records},
		"in the middle":   {store.after[0], store.after[0], store.records[1:]},
		"at the end":      {end, end, nil},
		"in another feed": {foreign, start, store.records},
	} {
		want := replica.Outcome{
			Send:      []wire.Message{{Facts: &wire.Facts{Answers: test.at, To: end, Records: test.records}}},
			Confirmed: &test.confirmed, Restarted: test.at == foreign,
		}
		if diff := cmp.Diff(want, receive(t, replica.New(store), have(test.at))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOneBatchIsInFlight(t *testing.T) {
	store := holding(1)
	peer := replica.New(store)
	receive(t, peer, have(wire.Position{}))
	store.add(wire.Record("1"))
	if outcome, err := peer.Grown(t.Context()); err != nil || len(outcome.Send) > 0 {
		t.Errorf("got %v, %v before the first batch was answered", outcome, err)
	}
}

func TestBatchesGrowWhileTheNeighbourKeepsUp(t *testing.T) {
	peer := replica.New(holding(800))
	var at wire.Position
	var sizes []int
	for round := range 7 {
		batch := receive(t, peer, have(at)).Send[0].Facts
		sizes = append(sizes, len(batch.Records))
		if lost := round == 5; !lost {
			at = batch.To
		}
	}
	if want := []int{16, 32, 64, 128, 256, 256, 16}; !slices.Equal(sizes, want) {
		t.Errorf("batches of %v KiB, want %v", sizes, want)
	}
}

func TestUrgentFactsMoveNoPosition(t *testing.T) {
	store := holding(0)
	outcome := receive(t, replica.New(store), wire.Message{Urgent: &wire.Urgent{Serial: 7, Records: []wire.Record{[]byte("1")}}})
	if diff := cmp.Diff([]wire.Message{{Stored: &wire.Stored{Serial: 7}}}, outcome.Send); diff != "" {
		t.Error(diff)
	}
	if len(store.records) != 1 || store.received[0].N != 0 {
		t.Errorf("%d records, at position %d", len(store.records), store.received[0].N)
	}
}

func TestNothingIsAcknowledgedBeforeItIsStored(t *testing.T) {
	store := holding(0)
	store.failure = errors.New("disk full")
	records := []wire.Record{[]byte("1")}
	for _, m := range []wire.Message{
		{Urgent: &wire.Urgent{Serial: 7, Records: records}},
		{Facts: &wire.Facts{To: wire.Position{N: 1}, Records: records}},
	} {
		if outcome, err := replica.New(store).Receive(t.Context(), m); !errors.Is(err, store.failure) || len(outcome.Send) > 0 {
			t.Errorf("got %v, %v", outcome, err)
		}
	}
}
