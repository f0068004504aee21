package tariff

import (
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Price returns the fee for a stay. It counts elapsed time, so a change of the
// clocks costs nobody an hour. A longer stay never costs less.
func (t *Tariff) Price(enter, leave time.Time) Quote {
	quote := Quote{Currency: t.Currency}
	for _, part := range t.Explain(enter, leave) {
		quote.Add(t.describe(part), part.Amount)
	}
	if leave.Sub(enter) > t.Free {
		quote.Tax = t.Tax.In(quote.Amount)
	}
	return quote
}

// In returns the part of an amount that is tax, or nil if t is.
func (t *Tax) In(amount money.Amount) *Line {
	if t == nil {
		return nil
	}
	share := big.NewRat(int64(t.Percent), int64(Whole+t.Percent))
	return &Line{Text: t.label(), Amount: round(share.Mul(share, big.NewRat(int64(amount), 1)), 1, "")}
}

// Off returns an amount less this percentage, rounded down to a multiple of to.
func (t Thousandths) Off(amount, to money.Amount) money.Amount {
	left := big.NewRat(int64(Whole-t), int64(Whole))
	return round(left.Mul(left, big.NewRat(int64(amount), 1)), to, config.RoundDown)
}

func (t *Tax) label() string { return fmt.Sprintf("%s at %v%%", t.Name, t.Percent) }

func round(exact *big.Rat, to money.Amount, direction config.Rounding) money.Amount {
	numerator, step := new(big.Int).Set(exact.Num()), new(big.Int).Mul(exact.Denom(), big.NewInt(int64(to)))
	switch direction {
	case config.RoundDown:
	case config.RoundUp:
		numerator.Add(numerator, step).Sub(numerator, big.NewInt(1))
	default:
		numerator.Add(numerator, new(big.Int).Rsh(step, 1))
	}
	rounded := numerator.Div(numerator, step).Mul(numerator, big.NewInt(int64(to)))
	if rounded.Cmp(big.NewInt(int64(mostParts))) > 0 {
		return money.Amount(mostParts)
	}
	return money.Amount(rounded.Int64())
}

func (t *Tariff) describe(p Part) string {
	price, band := t.Currency.Number(p.Price), ""
	if p.Band != "" {
		band = p.Band + ": "
	}
	switch p.Rule {
	case FreeStay:
		return "free for up to " + Span(p.Length)
	case FreeStart:
		return "the first " + Span(p.Length) + " free"
	case FreeHours:
		return "nothing is charged at this time"
	case Units:
		if p.Length != p.Per.Length {
			price += " per " + Span(p.Per.Length)
		}
		return fmt.Sprintf("%s%d × %s at %s", band, p.Count, Span(p.Length), price)
	case FlatFee:
		return fmt.Sprintf("%s%d × flat fee of %s", band, p.Count, price)
	case BandCap:
		return band + "capped at " + price
	case StayCap:
		return "capped at " + price + " for the stay"
	case PeriodCap:
		return "capped at " + price + " " + p.periods()
	case Multiple:
		return fmt.Sprintf("%s: %v times the fee", t.Name, t.Times)
	case AddedTax:
		return t.Tax.label()
	default:
		return "rounding"
	}
}

// periods names those in which a PeriodCap holds.
func (p Part) periods() string {
	period := Span(p.Per.Length) + " period"
	if p.Per.Day {
		period = "day"
	}
	switch {
	case !p.Onward:
		return fmt.Sprintf("in %s %d", period, p.Nth)
	case p.Nth > 1:
		return fmt.Sprintf("in each %s from number %d", period, p.Nth)
	}
	return "in each " + period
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
