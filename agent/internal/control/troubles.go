package control

import (
	"fmt"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

// report brings a lane's alarms into line with its troubles.
func (r *runner) report(t lane.Troubles) {
	for _, trouble := range []struct {
		stands   bool
		code     alarm.Code
		part     string
		severity alarm.Severity
		text     string
	}{
		{t.Help, alarm.Help, "", alarm.Critical, "A driver in lane %q has pressed the help button."},
		{t.LongWait, alarm.LongWait, "", alarm.Critical, "A car has been waiting for a long time in lane %q."},
		{t.ArmingStuck, alarm.Loop, "/arming", alarm.Warning, "The arming loop in lane %q never clears, and is being ignored. Move whatever stands on it, or reset its detector."},
		{t.SafetyStuck, alarm.Loop, "/safety", alarm.Warning, "The safety loop in lane %q never clears, and is being ignored. Move whatever stands on it, or reset its detector."},
		{t.SafetySilent, alarm.Loop, "/silent", alarm.Warning, "The safety loop in lane %q has missed several cars in a row, and is being ignored. Have its wiring checked."},
		{t.NotRising, alarm.Arm, "", alarm.Critical, "The arm in lane %q did not rise. Check the barrier's power, or lift it by hand."},
		{t.ArmFault, alarm.Arm, "/limits", alarm.Critical, "The arm in lane %q is stuck halfway, or its limit switches are faulty."},
		{t.Uncommanded, alarm.Uncommanded, "", alarm.Warning, "The arm in lane %q was opened, but not from here. This has been recorded."},
		{t.SparePulse, alarm.SparePulse, "", alarm.Warning, "A car backed out of lane %q, and the barrier may stay up for one more. Lower it by hand."},
		{t.Tailgate, alarm.Tailgate, "", alarm.Warning, "A car went through lane %q without being let. This has been recorded."},
	} {
		r.Alarms.Set(trouble.stands, alarm.Alarm{
			Code: trouble.code, Subject: r.wiring.ID + trouble.part, Severity: trouble.severity, Text: fmt.Sprintf(trouble.text, r.wiring.ID),
		})
	}
}
