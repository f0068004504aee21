package ledger_test

import (
	"testing"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
)

func TestLotsWithNothingToRestateAreReviewedInOneCommit(t *testing.T) {
	b := newBooks(t)
	b.park("AB123")
	b.parkAtMall()
	commits := 0
	b.Watch(func(ledger.Changes) { commits++ })
	for range 2 {
		must(t, b.ReviewPayments(t.Context()))
		want(t, "commits", commits, 1)
		want(t, "lots reviewed to their ends", b.cells(`SELECT id FROM lots JOIN reviewed ON lot = id AND n = feed_n ORDER BY id`), []string{"central", "mall"})
	}
}
