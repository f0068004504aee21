package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bojanz/currency"

	"github.com/boomgate/boomgate/internal/bounds"
)

// Price is an amount as people write it, in major units: "5.00".
type Price string

var pricePattern = regexp.MustCompile(`^(\d{1,12})(?:\.(\d{1,12}))?$`)

// Minor returns the price in the minor units of the currency with that ISO 4217 code.
func (p Price) Minor(currencyCode string) (int64, error) {
	digits, known := currency.GetDigits(currencyCode)
	if !known {
		return 0, fmt.Errorf("%.70q is not an ISO 4217 code", currencyCode)
	}
	parts := pricePattern.FindStringSubmatch(strings.TrimSpace(string(p)))
	if parts == nil {
		return 0, fmt.Errorf(`%.70q is not a price: write digits and a decimal point only, such as "5.00"`, p)
	}
	whole, fraction, places := parts[1], strings.TrimRight(parts[2], "0"), int(digits)
	// Much of the world writes a thousand as "1.000", so three decimals are not trimmed to fit.
	if len(fraction) > places || len(parts[2]) == 3 && places < 3 {
		return 0, fmt.Errorf("%q has too many decimals: %s has %d, and thousands take no separator", p, currencyCode, places)
	}
	minor, err := strconv.ParseInt(whole+fraction+strings.Repeat("0", places-len(fraction)), 10, 64)
	if err != nil || minor > bounds.MaxPrice {
		return 0, fmt.Errorf("%q is over the limit of %d minor units", p, bounds.MaxPrice)
	}
	return minor, nil
}
