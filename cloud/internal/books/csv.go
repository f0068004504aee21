package books

import (
	"io"

	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
)

type cell struct {
	column string
	value  sheet.Value
}

// cells has the same columns for every row, so that one month's file fits under the last.
func (r Row) cells() []cell {
	amount := func(a money.Amount) sheet.Value { return sheet.Amount(a, r.Currency) }
	var validations int64
	for _, given := range r.Validations {
		validations += given
	}
	return []cell{
		{"lot", sheet.Text(r.Lot)},
		{"from", sheet.Date(r.From.midnight())},
		{"to", sheet.Date(r.To.midnight())},
		{"currency", sheet.Text(string(r.Currency))},
		{"charged", amount(r.Charged)},
		{"paid", amount(r.Paid)},
		{"discounted", amount(r.Discounted)},
		{"waived", amount(r.Waived)},
		{"owed", amount(r.Owed)},
		{"overpaid", amount(r.Overpaid)},
		{"takings_online", amount(r.Takings[fact.Online])},
		{"takings_cash", amount(r.Takings[fact.Cash])},
		{"takings_station_cash", amount(r.Takings[fact.StationCash])},
		{"takings_station_card", amount(r.Takings[fact.StationCard])},
		{"takings_other", amount(r.otherTakings())},
		{"refunded", amount(r.Refunded)},
		{"tax", amount(r.Tax)},
		{"debts_raised", amount(r.DebtsRaised)},
		{"debts_cleared", amount(r.DebtsCleared)},
		{"debts_outstanding", amount(r.Outstanding)},
		{"pass_value", amount(r.PassValue)},
		{"pass_stays", sheet.Int(r.PassStays)},
		{"bays_charged", amount(r.BaysCharged)},
		{"bays_sold", sheet.Int(r.BaysSold)},
		{"validations", sheet.Int(validations)},
		{"entries", sheet.Int(r.Entries)},
		{"exits", sheet.Int(r.Exits)},
		{"missed_exits", sheet.Int(r.MissedExits)},
		{"manual_openings", sheet.Int(r.ManualOpenings)},
		{"mean_inside", sheet.Decimal(r.MeanInside)},
		{"peak_inside", sheet.Decimal(r.PeakInside)},
	}
}

// otherTakings came by methods that only a later gate knows.
func (s Sums) otherTakings() (other money.Amount) {
	for method, amount := range s.Takings {
		switch method {
		case fact.Online, fact.Cash, fact.StationCash, fact.StationCard:
		default:
			other += amount
		}
	}
	return other
}

// WriteCSV leaves the totals out, since a spreadsheet's own sum would count them again.
func (r Report) WriteCSV(to io.Writer) error {
	var columns []string
	for _, c := range (Row{}).cells() {
		columns = append(columns, c.column)
	}
	file := sheet.NewWriter(to, columns...)
	values := make([]sheet.Value, len(columns))
	for _, row := range r.Rows {
		for i, c := range row.cells() {
			values[i] = c.value
		}
		file.Row(values...)
	}
	return file.Flush()
}
