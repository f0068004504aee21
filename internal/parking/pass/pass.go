// Package pass says which parts of a stay a right to park covers.
package pass

import (
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/instant"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

const (
	MaxPlates  = 100
	MaxPeriods = 8
	MaxHours   = 32
	// UsualSwap is how long two cars may share one space, unless their pass says otherwise.
	UsualSwap = 15 * time.Minute
	MaxSwap   = 24 * time.Hour
)

// Pass is a right to park without the tariff.
type Pass struct {
	Terms
	Plates []plate.Plate `json:"plates"`
	Holder string        `json:"holder,omitempty"`
}

// Terms is the whole of a pass, but for what identifies people.
type Terms struct {
	ID uuid.UUID `json:"pass"`
	// Revision rises with each change, and the highest is in force.
	Revision int64 `json:"revision"`
	// Spaces is how many of its cars may be inside at once, beyond the time that they are given to Swap.
	Spaces int           `json:"spaces"`
	Swap   time.Duration `json:"swap_ns,omitzero"`
	// Periods are in order, and do not touch. Earlier ones are kept for the stays that began in them.
	Periods []Span `json:"periods"`
	// Hours, if there are any, are the only ones in TimeZone at which it holds.
	Hours    []config.Stretch `json:"hours,omitempty"`
	TimeZone string           `json:"time_zone,omitempty"`
}

// Span holds its From and not its Until.
type Span struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

// Dawn and Forever bound a period that has no start or no end. Every store can hold them.
var (
	Dawn    = time.Date(1971, 1, 1, 0, 0, 0, 0, time.UTC)
	Forever = time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC)
)

func (s Span) empty() bool { return !s.From.Before(s.Until) }

func (s Span) within(bounds Span) Span {
	return Span{instant.Later(s.From, bounds.From), instant.Earlier(s.Until, bounds.Until)}
}

// Check refuses terms that could not be priced.
func (t Terms) Check() error {
	sound := t.ID != uuid.Nil && t.Spaces >= 1 && t.Swap >= 0 && t.Swap <= MaxSwap && len(t.Periods) <= MaxPeriods && len(t.Hours) <= MaxHours
	for i, period := range t.Periods {
		sound = sound && !period.empty() && (i == 0 || t.Periods[i-1].Until.Before(period.From))
	}
	if !sound {
		return errors.New("its terms are out of range")
	}
	return nil
}

// Holds reports whether the pass is good at an instant, however many of its cars are inside.
func (t Terms) Holds(at time.Time) bool { return len(t.good(Span{at, at.Add(1)})) > 0 }

// good returns, in order, the parts of a span that lie within the pass's dates and hours.
func (t Terms) good(span Span) (parts []Span) {
	for _, period := range t.Periods {
		switch dated := period.within(span); {
		case dated.empty():
		case len(t.Hours) == 0:
			parts = append(parts, dated)
		default:
			for from, until := range tariff.Within(t.Hours, t.TimeZone, dated.From, dated.Until) {
				parts = append(parts, Span{from, until})
			}
		}
	}
	return parts
}

// Grant returns the periods with one more. It takes the place of those that it overlaps, except for
// what of them is past: a car that is inside keeps the time for which it was covered.
func (t Terms) Grant(period Span, now time.Time) []Span {
	periods := []Span{period}
	for _, old := range t.Periods {
		if !old.within(period).empty() {
			old.Until = instant.Earlier(old.Until, now)
		}
		periods = append(periods, old)
	}
	return tidy(periods)
}

// EndAt returns the periods with nothing from an instant on.
func (t Terms) EndAt(end time.Time) []Span {
	periods := slices.Clone(t.Periods)
	for i := range periods {
		periods[i].Until = instant.Earlier(periods[i].Until, end)
	}
	return tidy(periods)
}

// tidy joins the periods that touch, and keeps the latest MaxPeriods.
func tidy(periods []Span) (joined []Span) {
	slices.SortFunc(periods, func(a, b Span) int { return a.From.Compare(b.From) })
	for _, next := range periods {
		switch last := len(joined) - 1; {
		case next.empty():
		case last >= 0 && !next.From.After(joined[last].Until):
			joined[last].Until = instant.Later(joined[last].Until, next.Until.UTC())
		default:
			joined = append(joined, Span{next.From.UTC(), next.Until.UTC()})
		}
	}
	return joined[max(0, len(joined)-MaxPeriods):]
}
