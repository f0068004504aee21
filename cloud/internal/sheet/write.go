package sheet

import (
	"encoding/csv"
	"io"
	"strconv"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// ContentType is that of what a Writer writes.
const ContentType = "text/csv; charset=utf-8"

// Value is what a Writer puts in one cell. The zero Value is blank.
type Value struct{ text string }

// Text is text that a spreadsheet will not run or turn into a number. Where that takes an apostrophe, Read removes it.
func Text(text string) Value { return Value{guard(text)} }

func Int[N ~int | ~int64](n N) Value { return Value{strconv.FormatInt(int64(n), 10)} }

// Decimal has two places.
func Decimal(x float64) Value { return Value{strconv.FormatFloat(x, 'f', 2, 64)} }

// Amount is in major units, with a decimal point and no symbol.
func Amount(amount money.Amount, in money.Currency) Value { return Value{in.Number(amount)} }

// Date is a time's day in its own zone.
func Date(t time.Time) Value { return Value{t.Format(time.DateOnly)} }

// Time is a time to the second, in its own zone. It has an offset only where a clock change makes it need one.
// The zero time is blank.
func Time(t time.Time) Value {
	_, offset := t.Zone()
	switch {
	case t.IsZero():
		return Value{}
	case len(instants(t.UTC().Add(time.Duration(offset)*time.Second), t.Location())) > 1:
		return Value{t.Format(time.DateTime + "-07:00")}
	}
	return Value{t.Format(time.DateTime)}
}

// Writer writes CSV with the byte order mark without which Excel would not take it for UTF-8.
type Writer struct {
	csv *csv.Writer
	err error
}

// NewWriter writes the header.
func NewWriter(to io.Writer, columns ...string) *Writer {
	w := &Writer{csv: csv.NewWriter(to)}
	w.csv.UseCRLF = true
	_, w.err = io.WriteString(to, "\ufeff")
	names := make([]Value, len(columns))
	for i, column := range columns {
		names[i] = Text(column)
	}
	w.Row(names...)
	return w
}

// Row writes a row. Flush reports any failure.
func (w *Writer) Row(values ...Value) {
	cells := make([]string, len(values))
	for i, value := range values {
		cells[i] = value.text
	}
	if w.err == nil {
		w.err = w.csv.Write(cells)
	}
}

func (w *Writer) Flush() error {
	if w.csv.Flush(); w.err != nil {
		return w.err
	}
	return w.csv.Error()
}
