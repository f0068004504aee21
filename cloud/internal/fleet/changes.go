package fleet

import (
	"slices"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/wake"
)

// Changed rings when the status, alarms, lanes or commands of a lot's gates may look different, and when a help call
// begins or ends in any lot. For no lot, it rings only for help calls, since something in a large fleet is always changing.
func (f *Fleet) Changed(lot string) *wake.Bells {
	bells, _ := f.bells.LoadOrStore(lot, &wake.Bells{})
	return bells.(*wake.Bells)
}

func (f *Fleet) ringEverywhere() {
	for _, bells := range f.bells.Range {
		bells.(*wake.Bells).Ring()
	}
}

func (s *session) changed() { s.Changed(s.gate.Lot).Ring() }

func helpCalls(alarms []alarm.Alarm) []alarm.Alarm {
	return slices.DeleteFunc(slices.Clone(alarms), func(a alarm.Alarm) bool { return a.Code != alarm.Help })
}
