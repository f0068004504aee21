package pricelist

import (
	"bytes"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/policy"
)

// shown is how many further entries or lengths are worth showing. It is as many columns as a terminal holds.
const shown = 3

// Search is the Difference at the usual Entries. For a changed tariff that shows none there, it looks at other times
// of the week, on holidays and at other lengths, since a change may touch only the stays near a band's or a step's edge.
func Search(was, is *policy.Policy, now time.Time) Table {
	table, usual := Table{Samples: []Sample{}}, Entries(now, is.Zone)
	for _, p := range pairsOf(was, is) {
		if bytes.Equal(p.before.Encode(), p.now.Encode()) {
			continue
		}
		found := p.differing(usual, lengths)
		if len(found) == 0 && p.byClock() {
			found = firstShown(otherEntries(was, is, now), func(enter time.Time) []Sample { return p.differing([]time.Time{enter}, lengths) })
		}
		if len(found) == 0 {
			found = firstShown(otherLengths(), func(length time.Duration) []Sample { return p.differing(usual, []time.Duration{length}) })
		}
		table.Samples = append(table.Samples, found...)
	}
	return table
}

func (p pair) differing(entries []time.Time, lengths []time.Duration) []Sample {
	return slices.DeleteFunc(p.samples(entries, lengths), Sample.unchanged)
}

func firstShown[T any](candidates []T, try func(T) []Sample) (found []Sample) {
	for i, hits := 0, 0; i < len(candidates) && hits < shown; i++ {
		if samples := try(candidates[i]); len(samples) > 0 {
			found, hits = append(found, samples...), hits+1
		}
	}
	return found
}

func otherEntries(was, is *policy.Policy, now time.Time) (entries []time.Time) {
	var days []time.Time
	for weekday := range 7 {
		days = append(days, Entries(now, is.Zone)[0].AddDate(0, 0, weekday))
	}
	for _, holiday := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(was.Holidays, is.Holidays)))) {
		if date, err := time.ParseInLocation(time.DateOnly, string(holiday), is.Zone); err == nil && date.Add(day).After(now) {
			days = append(days, date)
		}
	}
	for _, date := range days {
		for hour := range 24 {
			// Off the hour and the half hour, on which bands and units end.
			entries = append(entries, time.Date(date.Year(), date.Month(), date.Day(), hour, 40, 0, 0, is.Zone))
		}
	}
	return entries
}

// otherLengths are closest together where steps and free times usually end.
func otherLengths() (all []time.Duration) {
	var length time.Duration
	for _, stretch := range []struct{ every, until time.Duration }{{time.Minute, 3 * time.Hour}, {15 * time.Minute, 2 * day}, {12 * time.Hour, 31 * day}} {
		for length < stretch.until {
			length += stretch.every
			all = append(all, length)
		}
	}
	return all
}
