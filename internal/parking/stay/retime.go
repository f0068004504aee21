package stay

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Retiming is what the setting of clocks has done to a stay.
type Retiming struct {
	// Count is that of its retimed facts.
	Count int `json:"count"`
	// Shorter is the time that is not charged for, and may be negative.
	Shorter time.Duration `json:"shorter_ns,omitzero"`
	// Doubt is how far the entry was moved for a jump that may itself have been the mistake.
	Doubt time.Duration `json:"doubt_ns,omitzero"`
	// Last is the move that put the entry where it is.
	Last EntryMove `json:"last,omitzero"`
}

// EntryMove says which gate moved an entry, when, and how far.
type EntryMove struct {
	Gate string        `json:"gate,omitempty"`
	At   time.Time     `json:"at"`
	By   time.Duration `json:"by_ns"`
}

type retimed struct {
	fact.Header
	fact.Retimed
}

// retime comes last in a fold, since it moves times that the other facts have settled.
func (s *Stay) retime(facts []fact.Fact) {
	var all []retimed
	for _, f := range slices.CompactFunc(facts, func(a, b fact.Fact) bool { return a.ID == b.ID }) {
		if r, is := f.Body.(fact.Retimed); is {
			all = append(all, retimed{f.Header, r})
		}
	}
	if s.Retimed.Count = len(all); len(all) == 0 {
		return
	}
	if s.Entry != nil {
		for _, r := range follow(&s.Entry.At, all, func(r retimed) fact.Move { return r.Entry }) {
			by := r.Entry.To.Sub(r.Entry.From)
			s.Retimed.Last = EntryMove{r.Gate, r.At, by}
			if s.Retimed.Shorter += by; r.Doubt {
				s.Retimed.Doubt += by
			}
		}
	}
	if s.Exit != nil {
		was := s.Exit.At
		follow(&s.Exit.At, all, func(r retimed) fact.Move { return r.Exit })
		s.Retimed.Shorter += was.Sub(s.Exit.At)
	}
	follow(&s.WaitingSince, all, func(r retimed) fact.Move { return r.Waiting })
	follow(&s.LeaveBy, all, func(r retimed) fact.Move { return r.Leave })
}

// follow takes a time through the moves that start where it stands, and returns those that it made.
// It uses each once at most, and of several the one that ends latest. The facts' own times, being in doubt, play no part.
func follow(at *time.Time, all []retimed, move func(retimed) fact.Move) (made []retimed) {
	left := slices.SortedStableFunc(slices.Values(all), func(a, b retimed) int { return move(b).To.Compare(move(a).To) })
	for !at.IsZero() {
		i := slices.IndexFunc(left, func(r retimed) bool { return move(r).From.Equal(*at) })
		if i < 0 {
			break
		}
		*at, made = move(left[i]).To.UTC(), append(made, left[i])
		left = slices.Delete(left, i, i+1)
	}
	return made
}

// fairFee is fee, by whichever clock makes it less where a jump left two to choose from. Bands and passes can differ between them.
func (s Stay) fairFee(until, now time.Time) (tariff.Quote, fact.Rights, bool) {
	quote, rights, priced := s.fee(until, now)
	if doubt := s.Retimed.Doubt; priced && doubt > 0 {
		entry := *s.Entry
		entry.At, s.Entry = entry.At.Add(-doubt), &entry
		if before, itsRights, _ := s.fee(until.Add(-doubt), now.Add(-doubt)); before.Amount < quote.Amount {
			quote, rights = before, itsRights
		}
	}
	if rights.Retimings = s.Retimed.Count; priced && s.Retimed.Shorter > 0 {
		quote.Add("a clock was wrong, and the time in doubt is not charged", 0)
	}
	return quote, rights, priced
}
