package ledger_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func TestAJoinByBothTheCloudAndAGateCountsOnce(t *testing.T) {
	b := newBooks(t)
	hook := b.addWebhook()
	entry, exit := b.halves("AB123")
	entered := stay.Fold(entry.Stay, []fact.Fact{entry})
	b.deliver(entry)
	entered.Rules = b.stay(entry.Stay).Rules
	exited, _ := stay.Join(entered, stay.Fold(exit.Stay, []fact.Fact{exit}))
	// The gate joined first, so its exit takes the place of the cloud's.
	header := fact.Header{ID: uuid.UUID{1, 6: 0x70}, Lot: north.Lot, Stay: entry.Stay, At: exit.At, Gate: exit.Gate}
	gates := got(fact.New(header, exited, exit.Personal))(t)

	b.deliver(exit)
	clouds, told := *b.stay(entry.Stay).Exit, len(b.owed(hook))
	b.deliver(b.fact(exit.Stay, "AB123", fact.Joined{To: entry.Stay}), gates)
	joined := b.stay(entry.Stay)
	clouds.Fact = gates.ID
	want(t, "the exit", *joined.Exit, clouds)
	want(t, "the debt", joined.Due(b.now), 1000)
	want(t, "events", len(b.owed(hook)), told)
}
