package tariff

import (
	"cmp"
	"math/big"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// Part is a line of a price as data, so that a page can word it in any language.
type Part struct {
	Rule   Rule
	Amount money.Amount
	// Band is empty for what holds at all hours.
	Band string
	// Count is how many units or flat fees are charged, and Length is one unit or the free time.
	Count  int64
	Length time.Duration
	// Price is that of a flat fee, of a cap, or of the time Per.Length.
	Price money.Amount
	Per   Period
	// Nth is the period in which a cap holds, from 1, and Onward says that it holds in all later ones too.
	Nth    int
	Onward bool
}

// Rule is the kind of a Part.
type Rule int

const (
	// FreeStay is a stay that fits in the free time, and FreeStart the free time taken off a longer one.
	FreeStay Rule = iota
	FreeStart
	// FreeHours is a stay at hours that have no price.
	FreeHours
	Units
	FlatFee
	BandCap
	StayCap
	PeriodCap
	// Multiple and AddedTax are the tariff's Times and Tax.
	Multiple
	AddedTax
	Rounding
)

// longestStay bounds the arithmetic when a clock is wildly wrong.
const longestStay = 100 * 365 * day

// Explain returns the parts of a stay's Price.
func (t *Tariff) Explain(enter, leave time.Time) (explained []Part) {
	length := min(max(leave.Sub(enter), 0), longestStay)
	switch {
	case length <= t.Free:
		return []Part{{Rule: FreeStay, Length: t.Free}}
	case t.FreeDeducted && t.Free > 0:
		explained, enter, length = []Part{{Rule: FreeStart, Length: t.Free}}, enter.Add(t.Free), length-t.Free
	}
	m := newMeter(t, enter)
	if m.run(length); len(m.items) == 0 {
		explained = append(explained, Part{Rule: FreeHours})
	}
	// Charges come first, and then what the caps took off.
	slices.SortStableFunc(m.items, func(a, b item) int { return cmp.Compare(min(b.count, 1), min(a.count, 1)) })
	var sum money.Amount
	for _, it := range m.items {
		part := t.partOf(it)
		part.Amount = round(big.NewRat(int64(it.amount), m.shares), 1, "")
		explained, sum = append(explained, part), sum+part.Amount
	}
	return append(explained, t.finish(sum, big.NewRat(int64(m.total), m.shares))...)
}

// finish multiplies, taxes and rounds the exact fee, and gives each a Part that brings the sum so far up to it.
func (t *Tariff) finish(sum money.Amount, fee *big.Rat) (parts []Part) {
	bringTo := func(rule Rule, amount money.Amount) {
		if amount != sum {
			parts, sum = append(parts, Part{Rule: rule, Amount: amount - sum}), amount
		}
	}
	if t.Times != 0 {
		bringTo(Multiple, round(fee.Mul(fee, big.NewRat(int64(t.Times), 1000)), 1, ""))
	}
	if tax := t.Tax; tax != nil && !tax.Included {
		bringTo(AddedTax, round(fee.Mul(fee, big.NewRat(int64(Whole+tax.Percent), int64(Whole))), 1, ""))
	}
	bringTo(Rounding, round(fee, max(t.RoundTo, 1), t.Rounding))
	return parts
}

func (t *Tariff) partOf(it item) Part {
	if it.what.step == capOf {
		limit, nth := t.Caps[it.what.cap], it.what.band
		part := Part{Rule: PeriodCap, Price: limit.Amounts[nth], Per: limit.Per, Nth: nth + 1, Onward: !limit.Once && nth == len(limit.Amounts)-1}
		if limit.Per == (Period{}) {
			part.Rule = StayCap
		}
		return part
	}
	band := Band{Steps: t.Steps, Fee: t.Fee}
	if it.what.band != noBand {
		band = t.Bands[it.what.band]
	}
	switch it.what.step {
	case feeOf:
		return Part{Rule: FlatFee, Band: band.Name, Count: it.count, Price: band.Fee}
	case bandCapOf:
		return Part{Rule: BandCap, Band: band.Name, Price: *band.Cap}
	}
	step := band.Steps[it.what.step]
	return Part{Rule: Units, Band: band.Name, Count: it.count, Length: cmp.Or(step.By, step.Every), Price: step.Price, Per: Period{Length: step.Every}}
}
