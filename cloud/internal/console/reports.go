package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

type reportsPage struct {
	books.Query
	Fault   string
	Periods []link
	// CSV and AllCSV are the downloads of this lot, and of all the visitor's.
	CSV, AllCSV string
	Totals      []books.Row
	Charts      []chart
}

func reportsView(v *visit) (page reportsPage, err error) {
	today := v.now.In(v.lot.zone())
	page.Query = books.Query{
		From: cmp.Or(books.Date(v.parameter("from")), dateOf(today.AddDate(0, 0, -29))),
		To:   cmp.Or(books.Date(v.parameter("to")), dateOf(today)),
		By:   cmp.Or(books.Grouping(v.parameter("by")), books.ByDay),
	}
	page.Periods = v.periods(today, page.Query)
	query := reportQuery(page.Query)
	page.AllCSV = apiRoot + "/reports/export?" + query.Encode()
	query.Set("lot", v.lot.ID)
	page.CSV = apiRoot + "/reports/export?" + query.Encode()
	var report books.Report
	if report, page.Fault, err = search[books.Report](v, "/reports", query); err != nil || page.Fault != "" {
		return page, err
	}
	// Money in another currency is a stray payment, which the totals show.
	rows := slices.DeleteFunc(report.Rows, func(r books.Row) bool { return r.Currency != v.lot.Currency })
	page.Totals = report.Totals
	if i := slices.IndexFunc(report.Totals, func(r books.Row) bool { return r.Currency == v.lot.Currency }); i >= 0 {
		page.Charts = []chart{v.takingsChart(page.Query, rows, report.Totals[i]), v.trafficChart(page.Query, rows), v.hoursChart(page.Query, report.Totals[i])}
	}
	return page, nil
}

func dateOf(t time.Time) books.Date { return books.DateOf(t, t.Location()) }

func reportQuery(q books.Query) url.Values {
	return url.Values{"from": {string(q.From)}, "to": {string(q.To)}, "by": {string(q.By)}}
}

// periods are the spans that people ask for most.
func (v *visit) periods(today time.Time, shown books.Query) (links []link) {
	first := time.Date(today.Year(), today.Month(), 1, 12, 0, 0, 0, time.UTC)
	add := func(title message, from, to time.Time, by books.Grouping) {
		q := books.Query{From: dateOf(from), To: dateOf(to), By: by}
		links = append(links, link{"?" + reportQuery(q).Encode(), v.say(title), q == shown})
	}
	add("period_30_days", today.AddDate(0, 0, -29), today, books.ByDay)
	add("period_this_month", first, today, books.ByDay)
	add("period_last_month", first.AddDate(0, -1, 0), first.AddDate(0, 0, -1), books.ByDay)
	add("period_12_months", first.AddDate(0, -11, 0), today, books.ByMonth)
	return links
}

// overTime makes a chart with a bar for each of a report's rows.
func (v *visit) overTime(c chart, q books.Query, rows []books.Row, values func(books.Row) []float64) chart {
	c.Heading = v.term("by_", string(q.By))
	for _, r := range rows {
		row := chartRow{Label: string(r.From), Short: string(r.From[len("2006-"):]), Values: values(r)}
		if q.By == books.ByMonth {
			row.Label = string(r.From[:len("2006-01")])
			row.Short = row.Label
		}
		c.Rows = append(c.Rows, row)
	}
	return c
}

func (v *visit) takingsChart(q books.Query, rows []books.Row, total books.Row) chart {
	c, methods := chart{ID: "takings", Title: v.say("chart_takings", "Currency", string(v.lot.Currency))}, slices.Sorted(maps.Keys(total.Takings))
	if len(methods) == 0 {
		methods = []fact.Method{fact.Online}
	}
	for _, method := range methods {
		c.Series = append(c.Series, v.term("method_", string(method)))
	}
	return v.overTime(c, q, rows, func(r books.Row) (values []float64) {
		for _, method := range methods {
			values = append(values, float64(r.Takings[method]))
		}
		return values
	}).draw(100, func(amount float64) string { return v.lot.Currency.Number(money.Amount(amount)) })
}

func (v *visit) trafficChart(q books.Query, rows []books.Row) chart {
	c := chart{ID: "traffic", Title: v.say("chart_traffic"), Series: []string{v.say("sum_entries")}}
	return v.overTime(c, q, rows, func(r books.Row) []float64 { return []float64{float64(r.Entries)} }).draw(1, plainNumber)
}

// hoursChart divides by how often each hour has come, so that today's later hours do not count as empty ones.
func (v *visit) hoursChart(q books.Query, total books.Row) chart {
	c, zone := chart{ID: "hours", Title: v.say("chart_hours"), Heading: v.say("by_hour"), Series: []string{v.say("cars_inside")}}, v.lot.zone()
	var elapsed books.Sums
	for from, until := q.From.Start(zone), slices.MinFunc([]time.Time{q.To.End(zone), v.now}, time.Time.Compare); from.Before(until); {
		to := slices.MinFunc([]time.Time{from.AddDate(0, 1, 0), until}, time.Time.Compare)
		for _, day := range books.Presence(from, to, zone) {
			elapsed.Add(day.Sums, 1)
		}
		from = to
	}
	for hour, seconds := range total.CarSeconds {
		label := fmt.Sprintf("%02d:00", hour)
		c.Rows = append(c.Rows, chartRow{Label: label, Short: label, Values: []float64{float64(seconds) / float64(max(elapsed.CarSeconds[hour], 1))}})
	}
	return c.draw(0.1, plainNumber)
}
