package tariff

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// longestStay bounds the arithmetic when a clock is wildly wrong.
const longestStay = 100 * 365 * day

// Price returns the fee for a stay. It counts elapsed time, so a change of the
// clocks costs nobody an hour. A longer stay never costs less.
func (t *Tariff) Price(enter, leave time.Time) Quote {
	quote := Quote{Currency: t.Currency}
	length := min(max(leave.Sub(enter), 0), longestStay)
	if length <= t.Free {
		quote.Add("free for up to "+Span(t.Free), 0)
		return quote
	}
	if t.FreeDeducted && t.Free > 0 {
		quote.Add("the first "+Span(t.Free)+" free", 0)
		enter, length = enter.Add(t.Free), length-t.Free
	}
	m := newMeter(t, enter)
	m.run(length)

	// Charges come first, and then what the caps took off.
	slices.SortStableFunc(m.items, func(a, b item) int { return cmp.Compare(min(b.count, 1), min(a.count, 1)) })
	for _, it := range m.items {
		quote.Add(t.describe(it), round(big.NewRat(int64(it.amount), m.shares), 1, ""))
	}
	if len(m.items) == 0 {
		quote.Add("nothing is charged at this time", 0)
	}
	t.finish(&quote, big.NewRat(int64(m.total), m.shares))
	return quote
}

// finish multiplies, taxes and rounds the exact fee, and gives each a line that brings the bill up to it.
func (t *Tariff) finish(quote *Quote, fee *big.Rat) {
	bringTo := func(text string, amount money.Amount) {
		if amount != quote.Amount {
			quote.Add(text, amount-quote.Amount)
		}
	}
	if t.Times != 0 {
		bringTo(fmt.Sprintf("%s: %v times the fee", t.Name, t.Times), round(fee.Mul(fee, big.NewRat(int64(t.Times), 1000)), 1, ""))
	}
	if tax := t.Tax; tax != nil && !tax.Included {
		bringTo(tax.label(), round(fee.Mul(fee, big.NewRat(int64(Whole+tax.Percent), int64(Whole))), 1, ""))
	}
	bringTo("rounding", round(fee, max(t.RoundTo, 1), t.Rounding))
	quote.Tax = t.Tax.In(quote.Amount)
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

func (t *Tariff) describe(it item) string {
	if it.what.step == capOf {
		limit := t.Caps[it.what.cap]
		return "capped at " + t.Currency.Number(limit.Amounts[it.what.band]) + " " + limit.when(it.what.band)
	}
	band, prefix := Band{Steps: t.Steps, Fee: t.Fee}, ""
	if it.what.band != noBand {
		band = t.Bands[it.what.band]
		prefix = band.Name + ": "
	}
	switch it.what.step {
	case feeOf:
		return fmt.Sprintf("%s%d × flat fee of %s", prefix, it.count, t.Currency.Number(band.Fee))
	case bandCapOf:
		return prefix + "capped at " + t.Currency.Number(*band.Cap)
	}
	step := band.Steps[it.what.step]
	text := fmt.Sprintf("%s%d × %s at %s", prefix, it.count, Span(cmp.Or(step.By, step.Every)), t.Currency.Number(step.Price))
	if step.By != 0 {
		text += " per " + Span(step.Every)
	}
	return text
}

// when names the periods for which a cap's nth amount holds.
func (c Cap) when(nth int) string {
	period := Span(c.Per.Length) + " period"
	switch {
	case c.Per.Day:
		period = "day"
	case c.Per.Length == 0:
		return "for the stay"
	}
	switch {
	case c.Once || nth < len(c.Amounts)-1:
		return fmt.Sprintf("in %s %d", period, nth+1)
	case nth > 0:
		return fmt.Sprintf("in each %s from number %d", period, nth+1)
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
