// Package retention decides when a store lets go of plates. Gate and cloud share it.
//
// It never looks at a date. A fact's age is the time that its store has run since it arrived,
// so no wrong clock, at the writer or here, can make it go early.
package retention

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const (
	// Every is how often a store advances its Calendar and looks for what is due.
	Every = 15 * time.Minute
	// Step is how many facts one transaction looks at, and Rest the pause that leaves the writer to others.
	Step = 50
	Rest = 20 * time.Millisecond
	// precision bounds a Calendar's size: a fact may be taken for younger by one part in this many.
	precision = 50
)

// Calendar knows how old each part of a feed is, and how much of it has been dealt with.
type Calendar struct {
	Ran   time.Duration `json:"ran_ns"`
	Marks []Mark        `json:"marks"`
	// Swept is how far the feed has been searched for stays that are over, and SweptOpen for those that never ended.
	Swept     uint64 `json:"swept"`
	SweptOpen uint64 `json:"swept_open"`
}

// Mark says that the feed had N facts when the store had run for so long.
type Mark struct {
	Ran time.Duration `json:"ran_ns"`
	N   uint64        `json:"n"`
}

// Advance adds time that a monotonic clock has measured, and notes the feed's head.
func (c Calendar) Advance(elapsed time.Duration, head uint64) Calendar {
	c.Ran += elapsed
	marks := slices.Clone(c.Marks)
	if len(marks) == 0 || marks[len(marks)-1].N < head {
		marks = append(marks, Mark{c.Ran, head})
	}
	c.Marks = nil
	for i, mark := range marks {
		if i == 0 || i == len(marks)-1 || marks[i+1].Ran-c.Marks[len(c.Marks)-1].Ran > (c.Ran-mark.Ran)/precision {
			c.Marks = append(c.Marks, mark)
		}
	}
	return c
}

// Horizon is the feed number up to which facts are surely older than a period. A period of 0 has no end.
func (c Calendar) Horizon(period time.Duration) uint64 {
	for _, mark := range slices.Backward(c.Marks) {
		if period > 0 && c.Ran-mark.Ran >= period {
			return mark.N
		}
	}
	return 0
}

// Horizons are those for stays that are over and for those that never ended, which are given the time to go stale as well.
type Horizons struct{ Over, Open uint64 }

func (c Calendar) Horizons(period, staleAfter time.Duration) Horizons {
	if period == 0 {
		return Horizons{}
	}
	return Horizons{c.Horizon(period), c.Horizon(period + staleAfter)}
}

// Passed reports whether a stay, whose latest fact has that feed number, is older than the period.
func (h Horizons) Passed(inside bool, latest uint64) bool {
	return latest <= h.Open || latest <= h.Over && !inside
}

// Expired reports whether such a stay's plate goes.
func (h Horizons) Expired(need Need, latest uint64) bool {
	return need != Debt && need != Review && h.Passed(need == Inside, latest)
}

// Sweep is the facts after From, up to To, which are to be looked at. A stay that must wait
// needs no list: whatever frees it is a later fact, or the sweep for open stays.
type Sweep struct {
	From, To uint64
	Horizons
}

// Next returns the next sweep under a lot's periods, and the calendar once that is done. From is To if nothing is due.
func (c Calendar) Next(lot *config.Lot) (Sweep, Calendar) {
	sweep := Sweep{Horizons: c.Horizons(lot.Retention.Plates(), lot.StaleAfter)}
	switch {
	case c.Swept < sweep.Over:
		sweep.From, sweep.To = c.Swept, min(c.Swept+Step, sweep.Over)
		c.Swept = sweep.To
	case c.SweptOpen < sweep.Open:
		sweep.From, sweep.To = c.SweptOpen, min(c.SweptOpen+Step, sweep.Open)
		c.SweptOpen = sweep.To
	}
	return sweep, c
}

// Lapses reports whether a fact of no stay is blanked with age. Passes and the blocklist are the operator's own lists,
// and a booking's age runs from its slot's end: see EndedFor.
func Lapses(f fact.Fact) bool {
	kind := f.Body.Kind()
	return kind != fact.KindPass && kind != fact.KindBlocked && kind != fact.KindBooked
}

// Need is why a stay cannot do without its plate. It is empty for one that can.
type Need string

const (
	Inside Need = "inside"
	Debt   Need = "debt"
	Review Need = "review"
)

// NeedOf takes a stay with the facts that it was folded from.
func NeedOf(s stay.Stay, facts []fact.Fact) Need {
	switch s.State() {
	case stay.Inside:
		return Inside
	case stay.Unlisted:
		// A payment can arrive before its entry.
		if !slices.ContainsFunc(facts, isPassage) {
			return Inside
		}
	case stay.Left, stay.NoEntry:
		if s.Exit.Review > 0 {
			return Review
		}
		if s.Due(s.Exit.At) > 0 {
			return Debt
		}
	}
	return ""
}

func isPassage(f fact.Fact) bool {
	return f.Body.Kind() == fact.KindEntered || f.Body.Kind() == fact.KindExited
}
