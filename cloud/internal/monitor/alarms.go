package monitor

import (
	"fmt"
	"time"

	"github.com/boomgate/boomgate/internal/parking/alarm"
)

// alarms returns those that the snapshot calls for.
func (s Snapshot) alarms(lateAfter time.Duration) (due []alarm.Alarm) {
	raise := func(code alarm.Code, subject string, severity alarm.Severity, text string) {
		due = append(due, alarm.Alarm{Code: code, Subject: subject, Severity: severity, Text: text})
	}
	if age, where := s.OldestNotice(); age > lateAfter {
		raise(alarm.NoticesLate, "", alarm.Critical, fmt.Sprintf("Payment notices have waited over %v, for %s. Paid cars may be held.", lateAfter, where))
	}
	if s.Lag.Trouble != nil {
		raise(alarm.Kafka, "", alarm.Critical, fmt.Sprintf("Payment notices cannot be read from Kafka (%.200s).", s.Lag.Trouble))
	}
	if a := s.Aside; a != nil && s.At.Sub(a.At) < alarm.SetAsideStands {
		raise(alarm.SetAside, "", alarm.Warning, fmt.Sprintf("A %s from %s could not be used and was set aside (%.200s).", a.Kind, a.Source, a.Reason))
	}
	for _, b := range s.Backlogs {
		name, severity, outcome := string(b.Destination), alarm.Warning, ""
		if b.Destination.IsProvider() {
			severity, outcome = alarm.Critical, " Those drivers have paid, and their payments are listed as exceptions."
		}
		if b.Owed > 0 && b.FailingFor > lateAfter {
			raise(alarm.Unreachable, name, severity, fmt.Sprintf("Calls to %s are failing, and are being tried again (%.200s).", name, b.LastError))
		}
		if b.Failed > 0 {
			raise(alarm.Undelivered, name, severity, fmt.Sprintf("Deliveries to %s were refused or given up.%s Retry or dismiss them.", name, outcome))
		}
	}
	return due
}
