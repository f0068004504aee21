package clock

import (
	"fmt"
	"time"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/wire"
)

// Wrong is the alarm for a computer whose clock the gate does not go by, and whether it stands.
func (s State) Wrong() (bool, alarm.Alarm) {
	a := alarm.Alarm{Code: alarm.Clock, Subject: "wrong", Severity: alarm.Warning}
	by := "the last time that it knew, counted on"
	switch {
	case s.Carried:
		by = "the cloud's time"
	case s.Lead.Live && s.Lead.Rank > wire.ClockLost:
		by = fmt.Sprintf("the time of gate %.70q", s.Lead.Source)
	}
	fault := "has not been set"
	if plausible(s.System) {
		fault = "is " + about(s.off()) + " " + map[bool]string{true: "ahead", false: "behind"}[s.off() > 0]
	}
	a.Text = fmt.Sprintf("This computer's clock %s, so the gate goes by %s. Check the time service of each.", fault, by)
	return s.off().Abs() > Tolerance || !plausible(s.System), a
}

// Jumped is the alarm for a recent jump, and whether it stands.
func (s State) Jumped() (bool, alarm.Alarm) {
	way := map[bool]string{true: "forward", false: "back"}[s.Last.By() > 0]
	return !s.Last.To.IsZero(), alarm.Alarm{Code: alarm.Clock, Subject: "jump", Severity: alarm.Warning, Text: fmt.Sprintf(
		"The gate's time went %s by %s. Drivers are not charged for that. Check that the time is right now.", way, about(s.Last.By()))}
}

// about is coarse, so that an alarm is not reworded each time that it is looked at.
func about(d time.Duration) string {
	const day = 24 * time.Hour
	if d = d.Abs(); d >= 2*day {
		return fmt.Sprintf("%d days", d.Round(day)/day)
	}
	return fmt.Sprintf("about %d min", d.Round(time.Minute)/time.Minute)
}
