package stay

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// CoverFrom returns what a pass does for the stay. Others holds the stays of the pass's plates: for
// each at least the last that began before this one.
func (s Stay) CoverFrom(p pass.Pass, others []Stay) *pass.Cover {
	cover := &pass.Cover{Pass: p}
	counted := map[plate.Plate]bool{s.Plate: true}
	for _, other := range slices.SortedFunc(slices.Values(others), NewestFirst) {
		if other.State() == Unlisted || NewestFirst(s, other) >= 0 || counted[other.Plate] {
			continue
		}
		counted[other.Plate] = true
		if freed := other.freesSpace(s.StaleAfter); freed.After(s.Began()) {
			cover.Ahead = append(cover.Ahead, freed)
		}
	}
	return cover
}

// freesSpace returns when the car stops taking one of its pass's spaces. An exit that comes
// after the stay has gone stale changes nothing, or it would raise the other car's fee in arrears.
func (s Stay) freesSpace(staleAfter time.Duration) time.Time {
	// Nobody knows when a car whose exit was missed left, and doubt favours the driver.
	if s.Entry == nil || s.Exit != nil && s.Exit.Reason == fact.ReasonMissed {
		return time.Time{}
	}
	freed := pass.Forever
	if staleAfter > 0 {
		freed = s.Entry.At.Add(staleAfter)
	}
	if s.Exit != nil && s.Exit.At.Before(freed) {
		return s.Exit.At
	}
	return freed
}

// BaysAfter is the earliest that the stay may have begun, so a slot that had ended by then does nothing for it.
func (s Stay) BaysAfter() time.Time { return s.Entry.At.Add(-max(s.Retimed.Doubt, 0)) }

// Entitled reports whether a pass or a booking is good at an instant.
func (s Stay) Entitled(at time.Time) bool {
	return s.Cover != nil && s.Cover.Holds(at) || s.Bays.Holds(at)
}

// Gaps returns, in order, the parts of the stay up to an instant that neither its pass nor a booking covers.
func (s Stay) Gaps(until time.Time) []pass.Span {
	whole := pass.Span{From: s.Entry.At, Until: until}
	switch {
	case s.Cover != nil:
		return s.Bays.Gaps(s.Cover.Gaps(whole))
	case until.After(whole.From):
		return s.Bays.Gaps([]pass.Span{whole})
	}
	return nil
}

// bookings counts the booked bays that cover some of the stay. One that was begun at an exit lasts until now, however its fee is frozen.
func (s Stay) bookings(until, now time.Time) int {
	if s.Flat != nil {
		until = now
	}
	return s.Bays.Touching(s.Entry.At, until)
}

// Booked reports whether a booking covers some of the stay so far.
func (s Stay) Booked(now time.Time) bool {
	if s.Exit != nil {
		return s.Exit.Bookings > 0
	}
	return s.Entry != nil && s.bookings(now, now) > 0
}

// covered returns how much of the whole fee the stay's Cover and Bays take off.
func (s Stay) covered(whole money.Amount, until, now time.Time) money.Amount {
	switch {
	case s.Flat != nil:
		// A car with no entry owes nothing if its pass is good, so neither does one whose pass has become good.
		if s.Cover != nil && s.Cover.GoodSince(s.Entry.At, now) || s.bookings(until, now) > 0 {
			return whole
		}
	case s.Rules != nil:
		return whole - s.uncovered(0, until)
	}
	return 0
}
