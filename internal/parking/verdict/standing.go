package verdict

import (
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/pass"
)

const (
	day = 24 * time.Hour
	// remindWithin is how near its end a pass counts its days, and explainFor how long after it a driver is told why they pay.
	remindWithin, explainFor = 7 * day, 31 * day
)

// Standing is what a pass does for its car at one moment. It is empty for a car with none.
type Standing string

const (
	PassGood Standing = "good"
	// PassInUse is a pass whose spaces are taken by its other cars.
	PassInUse    Standing = "in_use"
	PassOffHours Standing = "off_hours"
	PassUpcoming Standing = "upcoming"
	PassEnded    Standing = "ended"
)

// StandingOf takes nil for no pass. DaysLeft is set only for a good pass that is about to end, and counts a part of a day.
func StandingOf(cover *pass.Cover, now time.Time) (standing Standing, daysLeft int) {
	if cover == nil {
		return "", 0
	}
	i := slices.IndexFunc(cover.Periods, func(p pass.Span) bool { return now.Before(p.Until) })
	if i < 0 {
		if n := len(cover.Periods); n > 0 && now.Sub(cover.Periods[n-1].Until) < explainFor {
			return PassEnded, 0
		}
		return "", 0
	}
	taken := 0
	for _, leaves := range cover.Ahead {
		if leaves.After(now) {
			taken++
		}
	}
	switch left := cover.Periods[i].Until.Sub(now); {
	case now.Before(cover.Periods[i].From):
		return PassUpcoming, 0
	case !cover.Holds(now):
		return PassOffHours, 0
	case taken >= cover.Spaces:
		return PassInUse, 0
	case left <= remindWithin:
		return PassGood, int((left + day - 1) / day)
	}
	return PassGood, 0
}
