package booth

import (
	"strings"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/sync/wire"
)

// alarmView is an alarm in two parts: one for staff to read from afar, and the gate's own words for an installer.
type alarmView struct {
	Severity, Advice, Cause string
	// Rebuilt is the one that staff end themselves.
	Rebuilt bool
}

// explained are the alarms whose whole text is their cause, since it has figures.
var explained = map[alarm.Code]bool{alarm.Disk: true, alarm.Certificate: true, alarm.Clock: true}

// viewAlarm words an alarm by its code. One that the catalogue lacks is shown as it was raised.
func (b *Booth) viewAlarm(a wire.Alarm, f frame) alarmView {
	subject, part, _ := strings.Cut(a.Subject, "/")
	switch code := alarm.Code(a.Code); {
	case code == alarm.Store:
		part = a.Subject
	case code == alarm.CodeReader:
		part = ""
	case code == alarm.Offline && !b.Uplink.Sync:
		part = "settings"
	case code == alarm.Offline && b.Uplink.Online():
		part = "relayed"
	case code == alarm.Offline && b.Policy().Release.Allowed:
		part = "release"
	}
	key := strings.TrimSuffix("alarm_"+a.Code+"_"+part, "_")
	advice, known := catalogue.Find(f.Language, words.Message(key), "Subject", subject)
	if !known {
		return alarmView{Severity: a.Severity, Advice: a.Text}
	}
	view := alarmView{Severity: a.Severity, Advice: advice, Rebuilt: alarm.Code(a.Code) == alarm.Rebuilt}
	if from, to := strings.Index(a.Text, " ("), strings.LastIndex(a.Text, ")."); explained[alarm.Code(a.Code)] {
		view.Cause = a.Text
	} else if 0 <= from && from < to {
		view.Cause = a.Text[from+len(" (") : to]
	}
	return view
}
