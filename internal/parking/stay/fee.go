package stay

import (
	"cmp"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// fee returns what the stay costs up to an instant, before any payment, and whether that can be known.
// Now is later than that instant while the fee is frozen.
func (s Stay) fee(until, now time.Time) (quote tariff.Quote, rights fact.Rights, priced bool) {
	quote.Currency = s.Currency
	switch {
	case s.Entry != nil && s.Flat != nil:
		quote.Add("flat fee, with no entry on record", *s.Flat)
	case s.Entry != nil && s.Tariff == "" && s.Provider == "":
		quote.Add("entered with no tariff", 0)
	case s.Entry != nil && s.Rules != nil:
		quote = s.Rules.Price(s.Entry.At, until)
	default:
		return quote, rights, false
	}
	if s.Cover != nil {
		rights.Pass, rights.Revision = s.Cover.ID, s.Cover.Revision
	}
	if rights.Bookings = s.bookings(until, now); s.Cover != nil || rights.Bookings > 0 {
		line := "covered by a pass"
		if rights.ByBooking() {
			line = "covered by a booking"
		}
		if rights.Covered = s.covered(quote.Amount, until, now); rights.Covered > 0 {
			quote.Add(line, -rights.Covered)
		}
	}
	before := quote.Amount
	s.discount(&quote, until)
	rights.Discounted, rights.Validations = before-quote.Amount, len(s.Validations)
	if s.Rules != nil {
		quote.Tax = s.Rules.Tax.In(quote.Amount)
	}
	return quote, rights, true
}

// uncovered prices each part that no pass or booking covers as a stay of its own, so the tariff runs from their end.
// Free time comes off the start of those parts, and is not wasted on covered ones. A pass never makes a stay dearer.
func (s Stay) uncovered(free time.Duration, until time.Time) money.Amount {
	whole := s.Rules.Price(s.Entry.At.Add(free), until).Amount
	if s.Cover == nil && len(s.Bays) == 0 {
		return whole
	}
	var parts money.Amount
	for _, gap := range s.Gaps(until) {
		used := min(free, gap.Until.Sub(gap.From))
		gap.From, free = gap.From.Add(used), free-used
		if parts < whole && gap.From.Before(gap.Until) {
			parts += s.Rules.Price(gap.From, gap.Until).Amount
		}
	}
	return min(parts, whole)
}

// discount takes time off first, then percentages, then amounts, whatever order they were given in.
func (s Stay) discount(quote *tariff.Quote, until time.Time) {
	free, roundTo := time.Duration(0), money.Amount(1)
	if s.Rules != nil {
		roundTo = max(s.Rules.RoundTo, 1)
	}
	for _, v := range slices.SortedFunc(slices.Values(s.Validations), func(a, b Validation) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.Percent, a.Percent), cmp.Compare(a.Offer, b.Offer))
	}) {
		left := quote.Amount - v.Amount
		switch {
		case v.Time > 0 && s.Rules != nil:
			free += v.Time
			left = s.uncovered(free, until)
		case v.Percent > 0:
			left = v.Percent.Off(quote.Amount, roundTo)
		}
		quote.Add("validation: "+v.Name, min(max(left, 0), quote.Amount)-quote.Amount)
	}
}
