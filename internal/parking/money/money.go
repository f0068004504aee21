// Package money holds amounts as whole minor units, so that sums are exact.
package money

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/bojanz/currency"
)

// Amount counts a currency's minor units: fen, cents, yen.
type Amount int64

// Max is the largest amount that one payment may be. JSON readers hold it
// exactly, and thousands of them add up without overflow.
const Max Amount = 1_000_000_000_000_000

// Share returns part/whole of the amount, to the nearest unit, or 0 if whole is.
func (a Amount) Share(part, whole Amount) Amount {
	if whole == 0 {
		return 0
	}
	exact := new(big.Int).Mul(big.NewInt(int64(a)), big.NewInt(int64(part)))
	return Amount(exact.Add(exact, big.NewInt(int64(whole/2))).Div(exact, big.NewInt(int64(whole))).Int64())
}

// Currency is an ISO 4217 code.
type Currency string

// Format writes an amount for people: "5.00 CNY".
func (c Currency) Format(amount Amount) string {
	return strings.TrimSpace(c.Number(amount) + " " + string(c))
}

// Number writes an amount in major units, with the currency's decimals: "5.00".
func (c Currency) Number(amount Amount) string {
	if amount < 0 {
		return "-" + c.Number(-max(amount, -Max))
	}
	decimals, _ := currency.GetDigits(string(c))
	digits := fmt.Sprintf("%0*d", int(decimals)+1, amount)
	if decimals == 0 {
		return digits
	}
	point := len(digits) - int(decimals)
	return digits[:point] + "." + digits[point:]
}
