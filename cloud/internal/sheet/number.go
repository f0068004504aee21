package sheet

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/bojanz/currency"
	symbols "golang.org/x/text/currency"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// DecimalMark says how to read a number such as 1.234. Without one, such a number is a fault unless its currency settles it.
type DecimalMark string

const (
	DecimalPoint DecimalMark = "point"
	DecimalComma DecimalMark = "comma"
)

// ErrAmbiguousMark is wrapped by the error for a number that needs a DecimalMark.
const ErrAmbiguousMark = complaint("is ambiguous: add decimal=point or decimal=comma to say which mark comes before the decimals")

var (
	// figurePattern's parts are what stands before the digits, the digits, their exponent and what follows.
	figurePattern = regexp.MustCompile(`^([^\d.,]{0,12})([.,]?\d(?:[\d.,' ]{0,40}\d)?)([eE][+-]?\d\d?)?([^\d]{0,12})$`)
	eitherWay     = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	// Groups of two are India's.
	grouped = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}([.,' ]\d{2,3})*[.,' ]\d{3})$`)
	signs   = strings.NewReplacer("-", "", "+", "", "(", "", ")", "", " ", "")
)

// Whole reads a whole number from low to high, as Cell does.
func (r Row) Whole(column string, low, high int) (int, bool) {
	return Cell(r, column, func(text string) (int, error) {
		n, unit, err := parseNumber(text, 0, r.table.options.Decimal)
		if err != nil || unit != "" || n < int64(low) || n > int64(high) {
			return 0, fmt.Errorf("%.50q is not a whole number from %d to %d", text, low, high)
		}
		return int(n), nil
	})
}

// Amount reads an amount in major units, as Cell does. It may be negative, and may carry the currency's code or symbol.
func (r Row) Amount(column string, in money.Currency) (money.Amount, bool) {
	return Cell(r, column, func(text string) (money.Amount, error) { return ParseAmount(text, in, r.table.options.Decimal) })
}

// ParseAmount is Row.Amount for text that is in no file.
func ParseAmount(text string, in money.Currency, mark DecimalMark) (money.Amount, error) {
	decimals, known := currency.GetDigits(string(in))
	n, unit, err := parseNumber(text, int(decimals), mark)
	switch {
	case !known:
		return 0, fmt.Errorf("%.20q is not an ISO 4217 code", in)
	case err != nil:
		return 0, fmt.Errorf("%.50q %w", text, err)
	case !standsFor(unit, in):
		return 0, fmt.Errorf("%.50q is not an amount in %s", text, in)
	}
	return money.Amount(n), nil
}

func standsFor(unit string, in money.Currency) bool {
	code := string(in)
	if unit == "" || strings.EqualFold(unit, code) || code == "CNY" && (unit == "元" || unit == "RMB") || code == "JPY" && unit == "円" {
		return true
	}
	known, err := symbols.ParseISO(code)
	country, hasSymbol := strings.CutSuffix(unit, fold(fmt.Sprint(symbols.NarrowSymbol(known))))
	return err == nil && hasSymbol && strings.HasPrefix(code, country)
}

// parseNumber returns a number times ten to the power of decimals, and the unit that is written beside it.
func parseNumber(text string, decimals int, mark DecimalMark) (n int64, unit string, err error) {
	const malformed = complaint("is not a number: write it as 1234.50")
	parts := figurePattern.FindStringSubmatch(fold(text))
	if parts == nil {
		return 0, "", malformed
	}
	digits, around := parts[2], parts[1]+parts[4]
	point, err := decimalMark(digits, decimals, mark)
	if err != nil {
		return 0, "", err
	}
	whole, fraction, _ := strings.Cut(digits, point)
	value, ok := new(big.Rat).SetString(strings.Map(keepDigit, whole) + "." + fraction + "0" + parts[3])
	minuses := strings.Count(around, "-") + strings.Count(around, "(")
	if !ok || !grouped.MatchString(whole) || minuses > 1 || strings.Count(around, "(") != strings.Count(around, ")") {
		return 0, "", malformed
	}
	for range decimals {
		value.Mul(value, big.NewRat(10, 1))
	}
	switch {
	case !value.IsInt():
		return 0, "", fmt.Errorf("has more than %d decimals", decimals)
	case value.Cmp(big.NewRat(int64(money.Max), 1)) > 0:
		return 0, "", complaint("is too large")
	case minuses == 1:
		value.Neg(value)
	}
	return value.Num().Int64(), signs.Replace(around), nil
}

func decimalMark(digits string, decimals int, chosen DecimalMark) (string, error) {
	last := strings.LastIndexAny(digits, ".,")
	switch {
	case chosen == DecimalComma:
		return ",", nil
	case chosen == DecimalPoint, last < 0:
		return ".", nil
	case eitherWay.MatchString(digits):
		// Yen have thousands and no decimals, and dinars have three decimals.
		if decimals == 0 && digits[last] == ',' || decimals == 3 && digits[last] == '.' {
			return ".", nil
		}
		return "", ErrAmbiguousMark
	}
	found, other := ".", ","
	if digits[last] == ',' {
		found, other = other, found
	}
	if strings.Count(digits, found) > 1 {
		return other, nil
	}
	return found, nil
}

func keepDigit(r rune) rune {
	if r < '0' || r > '9' {
		return -1
	}
	return r
}
