// Package feewords words a stay's fee, line by line, for drivers and operators alike.
package feewords

import (
	"embed"
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
	"github.com/boomgate/boomgate/internal/words"
)

//go:embed words
var catalogues embed.FS

var catalogue = words.MustLoad(catalogues)

// Reader is the language of whoever reads.
type Reader config.Language

func (r Reader) say(m words.Message, values ...string) string {
	return catalogue.Say(config.Language(r), m, values...)
}

// Explain sets a bill out in lines that add up to what is due.
func (r Reader) Explain(s stay.Stay, b stay.Bill, due money.Amount) []tariff.Line {
	var shops []string
	for _, given := range s.Validations {
		shops = append(shops, given.Name)
	}
	lines, paid := r.charges(s, b), min(s.Paid, b.Fee)
	less := func(name string, amount money.Amount) {
		if amount != 0 {
			lines = append(lines, tariff.Line{Text: name, Amount: -amount})
		}
	}
	if s.Retimed.Shorter > 0 {
		lines = append(lines, tariff.Line{Text: r.say("line_retimed")})
	}
	if b.ByBooking() {
		less(r.say("line_booking"), b.Covered)
	} else {
		less(r.say("line_pass"), b.Covered)
	}
	less(r.say("line_validation", "Names", strings.Join(shops, ", ")), b.Discounted)
	less(r.say("line_paid"), paid)
	less(r.say("line_waived"), b.Fee-paid-b.Amount)
	less(r.say("line_held"), b.Amount-due)
	return lines
}

// Settle is Explain for the books: what was waived at the exit shows as a fee that was not charged.
func (r Reader) Settle(s stay.Stay, b stay.Bill) []tariff.Line {
	if s.Exit != nil {
		b.Fee += s.Exit.Waived
		s.Paid = min(s.Paid, s.Exit.Charged)
	}
	return r.Explain(s, b, b.Amount)
}

// charges gives the tariff's lines, or a single one for a fee that the tariff did not set.
func (r Reader) charges(s stay.Stay, b stay.Bill) (lines []tariff.Line) {
	whole := b.Fee + b.Covered + b.Discounted
	if s.Entry != nil && s.Flat == nil && s.Rules != nil {
		var sum money.Amount
		for _, part := range s.Rules.Explain(s.Entry.At, b.Until) {
			name := r.word(s.Rules, part)
			if part.Band != "" {
				name = r.say("in_band", "Band", part.Band, "Text", name)
			}
			lines, sum = append(lines, tariff.Line{Text: name, Amount: part.Amount}), sum+part.Amount
		}
		if sum == whole {
			return lines
		}
	}
	return []tariff.Line{{Text: r.say("line_fee"), Amount: whole}}
}

func (r Reader) word(t *tariff.Tariff, p tariff.Part) string {
	say := func(m words.Message, more ...string) string {
		return r.say(m, append(more, "Count", strconv.FormatInt(p.Count, 10), "Length", r.Span(p.Length), "Price", t.Currency.Number(p.Price))...)
	}
	switch p.Rule {
	case tariff.FreeStay:
		return say("rule_free_stay")
	case tariff.FreeStart:
		return say("rule_free_start")
	case tariff.FreeHours:
		return say("rule_free_hours")
	case tariff.Units:
		if p.Length != p.Per.Length {
			return say("rule_rate", "Total", r.Span(time.Duration(p.Count)*p.Length), "Per", r.Span(p.Per.Length))
		}
		return say("rule_units")
	case tariff.FlatFee:
		return say("rule_flat_fee")
	case tariff.BandCap, tariff.StayCap:
		return say("rule_cap")
	case tariff.PeriodCap:
		period := r.say("period_day")
		if !p.Per.Day {
			period = r.say("period_of", "Length", r.Span(p.Per.Length))
		}
		return say(capMessage(p), "Period", period, "Nth", strconv.Itoa(p.Nth))
	case tariff.Multiple:
		return say("rule_multiple", "Name", t.Name, "Times", t.Times.String())
	case tariff.AddedTax:
		return r.TaxRate(t.Tax)
	case tariff.Rounding:
	}
	return say("rule_rounding")
}

func capMessage(p tariff.Part) words.Message {
	switch {
	case !p.Onward:
		return "rule_cap_in"
	case p.Nth > 1:
		return "rule_cap_from"
	}
	return "rule_cap_each"
}

// TaxRate names a tax and its rate.
func (r Reader) TaxRate(tax *tariff.Tax) string {
	return r.say("tax_rate", "Name", tax.Name, "Percent", tax.Percent.String())
}

// Span words a length of time. Up to two days it is in hours, as price boards have it.
func (r Reader) Span(d time.Duration) string {
	const day = 24 * time.Hour
	var said []string
	take := func(m words.Message, unit time.Duration) {
		if d >= unit {
			said, d = append(said, r.say(m, "Number", strconv.FormatInt(int64(d/unit), 10))), d%unit
		}
	}
	if d > 2*day {
		take("days", day)
	}
	take("hours", time.Hour)
	take("minutes", time.Minute)
	take("seconds", time.Second)
	if len(said) == 0 {
		return r.say("minutes", "Number", "0")
	}
	return strings.Join(said, " ")
}
