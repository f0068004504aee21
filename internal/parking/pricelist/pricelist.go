// Package pricelist shows what a lot file charges for sample stays, and how two files differ.
package pricelist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

const day = 24 * time.Hour

var lengths = []time.Duration{
	5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 90 * time.Minute, 2 * time.Hour, 3 * time.Hour, 4 * time.Hour,
	6 * time.Hour, 8 * time.Hour, 12 * time.Hour, day, 36 * time.Hour, 2 * day, 3 * day, 7 * day, 30 * day,
}

// Sample is one stay under one tariff.
type Sample struct {
	Tariff string    `json:"tariff"`
	Enter  time.Time `json:"enter"`
	Length string    `json:"length"`
	Price  Price     `json:"price"`
	// Was is the other file's price, in a difference.
	Was *Price `json:"was,omitempty"`
}

type Price struct {
	Amount   money.Amount   `json:"amount"`
	Currency money.Currency `json:"currency"`
}

// Table holds every sample, or in a difference those that differ.
type Table struct {
	Samples []Sample `json:"samples"`
}

// Entries returns a weekday morning, a weekday night and a Saturday morning in the week after now.
func Entries(now time.Time, zone *time.Location) []time.Time {
	year, month, date := now.In(zone).Date()
	monday := date + 7 - (int(now.In(zone).Weekday())+6)%7
	at := func(days, hour int) time.Time { return time.Date(year, month, monday+days, hour, 0, 0, 0, zone) }
	return []time.Time{at(0, 9), at(0, 21), at(5, 9)}
}

// Of prices each tariff from each entry or, where the clock makes no difference, from the first.
func Of(lot *policy.Policy, entries []time.Time) Table { return compare(nil, lot, entries) }

// Difference compares tariffs by name. The cars of one that a file lacks get that file's first.
func Difference(was, is *policy.Policy, entries []time.Time) Table {
	table := compare(was, is, entries)
	table.Samples = slices.DeleteFunc(table.Samples, Sample.unchanged)
	return table
}

func compare(was, is *policy.Policy, entries []time.Time) Table {
	table := Table{Samples: []Sample{}}
	for _, p := range pairsOf(was, is) {
		table.Samples = append(table.Samples, p.samples(entries, lengths)...)
	}
	return table
}

// pair is one name's tariff in two files. Before is nil where there is only one file.
type pair struct {
	name        string
	before, now *tariff.Tariff
	zone        *time.Location
}

func pairsOf(was, is *policy.Policy) (pairs []pair) {
	for _, class := range slices.Concat(is.Classes, cmp.Or(was, is).Classes) {
		name := class.Tariff.Name
		if slices.ContainsFunc(pairs, func(p pair) bool { return p.name == name }) {
			continue
		}
		p := pair{name: name, now: tariffOf(is, name), zone: is.Zone}
		if was != nil {
			p.before = tariffOf(was, name)
		}
		pairs = append(pairs, p)
	}
	return pairs
}

func (p pair) byClock() bool { return p.now.ByClock() || p.before != nil && p.before.ByClock() }

func (p pair) samples(entries []time.Time, lengths []time.Duration) (samples []Sample) {
	if !p.byClock() {
		entries = entries[:min(1, len(entries))]
	}
	for _, enter := range entries {
		for _, length := range lengths {
			sample := Sample{Tariff: p.name, Enter: enter.In(p.zone), Length: tariff.Span(length), Price: priceOf(p.now, enter, length)}
			if p.before != nil {
				sample.Was = new(priceOf(p.before, enter, length))
			}
			samples = append(samples, sample)
		}
	}
	return samples
}

func tariffOf(lot *policy.Policy, name string) *tariff.Tariff {
	if class, found := lot.ClassNamed(name); found {
		return class.Tariff
	}
	return lot.Tariff
}

func priceOf(t *tariff.Tariff, enter time.Time, length time.Duration) Price {
	quote := t.Price(enter, enter.Add(length))
	return Price{quote.Amount, quote.Currency}
}

// String gives a table for each tariff, with a row for each length and a column for each entry.
func (t Table) String() string {
	if len(t.Samples) == 0 {
		return "No sample stay costs more or less."
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', tabwriter.AlignRight)
	for _, name := range distinct(t.Samples, func(s Sample) string { return s.Tariff }) {
		samples := slices.DeleteFunc(slices.Clone(t.Samples), func(s Sample) bool { return s.Tariff != name })
		entries := distinct(samples, Sample.heading)
		fmt.Fprintf(columns, "\n%s\t%s\t\n", name, strings.Join(entries, "\t"))
		spans := distinct(samples, func(s Sample) string { return s.Length })
		slices.SortFunc(spans, func(a, b string) int { return cmp.Compare(lengthOf(a), lengthOf(b)) })
		for _, span := range spans {
			cells := make([]string, len(entries))
			for _, s := range samples {
				if s.Length == span {
					cells[slices.Index(entries, s.heading())] = s.cell()
				}
			}
			fmt.Fprintf(columns, "%s\t%s\t\n", span, strings.Join(cells, "\t"))
		}
	}
	_ = columns.Flush() // It writes to memory.
	return strings.Trim(text.String(), "\n")
}

func lengthOf(span string) time.Duration {
	length, _ := time.ParseDuration(span) // tariff.Span wrote it.
	return length
}

func (s Sample) unchanged() bool { return *s.Was == s.Price }

func (s Sample) heading() string { return "from " + s.Enter.Format("Mon 2 Jan 15:04") }

func (s Sample) cell() string {
	price := s.Price.Currency.Format(s.Price.Amount)
	if s.Was == nil {
		return price
	}
	return s.Was.Currency.Format(s.Was.Amount) + " -> " + price
}

func distinct(samples []Sample, of func(Sample) string) (values []string) {
	for _, s := range samples {
		if !slices.Contains(values, of(s)) {
			values = append(values, of(s))
		}
	}
	return values
}
