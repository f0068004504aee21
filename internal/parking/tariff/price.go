package tariff

import (
	"fmt"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// Quote is an amount and the lines that add up to it.
type Quote struct {
	Amount   money.Amount   `json:"amount"`
	Currency money.Currency `json:"currency"`
	Lines    []Line         `json:"lines"`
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
	total := q.Currency.Format(q.Amount)
	for _, line := range q.Lines {
		fmt.Fprintf(&bill, "%*s  %s\n", len(total), q.Currency.Format(line.Amount), line.Text)
	}
	return bill.String() + total + "  due"
}

// longestStay bounds the arithmetic when a clock is wildly wrong.
const longestStay = 100 * 365 * 24 * time.Hour

// Price returns the fee for a stay. It counts elapsed time, so a change of the
// clocks costs nobody an hour.
func (t *Tariff) Price(enter, leave time.Time) Quote {
	quote := Quote{Currency: t.Currency}
	left := min(max(leave.Sub(enter), 0), longestStay)
	if left <= t.Free {
		quote.Add("free for up to "+Span(t.Free), 0)
		return quote
	}
	for _, step := range t.Steps {
		covered := left
		if step.For > 0 {
			covered = min(left, step.For)
		}
		started := 1 + (covered-1)/step.Every
		quote.Add(fmt.Sprintf("%d × %s at %s", int64(started), Span(step.Every), t.Currency.Number(step.Price)),
			money.Amount(started)*step.Price)
		if left -= covered; left == 0 {
			break
		}
	}
	return quote
}

// Span writes a duration as a lot file would: "1h30m" rather than "1h30m0s".
func Span(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
