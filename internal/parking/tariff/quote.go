package tariff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// Quote is an amount and the lines that add up to it.
type Quote struct {
	Amount   money.Amount   `json:"amount"`
	Currency money.Currency `json:"currency"`
	Lines    []Line         `json:"lines"`
	// Tax is the part of the whole fee, before any payment, that is tax. It is nil where the lot names none.
	Tax *Line `json:"tax,omitempty"`
}

// Line explains one part of a quote. A deduction is negative.
type Line struct {
	Text   string       `json:"text"`
	Amount money.Amount `json:"amount"`
}

// Add appends a line and keeps the total in step.
func (q *Quote) Add(text string, amount money.Amount) {
	q.Lines = append(q.Lines, Line{Text: text, Amount: amount})
	q.Amount += amount
}

// String sets the quote out as a bill.
func (q Quote) String() string {
	var bill strings.Builder
	lines, width := append(slices.Clone(q.Lines), Line{Text: "due", Amount: q.Amount}), 0
	if q.Tax != nil {
		lines = append(lines, Line{Text: "of the fee is " + q.Tax.Text, Amount: q.Tax.Amount})
	}
	for _, line := range lines {
		width = max(width, len(q.Currency.Format(line.Amount)))
	}
	for _, line := range lines {
		fmt.Fprintf(&bill, "%*s  %s\n", width, q.Currency.Format(line.Amount), line.Text)
	}
	return strings.TrimSuffix(bill.String(), "\n")
}
