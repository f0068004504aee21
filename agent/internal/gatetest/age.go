package gatetest

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/agent/internal/store"
)

// Age tells the store that the gate has run for so long since its last fact.
func (c *Core) Age(t *testing.T, ran time.Duration) {
	t.Helper()
	// No two steps of a real calendar are at the same instant.
	for _, elapsed := range []time.Duration{1, ran} {
		calendar := Must(c.Store.Calendar()).Advance(elapsed, c.Store.Tally().Head.N)
		Check(t, c.Journal.Write(store.Batch{Aging: &store.Aging{Calendar: calendar}}))
	}
}
