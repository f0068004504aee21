package books

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Date is a day of a lot's own calendar, as time.DateOnly writes it.
type Date string

func DateOf(at time.Time, zone *time.Location) Date { return Date(at.In(zone).Format(time.DateOnly)) }

func (d Date) midnight() time.Time {
	t, _ := time.Parse(time.DateOnly, string(d)) // Query.Check has seen to it.
	return t
}

func (d Date) add(months, days int) Date {
	return DateOf(d.midnight().AddDate(0, months, days), time.UTC)
}

// Start is the date's first instant in a zone.
func (d Date) Start(zone *time.Location) time.Time {
	year, month, day := d.midnight().Date()
	return tariff.DayStart(year, month, day, zone)
}

// End is the next date's Start.
func (d Date) End(zone *time.Location) time.Time { return d.add(0, 1).Start(zone) }

// Grouping is how much time one row of a report holds.
type Grouping string

const (
	ByDay    Grouping = "day"
	ByMonth  Grouping = "month"
	ByPeriod Grouping = "period"
)

const (
	MaxDays = 732
	MaxRows = 50_000
)

// Query asks for the days From to To, both included.
type Query struct {
	From, To Date
	By       Grouping
}

// Check refuses a query that is malformed, or too large for that many lots.
func (q Query) Check(lots int) error {
	for _, date := range []Date{q.From, q.To} {
		if _, err := time.Parse(time.DateOnly, string(date)); err != nil {
			return fmt.Errorf(`%.70q is not a date: write the year, the month and the day, as in "2026-10-01"`, date)
		}
	}
	switch days := int(q.To.midnight().Sub(q.From.midnight()).Hours()/24) + 1; {
	case q.To < q.From:
		return fmt.Errorf("to: %s is before %s", q.To, q.From)
	case days > MaxDays:
		return fmt.Errorf("the period is over the limit of %d days", MaxDays)
	case q.By == ByDay && days*lots > MaxRows:
		return fmt.Errorf("the report would be over the limit of %d rows: ask for fewer days, one lot, or by=month", MaxRows)
	}
	return nil
}

// lastOfRow is the last date of the row that starts on a date.
func (q Query) lastOfRow(first Date) Date {
	switch q.By {
	case ByDay:
		return first
	case ByMonth:
		return min(first.add(0, 1-first.midnight().Day()).add(1, -1), q.To)
	default:
		return q.To
	}
}

// Report has each lot's rows in order of time, and their totals in each currency.
type Report struct {
	Rows   []Row `json:"rows" nullable:"false"`
	Totals []Row `json:"totals" nullable:"false"`
}

type Row struct {
	Lot      string         `json:"lot,omitempty" doc:"Absent from totals, and for money whose order is unknown"`
	From     Date           `json:"from"`
	To       Date           `json:"to"`
	Currency money.Currency `json:"currency"`
	Sums
	Outstanding money.Amount `json:"debts_outstanding" doc:"All debts that stood at the end of the last day, however old"`
	MeanInside  float64      `json:"mean_inside" doc:"Cars, on average"`
	PeakInside  float64      `json:"peak_inside,omitempty" doc:"Cars, on average over the busiest hour. Absent from totals"`
}

// Account is one lot's books in one currency.
type Account struct {
	Lot      string
	Zone     *time.Location
	Currency money.Currency
	// Outstanding is the debt from before the query.
	Outstanding money.Amount
	Days        map[Date]*Sums
}

// Add books an entry.
func (a *Account) Add(e Entry) {
	date := DateOf(e.At, a.Zone)
	if a.Days[date] == nil {
		a.Days[date] = &Sums{}
	}
	a.Days[date].Add(e.Sums, 1)
}

// Add gives the report an account's rows, as they stand at now.
func (r *Report) Add(q Query, a Account, now time.Time) {
	i := slices.IndexFunc(r.Totals, func(total Row) bool { return total.Currency == a.Currency })
	if i < 0 {
		i, r.Totals = len(r.Totals), append(r.Totals, Row{From: q.From, To: q.To, Currency: a.Currency})
	}
	total := &r.Totals[i]
	var whole Sums
	for first := q.From; first <= q.To; first = q.lastOfRow(first).add(0, 1) {
		row := a.row(first, q.lastOfRow(first), now)
		a.Outstanding += row.Owed
		row.Outstanding = a.Outstanding
		whole.Add(row.Sums, 1)
		if r.Rows = append(r.Rows, row); row.To == q.To {
			break
		}
	}
	total.Add(whole, 1)
	total.Outstanding += a.Outstanding
	total.MeanInside = hundredths(total.MeanInside + a.meanInside(whole, q.From, q.To, now))
	slices.SortFunc(r.Totals, func(a, b Row) int { return cmp.Compare(a.Currency, b.Currency) })
}

func (a *Account) row(first, last Date, now time.Time) Row {
	row := Row{Lot: a.Lot, From: first, To: last, Currency: a.Currency}
	row.Add(Sums{}, 1) // Its maps are never null.
	dates := []Date{first}
	if first != last {
		dates = slices.Collect(maps.Keys(a.Days))
	}
	for _, date := range dates {
		if day := a.Days[date]; day != nil && date >= first && date <= last {
			row.Add(*day, 1)
			row.PeakInside = max(row.PeakInside, a.peakInside(*day, date, now))
		}
	}
	row.MeanInside = a.meanInside(row.Sums, first, last, now)
	return row
}

// elapsed is the part of some days that has passed.
func (a *Account) elapsed(first, last Date, now time.Time) (from, until time.Time) {
	return first.Start(a.Zone), slices.MinFunc([]time.Time{last.End(a.Zone), now}, time.Time.Compare)
}

func (a *Account) meanInside(sums Sums, first, last Date, now time.Time) float64 {
	var seconds int64
	for _, inHour := range sums.CarSeconds {
		seconds += inHour
	}
	from, until := a.elapsed(first, last, now)
	if until.Unix() <= from.Unix() {
		return 0
	}
	return hundredths(float64(seconds) / float64(until.Unix()-from.Unix()))
}

// peakInside divides by each hour's true length, which a change of the clocks can double.
func (a *Account) peakInside(day Sums, date Date, now time.Time) (peak float64) {
	from, until := a.elapsed(date, date, now)
	for _, lengths := range Presence(from, until, a.Zone) {
		for hour, length := range lengths.CarSeconds {
			if length > 0 {
				peak = max(peak, float64(day.CarSeconds[hour])/float64(length))
			}
		}
	}
	return hundredths(peak)
}

func hundredths(x float64) float64 { return math.Round(x*100) / 100 }
