package clock

import (
	"time"

	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// leadLasts is how long a clock that is no longer heard keeps its place.
	leadLasts = time.Minute
	// longestTrip is the slowest answer that is believed. A time that is heard is out by at most half of it, which is well within Tolerance.
	longestTrip = 20 * time.Second
)

// Lead is the other clock that the gate last went by.
type Lead struct {
	Live   bool           `json:"live"`
	Rank   wire.ClockRank `json:"rank"`
	Source string         `json:"source,omitempty"`
	Age    time.Duration  `json:"age_ns"`
}

func (l Lead) after(elapsed time.Duration) Lead {
	l.Age += elapsed
	l.Live = l.Live && l.Age < leadLasts
	return l
}

// rank is that of the gate's time with nobody to go by.
func (s State) rank() wire.ClockRank {
	switch {
	case s.Carried:
		return wire.ClockCarried
	case s.Behind, s.Last.Doubt, !plausible(s.Wall), s.off().Abs() > Tolerance && !s.WasSynchronised:
		return wire.ClockLost
	case s.trusted():
		return wire.ClockSynchronised
	}
	return wire.ClockUnsynchronised
}

// Tell is what the gate says of the time.
func (s State) Tell(gate string) wire.Clock {
	if l := s.Lead; l.Live && l.Rank > s.rank() {
		return wire.Clock{Time: s.Wall, Rank: l.Rank, Source: l.Source, AgeMS: l.Age.Milliseconds()}
	}
	return wire.Clock{Time: s.Wall, Rank: s.rank(), Source: gate}
}

// Hear weighs another clock against the gate's, which has just been read. The other was read at some moment of a round trip that ends now.
func (s State) Hear(gate string, other wire.Clock, trip time.Duration) (State, *Jump) {
	// Its age counts from the ping, so an answer that was overtaken is older than the one that overtook it.
	heard := Lead{Live: true, Rank: other.Rank, Source: other.Source, Age: time.Duration(other.AgeMS)*time.Millisecond + trip}
	other.Time = other.Time.Add(trip / 2)
	by := other.Time.Sub(s.Wall)
	agrees := by.Abs() <= Tolerance
	s.Shared = s.Shared || agrees && other.Rank < wire.ClockOfCloud
	if !plausible(other.Time) || other.Source == gate || !s.yieldsTo(heard, by) {
		return s, nil
	}
	var jump *Jump
	if !agrees {
		// Where the gate had agreed with a clock as good, every gate's stays may have been timed by that one.
		doubt := s.Carried || s.Lead.Live && s.Lead.Rank >= other.Rank
		jump = s.jump(Jump{From: s.Wall, To: other.Time.UTC(), Since: s.Vouched, Doubt: doubt})
	}
	s.Shared = s.Shared || other.Rank < wire.ClockOfCloud
	if s.Lead = heard; other.Rank >= wire.ClockSynchronised {
		s.Behind = false
	}
	if other.Rank == wire.ClockOfCloud {
		s.Carried, s.Shared, s.Vouched, s.Synced, s.Floor = true, false, s.Wall, s.Wall, s.Wall
	}
	return s, jump
}

// yieldsTo reports whether the gate should go by a clock that is ahead of its own by so much.
func (s State) yieldsTo(heard Lead, by time.Duration) bool {
	best := s.rank()
	if heard.Age < 0 || heard.Age >= leadLasts || heard.Rank < best {
		return false
	}
	if lead := s.Lead; lead.Live && lead.Source == heard.Source {
		// Word of a source that has gone round the lot is older than what the gate has.
		return heard.Age <= lead.Age
	} else if lead.Live {
		best = max(best, lead.Rank)
	}
	// Of two that are as good the later wins, since a clock with no battery loses time and never gains it.
	return heard.Rank > best || heard.Rank == best && by >= -Tolerance
}
