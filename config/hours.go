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
	dayNames     = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat", "hol"}
)

const minutesInDay = 24 * 60

// Day is a time.Weekday, or Holiday.
type Day int

// Holiday is one of the lot's holidays, which in a tariff's hours is written "hol".
const Holiday Day = 7

const everyDay = 1<<(Holiday+1) - 1

// Stretch is [Hours], read.
type Stretch struct {
	// Days has a bit for each Day on which it starts.
	Days uint8 `json:"days"`
	// From and To are minutes after midnight.
	From int `json:"from"`
	To   int `json:"to"`
}

// Covers reports whether the stretch includes a minute of a day that follows eve.
func (s Stretch) Covers(eve, day Day, minute int) bool {
	if s.From < s.To {
		return s.startsOn(day) && minute >= s.From && minute < s.To
	}
	return s.startsOn(day) && minute >= s.From || s.startsOn(eve) && minute < s.To
}

func (s Stretch) startsOn(day Day) bool { return s.Days&(1<<day) != 0 }

// NamesHolidays reports whether holidays are among its days, and some other day is not.
func (s Stretch) NamesHolidays() bool { return s.startsOn(Holiday) && s.Days != everyDay }

// Covers reports whether the wall clock of t, in its own zone, is within the hours. It knows no holidays, and malformed hours cover nothing.
func (h Hours) Covers(t time.Time) bool {
	s, err := h.Stretch()
	day := Day(t.Weekday())
	return err == nil && s.Covers((day+6)%7, day, t.Hour()*60+t.Minute())
}

// Stretch reads the hours.
func (h Hours) Stretch() (w Stretch, err error) {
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
	if w.From, w.To = minutes(parts[2], parts[3]), minutes(parts[4], parts[5]); w.From >= minutesInDay || w.To > minutesInDay {
		return w, malformed
	}
	if w.From == w.To {
		return w, fmt.Errorf(`%.70q starts when it ends: a whole day is "00:00-24:00"`, h)
	}
	if parts[1] == "" {
		parts[1] = "sun-sat,hol"
	}
	for days := range strings.SplitSeq(strings.ReplaceAll(parts[1], " ", ""), ",") {
		firstName, lastName, isRange := strings.Cut(days, "-")
		if !isRange {
			lastName = firstName
		}
		first, last := slices.Index(dayNames, firstName), slices.Index(dayNames, lastName)
		if first < 0 || last < 0 || isRange && max(first, last) == int(Holiday) {
			return w, fmt.Errorf("%.70q names no days: use mon, tue, wed, thu, fri, sat and sun", days)
		}
		for day := first; day != last; day = (day + 1) % 7 {
			w.Days |= 1 << day
		}
		w.Days |= 1 << last
	}
	return w, nil
}
