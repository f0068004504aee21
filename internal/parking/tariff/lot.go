package tariff

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// Of returns a checked lot file's tariffs, in its order.
func Of(lot *config.Lot) ([]*Tariff, error) {
	r := reader{Lot: lot}
	var all []*Tariff
	for _, written := range lot.Tariffs {
		var t Tariff
		if i := slices.IndexFunc(all, func(earlier *Tariff) bool { return earlier.Name == written.Like }); i >= 0 && written.Like != "" {
			t = *all[i]
		} else {
			t = r.rules(written)
		}
		if t.Name = written.Name; written.Times != 0 {
			t.Times = ThousandthsOf(written.Times * float64(cmp.Or(t.Times, 1000)) / 1000)
		}
		all = append(all, &t)
	}
	return all, r.err
}

func ThousandthsOf(x float64) Thousandths { return Thousandths(math.Round(x * 1000)) }

// TaxOf returns nil for a lot that names no tax.
func TaxOf(lot *config.Lot) *Tax {
	if lot.Tax == nil {
		return nil
	}
	return &Tax{Name: lot.Tax.Name, Percent: ThousandthsOf(lot.Tax.Percent), Included: lot.Tax.Included}
}

type reader struct {
	*config.Lot
	err error
}

func (r *reader) amount(price config.Price) money.Amount {
	minor, err := cmp.Or(price, "0").Minor(r.Currency)
	r.err = errors.Join(r.err, err)
	return money.Amount(minor)
}

func (r *reader) rules(written config.Tariff) Tariff {
	t := Tariff{
		Currency: money.Currency(r.Currency), TimeZone: r.TimeZone, Free: written.Free, FreeDeducted: written.FreeDeducted, CutUnits: written.CutUnits,
		Fee: r.amount(written.Fee), Steps: r.steps(written.Steps), Restart: period(written.Restart), RoundTo: r.amount(written.RoundTo),
	}
	if len(t.Steps)+len(written.Bands) == 0 && t.Fee == 0 {
		// A tariff with no rules at all is refused as damaged, so a free one says so.
		t.Steps = []Step{{Every: 24 * time.Hour}}
	}
	if written.Rounding != config.RoundNearest {
		t.Rounding = written.Rounding
	}
	t.Tax, t.WaiveBelow = TaxOf(r.Lot), r.amount(r.WaiveTopUpBelow)
	for _, limit := range written.Caps {
		c := Cap{Per: period(limit.Per), Once: limit.Once}
		for _, price := range limit.Amounts {
			c.Amounts = append(c.Amounts, r.amount(price))
		}
		t.Caps = append(t.Caps, c)
	}
	for _, writtenBand := range written.Bands {
		band := r.band(writtenBand, t.Steps)
		// A holiday is an ordinary day to a tariff that does not name any.
		if slices.ContainsFunc(band.Hours, config.Stretch.NamesHolidays) {
			t.Holidays = slices.Compact(slices.Sorted(slices.Values(r.Holidays)))
		}
		t.Bands = append(t.Bands, band)
	}
	return t
}

func (r *reader) band(written config.Band, usual []Step) Band {
	band := Band{Name: written.Name, Steps: r.steps(written.Steps), Fee: r.amount(written.Fee)}
	if len(band.Steps) == 0 && written.Fee == "" {
		band.Steps = usual
	}
	if written.Cap != "" {
		band.Cap = new(r.amount(written.Cap))
	}
	for _, hours := range written.Hours {
		stretch, err := hours.Stretch()
		band.Hours, r.err = append(band.Hours, stretch), errors.Join(r.err, err)
	}
	return band
}

func (r *reader) steps(written []config.Step) (steps []Step) {
	for _, step := range written {
		steps = append(steps, Step{Every: step.Every, Price: r.amount(step.Price), By: step.By, For: step.For})
	}
	return steps
}

func period(p config.Period) Period {
	return Period{Length: p.Length(), Day: p == config.PerDay, Band: p == config.PerBand}
}
