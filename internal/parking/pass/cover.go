package pass

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/instant"
)

// Cover is what a pass does for one stay.
type Cover struct {
	Pass
	// Ahead has, for each other car of the pass that was inside when this one came, when it frees its space.
	Ahead []time.Time
}

// Gaps returns, in order, the parts of a stay that the pass does not cover.
func (c Cover) Gaps(stay Span) (gaps []Span) {
	crowded := c.crowded(stay)
	from := stay.From
	cover := func(part Span) {
		if part.empty() {
			return
		}
		if from.Before(part.From) {
			gaps = append(gaps, Span{from, part.From})
		}
		from = part.Until
	}
	for _, part := range c.good(stay) {
		if crowded.empty() {
			cover(part)
			continue
		}
		cover(part.within(Span{stay.From, crowded.From}))
		cover(part.within(Span{crowded.Until, stay.Until}))
	}
	if from.Before(stay.Until) {
		gaps = append(gaps, Span{from, stay.Until})
	}
	return gaps
}

// GoodSince reports whether, at any instant from one up to and including now, the pass held and had a space for this car.
func (c Cover) GoodSince(from, now time.Time) bool {
	c.Swap = 0
	free := Span{instant.Later(from, c.crowded(Span{From: from}).Until), instant.Later(from, now).Add(1)}
	return len(c.good(free)) > 0
}

// crowded is from the end of the swap until a space comes free.
func (c Cover) crowded(stay Span) Span {
	if len(c.Ahead) < c.Spaces {
		return Span{}
	}
	leaving := slices.SortedFunc(slices.Values(c.Ahead), time.Time.Compare)
	return Span{stay.From.Add(c.Swap), leaving[len(leaving)-c.Spaces]}
}
