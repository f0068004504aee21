package pass

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/bounds"
	"github.com/boomgate/boomgate/internal/parking/instant"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// Bay is the pass for one bay of a booking. A plate may have any number, besides a Pass.
type Bay struct {
	BayTerms
	// Plate is empty once it has been blanked.
	Plate plate.Plate
}

// BayTerms is the whole of a Bay, but for its car.
type BayTerms struct {
	Booking uuid.UUID `json:"booking"`
	Slot    uuid.UUID `json:"slot"`
	// Zone and Name are the zone's name and the bay's, as a driver is told them.
	Zone string `json:"zone"`
	Name string `json:"bay"`
	// Span is the slot's, and Early how long before it the car may come.
	Span
	Early time.Duration `json:"early_ns,omitzero"`
	// Revision rises with each change to this bay of this booking, and the highest is in force.
	Revision int64 `json:"revision"`
	// Withdrawn is when it was taken back. A car that is inside keeps the time until then.
	Withdrawn time.Time `json:"withdrawn,omitzero"`
}

// Check refuses terms that could not be priced or stored.
func (t BayTerms) Check() error {
	if t.Booking == uuid.Nil || t.Name == "" {
		return errors.New("it names no booking, or no bay")
	}
	if t.empty() || t.From.Before(Dawn) || t.Until.After(Forever) || t.Early < 0 || t.Early > bounds.MaxEarlyEntry {
		return errors.New("its times are out of range")
	}
	return nil
}

// Good is the time that it covers, which is empty if it was withdrawn before that began.
func (t BayTerms) Good() Span {
	good := Span{t.From.Add(-t.Early), t.Until}
	if !t.Withdrawn.IsZero() {
		good.Until = instant.Earlier(good.Until, t.Withdrawn)
	}
	return good
}

// Holds reports whether it lets its car in and out at an instant. One that is known to be withdrawn does not, whatever the clocks say.
func (t BayTerms) Holds(at time.Time) bool {
	return t.Withdrawn.IsZero() && !at.Before(t.From.Add(-t.Early)) && at.Before(t.Until)
}

// Touches reports whether it covers any of the time between two instants, both included.
func (t BayTerms) Touches(first, last time.Time) bool {
	return !t.Good().within(Span{first, last.Add(1)}).empty()
}

// Bays are passes for bays, in the order of their slots.
type Bays []Bay

// InForce keeps, of states that have come in any order, the latest for each bay of each booking.
func InForce(states []Bay) Bays {
	if len(states) == 0 {
		return nil
	}
	byBay := func(a, b Bay) int {
		return cmp.Or(bytes.Compare(a.Booking[:], b.Booking[:]), cmp.Compare(a.Name, b.Name))
	}
	states = slices.SortedFunc(slices.Values(states), func(a, b Bay) int {
		return cmp.Or(byBay(a, b), cmp.Compare(b.Revision, a.Revision), b.Withdrawn.Compare(a.Withdrawn), cmp.Compare(b.Plate, a.Plate))
	})
	states = slices.CompactFunc(states, func(a, b Bay) bool { return byBay(a, b) == 0 })
	slices.SortStableFunc(states, func(a, b Bay) int { return a.From.Compare(b.From) })
	return states
}

// Holds reports whether any is good at an instant.
func (bays Bays) Holds(at time.Time) bool {
	return slices.ContainsFunc(bays, func(b Bay) bool { return b.Holds(at) })
}

// Touching counts those that cover any of the time between two instants, both included.
func (bays Bays) Touching(first, last time.Time) (n int) {
	for _, b := range bays {
		if b.Touches(first, last) {
			n++
		}
	}
	return n
}

// Gaps returns, in order, the parts of some spans that none covers.
func (bays Bays) Gaps(spans []Span) []Span {
	for _, b := range bays {
		good := b.Good()
		if good.empty() {
			continue
		}
		var left []Span
		for _, span := range spans {
			left = append(left, Span{span.From, instant.Earlier(span.Until, good.From)}, Span{instant.Later(span.From, good.Until), span.Until})
		}
		spans = slices.DeleteFunc(left, Span.empty)
	}
	return spans
}
