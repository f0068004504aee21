package replica_test

import (
	"bytes"
	"context"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/replica"
	"github.com/boomgate/boomgate/sync/wire"
)

// grouped has groups numbered from 1, each unsettled and each differing by one record.
type grouped struct {
	*facing
	groups, recordSize int
}

func (g grouped) Unsettled(_ context.Context, after uuid.UUID, limit int) (digests []wire.Digest, _ error) {
	for n := int(after[0]) + 1; n <= g.groups && len(digests) < limit; n++ {
		digests = append(digests, wire.Digest{Group: uuid.UUID{byte(n)}})
	}
	return digests, nil
}

func (g grouped) Differing(context.Context, wire.Digest) ([]wire.Record, error) {
	return []wire.Record{bytes.Repeat([]byte("1"), g.recordSize)}, nil
}

func TestUnsettledGroupsAreListedInBoundedRounds(t *testing.T) {
	peer := replica.New(grouped{facing: holding(0), groups: 150})
	expect := func(when string, want ...int) {
		t.Helper()
		var got []int
		for range want {
			outcome, err := peer.Greet(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, len(outcome.Send[0].Have.Unsettled))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s, greetings list %v, want %v", when, got, want)
		}
	}
	expect("at first", 64, 64, 22)
	expect("at rest", make([]int, 60)...)
	expect("after the rest", 64, 64, 22)
	receive(t, peer, wire.Message{Facts: &wire.Facts{To: wire.Position{N: 1}, Records: []wire.Record{[]byte("1")}}})
	expect("after a whole batch", 0)
	receive(t, peer, wire.Message{Facts: &wire.Facts{Answers: wire.Position{N: 1}, To: wire.Position{N: 9}}})
	expect("after one that left records out", 64, 64, 22, 0)
}

func TestRepairsAreBoundedAndFitTheBroker(t *testing.T) {
	for size, want := range map[int]int{100: wire.MaxDigests, 64 << 10: 16} {
		outcome := receive(t, replica.New(grouped{facing: holding(0), recordSize: size}), wire.Message{Have: &wire.Have{Unsettled: make([]wire.Digest, 1000)}})
		sent := 0
		for _, m := range outcome.Send[1:] {
			if _, err := m.Encode(); err != nil {
				t.Error(err)
			}
			sent += len(m.Urgent.Records)
		}
		if outcome.Send[0].Facts == nil || sent != want {
			t.Errorf("of %d bytes each, %d records were sent, want %d", size, sent, want)
		}
	}
}
