package tariff

import (
	"iter"
	"sync"
	"time"

	"github.com/boomgate/boomgate/config"
)

const (
	day          = 24 * time.Hour
	secondsInDay = int64(day / time.Second)
	// noBand is the time that a tariff's own steps price.
	noBand = -1
)

// zones saves reading a zone again for every quote.
var zones sync.Map

func zoneOf(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return time.UTC, err
	}
	zones.Store(name, zone)
	return zone, nil
}

// calendar places instants in a tariff's days and bands.
type calendar struct {
	bands    []Band
	zone     *time.Location
	holidays map[int64]bool
}

func newCalendar(t *Tariff) calendar {
	c := calendar{bands: t.Bands, holidays: make(map[int64]bool, len(t.Holidays))}
	c.zone, _ = zoneOf(t.TimeZone) // It was checked with the tariff.
	for _, date := range t.Holidays {
		if midnight, err := time.Parse(time.DateOnly, string(date)); err == nil {
			c.holidays[midnight.Unix()/secondsInDay] = true
		}
	}
	return c
}

// visit is one stretch of a band's hours, on the day that it starts.
type visit struct {
	band, stretch int
	date          int64
}

// spot is where an instant falls.
type spot struct {
	// date counts local days since 1970.
	date  int64
	visit visit
	// lasts is how long none of this will change.
	lasts time.Duration
}

func (c calendar) at(instant time.Time) spot {
	local := instant.In(c.zone)
	_, offset := local.Zone()
	wall := local.Unix() + int64(offset)
	second := (wall%secondsInDay + secondsInDay) % secondsInDay
	s := spot{date: (wall - second) / secondsInDay, visit: visit{band: noBand}}

	minute, next := int(second/60), int(day/time.Minute)
	eve, today := c.kindOf(s.date-1), c.kindOf(s.date)
	for b, band := range c.bands {
		for h, hours := range band.Hours {
			if hours.Covers(eve, today, minute) {
				if s.visit = (visit{b, h, s.date}); minute < hours.From {
					s.visit.date--
				}
			}
			for _, edge := range [...]int{hours.From, hours.To} {
				if edge > minute {
					next = min(next, edge)
				}
			}
		}
	}
	s.lasts = time.Duration(int64(next)*60-second)*time.Second - time.Duration(local.Nanosecond())
	// When the clocks change, the wall time must be read afresh.
	if _, change := local.ZoneBounds(); change.After(instant) {
		s.lasts = min(s.lasts, change.Sub(instant))
	}
	return s
}

// Within yields, in order, the start and end of each part of a span of time that lies within some hours. It knows no holidays.
func Within(hours []config.Stretch, zone string, from, until time.Time) iter.Seq2[time.Time, time.Time] {
	c := newCalendar(&Tariff{TimeZone: zone, Bands: []Band{{Hours: hours}}})
	return func(yield func(from, until time.Time) bool) {
		for at := from; at.Before(until); {
			here := c.at(at)
			next := at.Add(min(here.lasts, until.Sub(at)))
			if here.visit.band != noBand && !yield(at, next) {
				return
			}
			at = next
		}
	}
}

// DayStart returns a date's first instant, which is not midnight where the clocks skip that.
func DayStart(year int, month time.Month, date int, zone *time.Location) time.Time {
	start := time.Date(year, month, date, 0, 0, 0, 0, zone)
	if start.Hour() > 12 {
		_, start = start.ZoneBounds()
	}
	return start
}

func (c calendar) kindOf(date int64) config.Day {
	if c.holidays[date] {
		return config.Holiday
	}
	return config.Day(((date+int64(time.Thursday))%7 + 7) % 7)
}
