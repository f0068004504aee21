// Package alarmlog writes alarms to a log, in the same form for gate and cloud.
package alarmlog

import (
	"log/slog"

	"github.com/boomgate/boomgate/internal/parking/alarm"
)

// To returns a function for [alarm.NewSet].
func To(log *slog.Logger) func(a alarm.Alarm, raised bool) {
	return func(a alarm.Alarm, raised bool) {
		if raised {
			log.Warn("alarm", "code", a.Code, "subject", a.Subject, "text", a.Text)
		} else {
			log.Info("alarm cleared", "code", a.Code, "subject", a.Subject)
		}
	}
}
