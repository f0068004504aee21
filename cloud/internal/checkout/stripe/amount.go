package stripe

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bojanz/currency"
	api "github.com/stripe/stripe-go/v85"

	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/internal/parking/money"
)

const maxAmount = 99_999_999

// Stripe's decimals are not always ISO 4217's. It has two for every currency that is not here, ISK among them.
var (
	noDecimals    = strings.Fields("BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF")
	threeDecimals = strings.Fields("BHD JOD KWD OMR TND")
)

// scale returns two amounts that are the same money: in Stripe's units, and in ours.
func scale(code money.Currency) (theirs, ours int64) {
	theirs = 100
	switch {
	case slices.Contains(noDecimals, string(code)):
		theirs = 1
	case slices.Contains(threeDecimals, string(code)):
		theirs = 1000
	}
	digits, _ := currency.GetDigits(string(code))
	return theirs, int64(math.Pow10(int(digits)))
}

// toStripe never rounds, since the notice must be for the order's very amount.
func toStripe(amount money.Amount, code money.Currency) (int64, error) {
	refuse := func(why string) (int64, error) {
		return 0, fmt.Errorf("%w: %s %s", checkout.ErrAmount, code.Format(amount), why)
	}
	theirs, ours := scale(code)
	scaled := int64(amount) * theirs
	switch {
	case code == "UGX":
		return refuse("is in a currency that Stripe documents both with and without decimals, so it could be charged 100 times over")
	case scaled/ours > maxAmount:
		return refuse("is more than Stripe takes")
	case scaled%ours != 0, theirs == 1000 && scaled/ours%10 != 0:
		return refuse("is finer than Stripe takes; set the tariff to round")
	}
	return scaled / ours, nil
}

func fromStripe(amount int64, in api.Currency) (money.Amount, money.Currency) {
	code := money.Currency(strings.ToUpper(string(in)))
	theirs, ours := scale(code)
	return money.Amount(amount * ours / theirs), code
}
