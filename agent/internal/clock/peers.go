package clock

import (
	"time"

	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// leadLasts is how long a clock that is no longer heard keeps its place.
	leadLasts = time.Minute
	// confirmAfter is the least time between two messages that are to show, by agreeing within it, that neither was delayed.
	confirmAfter = 2 * time.Second
)

// Lead is the other clock that the gate last went by.
type Lead struct {
	Live   bool           `json:"live"`
	Rank   wire.ClockRank `json:"rank"`
	Source string         `json:"source,omitempty"`
	Age    time.Duration  `json:"age_ns"`
}

// claim is one message's word that a clock is behind the gate's.
type claim struct {
	source  string
	by, age time.Duration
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

// Hear weighs another clock against the gate's, which has just been read.
func (s State) Hear(gate string, other wire.Clock) (State, *Jump) {
	heard := Lead{Live: true, Rank: other.Rank, Source: other.Source, Age: time.Duration(other.AgeMS) * time.Millisecond}
	by := other.Time.Sub(s.Wall)
	agrees := by.Abs() <= Tolerance
	s.Shared = s.Shared || agrees && other.Rank < wire.ClockOfCloud
	if !plausible(other.Time) || other.Source == gate || !s.yieldsTo(heard, by) {
		return s, nil
	}
	if by < -Tolerance && (s.Carried || s.Lead.Live) {
		// A message that was held up looks just like a clock that went back.
		if (by - s.claim.by).Abs() >= confirmAfter {
			s.claim = claim{source: other.Source, by: by}
		}
		if s.claim.age < confirmAfter {
			return s, nil
		}
	}
	if !agrees || other.Source == s.claim.source && heard.Age == 0 {
		s.claim = claim{}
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
