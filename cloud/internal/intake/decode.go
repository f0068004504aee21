// Package intake takes payment notices in: each is stored before its sender is told so.
package intake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/bom"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Decode reads a notice. Its error names each field at fault.
func Decode(record []byte, format config.NoticeFormat) (orders.Notice, error) {
	if len(record) > orders.MaxNoticeSize {
		return orders.Notice{}, fmt.Errorf("it is over the limit of %d KiB", orders.MaxNoticeSize>>10)
	}
	var top object
	text, err := bom.ToUTF8(record)
	if err == nil {
		err = json.Unmarshal(text, &top)
	}
	if err != nil {
		return orders.Notice{}, fmt.Errorf("it is not a JSON object: %w", err)
	}
	fields := format.Fields
	n := orders.Notice{
		ID: top.text(fields.ID), Order: top.text(fields.Order),
		Currency: money.Currency(strings.ToUpper(cmp.Or(top.text(fields.Currency), format.Currency))),
	}
	faults := []error{
		orders.CheckName(fields.ID, n.ID), orders.CheckName(fields.Order, n.Order), orders.CheckName(fields.Currency, string(n.Currency)),
	}
	if n.Amount, err = amount(top.text(fields.Amount), format.AmountUnit, n.Currency); err != nil {
		faults = append(faults, fmt.Errorf("%s: %w", fields.Amount, err))
	}
	if n.PaidAt, err = instant(top.text(fields.PaidAt)); err != nil {
		faults = append(faults, fmt.Errorf("%s: %w", fields.PaidAt, err))
	}
	return n, errors.Join(faults...)
}

type object map[string]json.RawMessage

// text returns the string or the number at a dotted path, or "" if there is neither.
func (o object) text(path string) string {
	if path == "" {
		return ""
	}
	value, found := o[path]
	if name, rest, nested := strings.Cut(path, "."); nested && !found {
		var inner object
		if json.Unmarshal(o[name], &inner) != nil {
			return ""
		}
		return inner.text(rest)
	}
	var text string
	var number json.Number
	if json.Unmarshal(value, &text) != nil && json.Unmarshal(value, &number) == nil {
		return number.String()
	}
	return text
}

var decimal = regexp.MustCompile(`^\d{1,18}(\.\d{1,18})?$`)

// amount is exact: a sum that is not a whole number of minor units is refused, never rounded.
func amount(text string, unit config.AmountUnit, code money.Currency) (money.Amount, error) {
	if text == "" {
		return 0, errors.New("it is missing")
	}
	if !decimal.MatchString(text) {
		return 0, fmt.Errorf("%.70q is not an amount", text)
	}
	if unit == config.MinorUnits && strings.Contains(text, ".") {
		return 0, fmt.Errorf("%s has a decimal point, but amounts here are whole minor units", text)
	}
	if unit == config.MajorUnits {
		digits, known := currency.GetDigits(string(code))
		if !known {
			return 0, fmt.Errorf("the decimals of currency %.70q are not known", code)
		}
		text += fmt.Sprintf("e%d", digits)
	}
	minor, _ := new(big.Rat).SetString(text)
	if !minor.IsInt() || minor.Cmp(big.NewRat(int64(money.Max), 1)) > 0 {
		return 0, fmt.Errorf("it is not a whole number of minor units up to %d", money.Max)
	}
	return money.Amount(minor.Num().Int64()), nil
}

func instant(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil || !at.IsZero() && (at.Year() < 1970 || at.Year() > 2200) {
		return time.Time{}, fmt.Errorf(`%.70q is not an RFC 3339 time, such as "2026-03-01T08:30:00Z"`, text)
	}
	return at, nil
}
