package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// Offer is one of the lot's validations.
type Offer struct {
	// Validated is the fact that gives it to a stay.
	fact.Validated
	Quota int
	Per   config.QuotaPeriod
	zone  *time.Location
}

func (p *Policy) prepareOffers() error {
	for _, v := range p.Validations {
		amount, err := cmp.Or(v.Amount, "0").Minor(p.Currency)
		if err != nil {
			return err
		}
		p.Offers = append(p.Offers, Offer{
			Validated: fact.Validated{Offer: v.ID, Name: v.Name, Time: v.Time, Percent: tariff.ThousandthsOf(v.Percent), Amount: money.Amount(amount)},
			Quota:     v.Quota, Per: v.Per, zone: p.Zone,
		})
	}
	return nil
}

func (p *Policy) Offer(id string) (Offer, bool) {
	if i := slices.IndexFunc(p.Offers, func(o Offer) bool { return o.Offer == id }); i >= 0 {
		return p.Offers[i], true
	}
	return Offer{}, false
}

// Since is when the quota that holds at now began.
func (o Offer) Since(now time.Time) time.Time {
	year, month, day := now.In(o.zone).Date()
	if o.Per == config.QuotaMonthly {
		day = 1
	}
	return tariff.DayStart(year, month, day, o.zone)
}

// Spent reports whether a quota allows no more, given how many stays have had the offer since it began.
func (o Offer) Spent(used int) bool { return o.Quota > 0 && used >= o.Quota }

// TaxFor is the tax of the tariff that a stay entered under or, where it has none, the lot's. It may be nil.
func (p *Policy) TaxFor(s stay.Stay) *tariff.Tax {
	if s.Rules != nil {
		return s.Rules.Tax
	}
	return tariff.TaxOf(&p.Lot)
}

// Payment returns the paid flag for an amount that a stay pays at now.
func (p *Policy) Payment(s stay.Stay, reference string, method fact.Method, amount money.Amount, now time.Time) fact.Paid {
	paid := fact.Paid{Reference: reference, Method: method, Amount: amount, Currency: s.Currency, LeaveBy: now.Add(p.LeaveWithin).UTC()}
	if line := p.TaxFor(s).In(amount); line != nil {
		paid.Tax, paid.TaxName = line.Amount, line.Text
	}
	return paid
}
