package monitor

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

// relearnWithin, beyond the time that a failure must last, is ample for the first calls of a run to fail.
const relearnWithin = 15 * time.Second

// relearnt are the troubles that only failing calls reveal, so that a cloud which has just started cannot yet know of them.
var relearnt = []alarm.Code{alarm.Offline, alarm.Kafka, alarm.NoticesLate, alarm.Unreachable, alarm.Checkout, alarm.Refund, alarm.Unreconciled, alarm.Redis}

// heritage is the alarms that the last run left standing. To clear them at the start would be to raise them twice.
type heritage struct {
	alarms []alarm.Alarm
	until  time.Time
}

func inherit(stored []alarm.Alarm, until time.Time) *heritage {
	return &heritage{slices.DeleteFunc(slices.Clone(stored), func(a alarm.Alarm) bool { return !slices.Contains(relearnt, a.Code) }), until}
}

// beside adds those that this run has had no time to judge. One that it has raised itself is its own to clear.
func (h *heritage) beside(standing []alarm.Alarm, now time.Time) []alarm.Alarm {
	h.alarms = slices.DeleteFunc(h.alarms, func(a alarm.Alarm) bool { return among(standing, a) || now.After(h.until) })
	return append(standing, h.alarms...)
}

// own picks the alarms that the cloud has about itself.
func own(all []ledger.Standing) (alarms []alarm.Alarm) {
	for _, a := range all {
		if a.Gate == "" && !a.IsVerdict() {
			alarms = append(alarms, a.Alarm)
		}
	}
	return alarms
}
