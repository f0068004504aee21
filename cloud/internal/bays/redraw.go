package bays

import (
	"slices"

	"github.com/google/uuid"
)

// Redraw returns a zone's slots as they are after an edit of its layout. Taken names each one's bays that are sold or held.
// A slot takes the new layout unless that would disturb those, or make it clash with another. Then it keeps its own, and
// withdraws the bays that the zone no longer has.
func Redraw(slots []Slot, taken map[uuid.UUID][]string, layout Layout) []Slot {
	next, following := make([]Slot, len(slots)), make([]bool, len(slots))
	for i, s := range slots {
		if following[i] = s.undisturbedBy(layout, taken[s.ID]); following[i] {
			s.Layout, s.Withdrawn, s.Revision = layout, nil, s.Revision+1
		} else {
			s = s.within(layout)
		}
		next[i] = s
	}
	// The slots did not clash as they were, so going back ends every clash.
	for again := true; again; {
		again = false
		for i, s := range slots {
			if following[i] && next[i].CheckAmong(next) != nil {
				next[i], following[i], again = s.within(layout), false, true
			}
		}
	}
	return next
}

func (s Slot) undisturbedBy(layout Layout, taken []string) bool {
	return !slices.ContainsFunc(taken, func(name string) bool {
		// After a restore, a slot can have sold a bay that its layout lacks.
		was, drawn := s.Layout.Bay(name)
		is, _ := layout.Bay(name)
		return drawn && was != is
	})
}

// within withdraws the slot's bays that the zone's layout lacks, or has as another kind.
func (s Slot) within(layout Layout) Slot {
	s.Withdrawn = nil
	for bay := range s.Layout.Bays() {
		if is, _ := layout.Bay(bay.Name); is.Kind != bay.Kind {
			s.Withdrawn = append(s.Withdrawn, bay.Name)
		}
	}
	slices.Sort(s.Withdrawn)
	s.Revision++
	return s
}
