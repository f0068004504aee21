package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Hours is a weekly stretch of the lot's local time, such as "mon-fri 08:00-18:00",
// "sat,sun 10:00-14:00" or, for every day, "22:00-06:00". One that runs past
// midnight belongs to the day on which it starts.
type Hours string

var (
	hoursPattern = regexp.MustCompile(`^([a-z,\- ]*?) *(\d\d?):([0-5]\d) *- *(\d\d?):([0-5]\d)$`)
	dayNames     = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

const minutesInDay = 24 * 60

type weekly struct {
	days [7]bool
	// from and to are minutes after midnight.
	from, to int
}

// Covers reports whether the wall clock of t, in its own zone, is within the hours. Malformed hours cover nothing.
func (h Hours) Covers(t time.Time) bool {
	w, err := h.parse()
	day, minute := int(t.Weekday()), t.Hour()*60+t.Minute()
	switch {
	case err != nil:
		return false
	case w.from < w.to:
		return w.days[day] && minute >= w.from && minute < w.to
	}
	return w.days[day] && minute >= w.from || w.days[(day+6)%7] && minute < w.to
}

func (h Hours) parse() (w weekly, err error) {
	malformed := fmt.Errorf(`%.70q is not a stretch of time, such as "mon-fri 08:00-18:00" or "22:00-06:00"`, h)
	parts := hoursPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(strings.ReplaceAll(string(h), "–", "-"))))
	if parts == nil {
		return w, malformed
	}
	minutes := func(hour, minute string) int {
		hours, _ := strconv.Atoi(hour) // The pattern admits only digits.
		rest, _ := strconv.Atoi(minute)
		return hours*60 + rest
	}
	if w.from, w.to = minutes(parts[2], parts[3]), minutes(parts[4], parts[5]); w.from >= minutesInDay || w.to > minutesInDay {
		return w, malformed
	}
	if w.from == w.to {
		return w, fmt.Errorf(`%.70q starts when it ends: a whole day is "00:00-24:00"`, h)
	}
	if parts[1] == "" {
		parts[1] = "sun-sat"
	}
	for days := range strings.SplitSeq(strings.ReplaceAll(parts[1], " ", ""), ",") {
		firstName, lastName, isRange := strings.Cut(days, "-")
		if !isRange {
			lastName = firstName
		}
		first, last := slices.Index(dayNames, firstName), slices.Index(dayNames, lastName)
		if first < 0 || last < 0 {
			return w, fmt.Errorf("%.70q names no days: use mon, tue, wed, thu, fri, sat and sun", days)
		}
		for day := first; day != last; day = (day + 1) % 7 {
			w.days[day] = true
		}
		w.days[last] = true
	}
	return w, nil
}
