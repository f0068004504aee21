package money_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/parking/money"
)

func TestFormat(t *testing.T) {
	for _, test := range []struct {
		currency money.Currency
		amount   money.Amount
		want     string
	}{
		{"CNY", 500, "5.00 CNY"}, {"CNY", 5, "0.05 CNY"}, {"CNY", 0, "0.00 CNY"}, {"EUR", -5, "-0.05 EUR"},
		{"JPY", 1200, "1200 JPY"}, {"KWD", 1250, "1.250 KWD"}, {"", 0, "0"}, {"USD", money.Max, "10000000000000.00 USD"},
	} {
		if got := test.currency.Format(test.amount); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
