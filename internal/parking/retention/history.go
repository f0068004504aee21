package retention

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

const (
	// History is how long gates hold what is over, and so how old a backup they can refill a cloud from.
	History = 30 * 24 * time.Hour
	// Abandoned is how long they hold a stay that never closes. No lot's stale_after is as long.
	Abandoned = 400 * 24 * time.Hour
)

// Old gives the horizons past which stays are no longer sent to gates.
func (c Calendar) Old() Horizons { return Horizons{c.Horizon(History), c.Horizon(Abandoned)} }

// Lower starts the count again for every fact after n.
func (c Calendar) Lower(n uint64) Calendar {
	c.Marks = slices.Clone(c.Marks)
	for i := range c.Marks {
		c.Marks[i].N = min(c.Marks[i].N, n)
	}
	return c
}

// Closed reports whether a stay is whole and over, with nothing owed or awaiting review.
func Closed(s stay.Stay, facts []fact.Fact) bool {
	return NeedOf(s, facts) == "" && slices.ContainsFunc(facts, begins)
}

func begins(f fact.Fact) bool {
	exit, exited := f.Body.(fact.Exited)
	return f.Body.Kind() == fact.KindEntered || exited && exit.NoEntry
}

// Outlived reports whether gates can do without a stay, whose latest fact has that feed number.
func (h Horizons) Outlived(s stay.Stay, facts []fact.Fact, latest uint64) bool {
	need := NeedOf(s, facts)
	return need != Debt && need != Review && h.Passed(!Closed(s, facts), latest)
}

// Passing reports whether a fact of no stay only tells what happened. Any other may be in force however old it is.
func Passing(f fact.Fact) bool {
	switch f.Body.(type) {
	case fact.Opened, fact.Crossed, fact.Refused, fact.Help, fact.Identified, fact.Acknowledged,
		fact.Gap, fact.Wiped, fact.ShiftOpened, fact.ShiftClosed:
		return true
	}
	return false
}
