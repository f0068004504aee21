package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how to read a date such as 01/02/2026. Without one, such a date is a fault.
type DateOrder string

const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Moment is an instant, or a whole day.
type Moment struct {
	// Time is the instant, or the day's first.
	time.Time
	WholeDay bool
	// bareMidnight is a time of 00:00 with no offset, which is how many programs write a date.
	bareMidnight bool
}

// End returns the first instant after a whole day, or after the second that a time names. A bare 00:00 counts as its day.
func (m Moment) End() time.Time {
	if !m.WholeDay && !m.bareMidnight {
		return m.Truncate(time.Second).Add(time.Second)
	}
	return startOfDay(time.Date(m.Year(), m.Month(), m.Day()+1, 0, 0, 0, 0, time.UTC), m.Location())
}

var (
	clockPattern = regexp.MustCompile(`^(.+?)(?:t|,? )(上午|下午)? ?(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(am|pm)? ?(z|utc|gmt)? ?(?:([+-])(\d\d?):?(\d\d)?)?$`)
	yearFirst    = regexp.MustCompile(`^(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?) ?[日.]?$|^(\d{4})(\d\d)(\d\d)$`)
	yearLast     = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)$`)
	dayAndName   = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]([a-z]{3,9})\.?,?[-/ ](\d{4}|\d\d)$`)
	nameAndDay   = regexp.MustCompile(`^([a-z]{3,9})\.?[-/ ](\d\d?)(?:st|nd|rd|th)?,?[-/ ](\d{4})$`)
	serialNumber = regexp.MustCompile(`^\d{5}([.,]\d+)?$`)
)

// AssumesDayFirst reports whether only its dots say that a date such as 01.02.2026 is not 2 January.
func AssumesDayFirst(text string, options Options) bool {
	if options.Dates != "" || !strings.Contains(fold(text), ".") {
		return false
	}
	read, err := ParseTime(text, options)
	options.Dates = MonthFirst
	other, otherErr := ParseTime(text, options)
	return err == nil && otherErr == nil && !read.Equal(other.Time)
}

// ParseTime reads a date, with or without a time of day.
func ParseTime(text string, options Options) (Moment, error) {
	zone := cmp.Or(options.Zone, time.UTC)
	date := strings.ToLower(fold(text))
	clock := clockPattern.FindStringSubmatch(date)
	if clock != nil {
		date = clock[1]
	}
	day, err := parseDate(date, options.Dates)
	if err != nil {
		return Moment{}, fmt.Errorf("%.50q %w", text, err)
	}
	if clock == nil {
		return Moment{Time: startOfDay(day, zone), WholeDay: true}, nil
	}
	at, err := onDay(day, clock, zone)
	if err != nil {
		return Moment{}, fmt.Errorf("%.50q %w", text, err)
	}
	return Moment{Time: at, bareMidnight: clock[8]+clock[9] == "" && at.Equal(startOfDay(day, zone))}, nil
}

type complaint string

func (c complaint) Error() string { return string(c) }

// parseDate returns a day's midnight in UTC.
func parseDate(text string, order DateOrder) (time.Time, error) {
	if p := yearFirst.FindStringSubmatch(text); p != nil {
		return calendarDay(p[1]+p[4], number(p[2]+p[5]), number(p[3]+p[6]))
	}
	if p := dayAndName.FindStringSubmatch(text); p != nil {
		return calendarDay(p[3], monthNamed(p[2]), number(p[1]))
	}
	if p := nameAndDay.FindStringSubmatch(text); p != nil {
		return calendarDay(p[3], monthNamed(p[1]), number(p[2]))
	}
	if serialNumber.MatchString(text) {
		return time.Time{}, complaint("is a spreadsheet's serial number, not a date: format the column as dates and save it again")
	}
	p := yearLast.FindStringSubmatch(text)
	if p == nil {
		return time.Time{}, complaint("is not a date: write it as 2026-01-31 or 2026-01-31 08:30")
	}
	first, second, year := number(p[1]), number(p[3]), p[4]
	switch {
	case order == "" && len(year) == 2:
		return time.Time{}, complaint("is ambiguous with so short a year: write it as YYYY-MM-DD, or add dates=dmy or dates=mdy")
	// No country puts the month first and writes dots.
	case order == DayFirst, order == "" && (p[2] == "." || first > 12 || first == second):
		return calendarDay(year, second, first)
	case order == MonthFirst, second > 12:
		return calendarDay(year, first, second)
	case first == 0 || second == 0:
		return calendarDay(year, 0, 0)
	}
	return time.Time{}, fmt.Errorf("is ambiguous: add dates=dmy if it is %d %s or dates=mdy if it is %d %s, or write it as YYYY-MM-DD",
		first, time.Month(second), second, time.Month(first))
}

func calendarDay(year string, month, day int) (time.Time, error) {
	if len(year) == 2 {
		year = "20" + year
	}
	date := time.Date(number(year), time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != day {
		return date, complaint("is not a date in the calendar")
	}
	return date, nil
}

func monthNamed(name string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), name) {
			return int(month)
		}
	}
	return 0
}

// number reads digits that a pattern has matched. None make 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// onDay returns the instant that a match of clockPattern names.
func onDay(day time.Time, clock []string, zone *time.Location) (time.Time, error) {
	hour, minute, second := number(clock[3]), number(clock[4]), number(clock[5])
	half, universal, sign, offsetHours, offsetMinutes := clock[2]+clock[7], clock[8], clock[9], number(clock[10]), number(clock[11])
	since := time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(number((clock[6] + "000000000")[:9]))
	if since > 24*time.Hour || max(minute, second, offsetMinutes) > 59 || offsetHours > 14 || half != "" && hour > 12 {
		return day, complaint("has no such time of day")
	}
	switch afternoon := half == "pm" || half == "下午"; {
	case afternoon && hour < 12:
		since += 12 * time.Hour
	case half != "" && !afternoon && hour == 12:
		since -= 12 * time.Hour
	}
	wall := day.Add(since)
	if universal != "" || sign != "" {
		offset := time.Duration(offsetHours*60+offsetMinutes) * time.Minute
		if sign == "-" {
			offset = -offset
		}
		return wall.Add(-offset).In(zone), nil
	}
	switch found := instants(wall, zone); len(found) {
	case 0:
		return day, fmt.Errorf("never came in %s, whose clocks went forward then: correct it, or add its offset from UTC", zone)
	case 1:
		return found[0], nil
	default:
		return day, fmt.Errorf("came twice in %s, whose clocks went back then: add %s for the first or %s for the second",
			zone, found[0].Format("-07:00"), found[1].Format("-07:00"))
	}
}

// instants returns, in order, those at which a zone's clocks read what wall reads in UTC.
func instants(wall time.Time, zone *time.Location) (found []time.Time) {
	for _, side := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(side).In(zone).Zone()
		at := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := at.Zone(); actual == offset && (len(found) == 0 || !found[0].Equal(at)) {
			found = append(found, at)
		}
	}
	return found
}

func startOfDay(day time.Time, zone *time.Location) time.Time {
	if found := instants(day, zone); len(found) > 0 {
		return found[0]
	}
	// The clocks skipped midnight, so the day began as they changed.
	_, change := day.Add(-24 * time.Hour).In(zone).ZoneBounds()
	return change
}
