package reconcile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/money"
)

const maxDays = 92

// Period runs from one instant until just before another.
type Period struct{ From, Until time.Time }

// Days returns the period of some whole days in a zone.
func Days(first, last books.Date, zone *time.Location) (Period, error) {
	if err := (books.Query{From: first, To: last}).Check(1); err != nil {
		return Period{}, err
	}
	if first < "2000" || last >= "2200" {
		return Period{}, errors.New("the period must be within the years 2000 to 2199")
	}
	if last.Start(time.UTC).Sub(first.Start(time.UTC)) >= maxDays*day {
		return Period{}, fmt.Errorf("the period is over the limit of %d days", maxDays)
	}
	return Period{first.Start(zone).In(zone), last.End(zone).In(zone)}, nil
}

// Result is what a comparison found.
type Result struct {
	From        time.Time    `json:"from"`
	Until       time.Time    `json:"until"`
	Matched     int          `json:"matched" doc:"The payments and refunds on which both sides agree"`
	Skipped     int          `json:"skipped" doc:"Rows of an uploaded statement that are fees, payouts or failures"`
	Totals      []Total      `json:"totals" nullable:"false"`
	Differences []Difference `json:"differences" nullable:"false"`
}

// Total is all that was compared in one currency.
type Total struct {
	Currency  money.Currency `json:"currency"`
	Ledger    Side           `json:"ledger"`
	Statement Side           `json:"statement"`
}

type Side struct {
	Payments money.Amount `json:"payments"`
	Refunds  money.Amount `json:"refunds"`
}

func (s *Side) add(m orders.Movement) {
	if m.Type == orders.In {
		s.Payments += m.Amount
	} else {
		s.Refunds += m.Amount
	}
}

func (r *Result) total(currency money.Currency) *Total {
	i, found := slices.BinarySearchFunc(r.Totals, currency, func(t Total, c money.Currency) int { return cmp.Compare(t.Currency, c) })
	if !found {
		r.Totals = slices.Insert(r.Totals, i, Total{Currency: currency})
	}
	return &r.Totals[i]
}

// WriteCSV writes a row for each difference, with times in the period's zone.
func (r Result) WriteCSV(to io.Writer) error {
	w := sheet.NewWriter(to, "kind", "type", "id", "payment", "order", "lot", "at",
		"ledger_amount", "ledger_currency", "statement_amount", "statement_currency", "statement_row", "text")
	for _, d := range r.Differences {
		m := cmp.Or(d.Ledger, d.Statement)
		var row sheet.Value
		if d.Statement != nil && d.Statement.Row > 0 {
			row = sheet.Int(d.Statement.Row)
		}
		w.Row(slices.Concat([]sheet.Value{
			sheet.Text(string(d.Kind)), sheet.Text(string(m.Type)), sheet.Text(m.ID), sheet.Text(m.Payment),
			sheet.Text(m.Order), sheet.Text(m.Lot), sheet.Time(m.At.In(r.From.Location())),
		}, moneyCells(d.Ledger), moneyCells(d.Statement), []sheet.Value{row, sheet.Text(d.Text)})...)
	}
	return w.Flush()
}

func moneyCells(m *orders.Movement) []sheet.Value {
	if m == nil {
		return make([]sheet.Value, 2)
	}
	return []sheet.Value{sheet.Amount(m.Amount, m.Currency), sheet.Text(string(m.Currency))}
}
