package booth

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// side is where a time without a date is looked for.
type side int

const (
	past   side = -1
	future side = 1
)

// typedTime is an optional date and then 8:05, 08.05, 0805, 8点05分, 8 or 8:05 pm.
var typedTime = regexp.MustCompile(`^(?:(\d{4}-\d\d-\d\d)[ t])?(\d\d?)(?:[:.h点时 ]?(\d\d)分?|[h点时])? ?(am|pm)?$`)

// readTime takes RFC 3339, or the lot's wall clock as people type it. Now is in the lot's zone.
func readTime(typed string, now time.Time, towards side) (time.Time, error) {
	if exact, err := time.Parse(time.RFC3339, typed); err == nil {
		return exact, nil
	}
	refused := invalid("bad_time")
	parts := typedTime.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(typed)), " ")))
	if parts == nil {
		return time.Time{}, refused
	}
	date, half := parts[1], parts[4]
	hour, _ := strconv.Atoi(parts[2])
	minute, _ := strconv.Atoi(parts[3]) // With none, it is on the hour.
	if hour > 23 || minute > 59 || half != "" && (hour < 1 || hour > 12) {
		return time.Time{}, refused
	}
	if half != "" {
		hour %= 12
	}
	if half == "pm" {
		hour += 12
	}
	on := func(day time.Time, later side) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day()+int(later), hour, minute, 0, 0, now.Location())
	}
	if date != "" {
		day, err := time.Parse(time.DateOnly, date)
		if err != nil {
			return day, refused
		}
		return on(day, 0), nil
	}
	if today := on(now, 0); today.After(now) == (towards == future) {
		return today, nil
	}
	return on(now, towards), nil
}
