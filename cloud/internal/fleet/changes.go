package fleet

import (
	"slices"

	"github.com/boomgate/boomgate/cloud/internal/cluster"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/wake"
)

// Changed rings when the status, alarms, lanes or commands of a lot's gates may look different, and when a help call
// begins or ends in any lot. For no lot, it rings only for help calls, since something in a large fleet is always changing.
func (f *Fleet) Changed(lot string) *wake.Bells {
	bells, _ := f.bells.LoadOrStore(lot, &wake.Bells{})
	return bells.(*wake.Bells)
}

// announce is for a change in the ledger, which the other replicas do not hear of from the gate. No lot stands for all.
func (f *Fleet) announce(lot string) {
	f.ring(lot)
	f.cluster.Tell(cluster.LotChanged, lot)
}

func (f *Fleet) ring(lot string) {
	if lot != "" {
		f.Changed(lot).Ring()
		return
	}
	for _, bells := range f.bells.Range {
		bells.(*wake.Bells).Ring()
	}
}

func (s *session) changed() { s.Changed(s.gate.Lot).Ring() }

func helpCalls(alarms []alarm.Alarm) []alarm.Alarm {
	return slices.DeleteFunc(slices.Clone(alarms), func(a alarm.Alarm) bool { return a.Code != alarm.Help })
}
