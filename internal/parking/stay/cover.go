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

// covered returns how much of the whole fee the stay's Cover takes off.
func (s Stay) covered(whole money.Amount, until, now time.Time) money.Amount {
	switch {
	case s.Flat != nil:
		// A car with no entry owes nothing if its pass is good, so neither does one whose pass has become good.
		if s.Cover.GoodSince(s.Entry.At, now) {
			return whole
		}
	case s.Rules != nil:
		return whole - s.uncovered(0, until)
	}
	return 0
}
