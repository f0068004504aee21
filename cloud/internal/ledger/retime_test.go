package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

func TestADebtFromAWrongClockIsLoweredInEitherOrder(t *testing.T) {
	b := newBooks(t)
	for _, ofEntry := range []bool{false, true} {
		for _, joinedFirst := range []bool{false, true} {
			b.pass(24 * time.Hour)
			entry, exit := b.halves("AB123")
			moved := b.fact(exit.Stay, "", fact.Retimed{Exit: fact.Move{From: exit.At, To: exit.At.Add(-time.Hour)}})
			if ofEntry {
				moved = b.fact(entry.Stay, "", fact.Retimed{Entry: fact.Move{From: entry.At, To: entry.At.Add(time.Hour)}})
			}
			if joinedFirst {
				b.deliver(entry, exit)
				want(t, "the debt by the wrong clock", b.stay(entry.Stay).Due(b.now), 1000)
			}
			b.deliver(moved, entry, exit)
			want(t, fmt.Sprint("the debt, of the entry ", ofEntry, ", joined first ", joinedFirst), b.stay(entry.Stay).Due(b.now), 500)
		}
	}
}

func TestAnExitTimedBeforeItsEntryIsJoinedOnceRetimed(t *testing.T) {
	b := newBooks(t)
	_, exit := b.halves("AB123")
	b.pass(time.Minute)
	entered := b.park("AB123")
	b.deliver(exit, b.fact(exit.Stay, "", fact.Retimed{Exit: fact.Move{From: exit.At, To: exit.At.Add(time.Hour)}}))
	want(t, "the stay", b.stay(entered).State(), stay.Left)
}
