package paypage

import (
	"strconv"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// explain sets a bill out in lines that add up to what is due.
func (v *visit) explain(s stay.Stay, b stay.Bill, due money.Amount) []line {
	var shops []string
	for _, given := range s.Validations {
		shops = append(shops, given.Name)
	}
	lines, paid := v.charges(s, b), min(s.Paid, b.Fee)
	less := func(name string, amount money.Amount) {
		if amount != 0 {
			lines = append(lines, line{name, signed(s.Currency, -amount)})
		}
	}
	less(v.say("line_pass"), b.Covered)
	less(v.say("line_validation", "Names", strings.Join(shops, ", ")), b.Discounted)
	less(v.say("line_paid"), paid)
	less(v.say("line_waived"), b.Fee-paid-b.Amount)
	less(v.say("line_held"), b.Amount-due)
	return lines
}

// charges gives the tariff's lines, or a single one for a fee that the tariff did not set.
func (v *visit) charges(s stay.Stay, b stay.Bill) (lines []line) {
	whole := b.Fee + b.Covered + b.Discounted
	if s.Entry != nil && s.Flat == nil && s.Rules != nil {
		var sum money.Amount
		for _, part := range s.Rules.Explain(s.Entry.At, b.Until) {
			name := v.word(s.Rules, part)
			if part.Band != "" {
				name = v.say("in_band", "Band", part.Band, "Text", name)
			}
			lines, sum = append(lines, line{name, signed(s.Currency, part.Amount)}), sum+part.Amount
		}
		if sum == whole {
			return lines
		}
	}
	return []line{{v.say("line_fee"), s.Currency.Number(whole)}}
}

func (v *visit) word(t *tariff.Tariff, p tariff.Part) string {
	say := func(m message, more ...string) string {
		return v.say(m, append(more, "Count", strconv.FormatInt(p.Count, 10), "Length", v.span(p.Length), "Price", t.Currency.Number(p.Price))...)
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
			return say("rule_rate", "Total", v.span(time.Duration(p.Count)*p.Length), "Per", v.span(p.Per.Length))
		}
		return say("rule_units")
	case tariff.FlatFee:
		return say("rule_flat_fee")
	case tariff.BandCap, tariff.StayCap:
		return say("rule_cap")
	case tariff.PeriodCap:
		period := v.say("period_day")
		if !p.Per.Day {
			period = v.say("period_of", "Length", v.span(p.Per.Length))
		}
		return say(capMessage(p), "Period", period, "Nth", strconv.Itoa(p.Nth))
	case tariff.Multiple:
		return say("rule_multiple", "Name", t.Name, "Times", t.Times.String())
	case tariff.AddedTax:
		return v.taxRate(t.Tax)
	case tariff.Rounding:
	}
	return say("rule_rounding")
}

func capMessage(p tariff.Part) message {
	switch {
	case !p.Onward:
		return "rule_cap_in"
	case p.Nth > 1:
		return "rule_cap_from"
	}
	return "rule_cap_each"
}

func (v *visit) taxRate(tax *tariff.Tax) string {
	return v.say("tax_rate", "Name", tax.Name, "Percent", tax.Percent.String())
}

// signed leaves out the currency, which the total gives.
func signed(c money.Currency, amount money.Amount) string {
	return strings.Replace(c.Number(amount), "-", "−", 1)
}
