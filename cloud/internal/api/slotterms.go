package api

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/sheet"
	"github.com/boomgate/boomgate/internal/parking/money"
)

// SlotTerms has pointers, to tell a field that is left out from one that is cleared. A new slot needs its times and prices.
type SlotTerms struct {
	Name   *string              `json:"name,omitempty" doc:"What drivers are told, such as the name of a match"`
	Start  *string              `json:"start,omitempty" maxLength:"100" example:"2027-03-06 18:30" doc:"In the lot's time zone, unless it has an offset. A date alone is the start of that day"`
	End    *string              `json:"end,omitempty" maxLength:"100" example:"2027-03-06 23:00" doc:"Likewise. A date alone is the end of that day"`
	Prices bays.Prices          `json:"prices,omitempty" doc:"All of them, by kind, in minor units, with any tax. A kind with no price is not sold, and 0 is free"`
	Typed  map[bays.Kind]string `json:"prices_text,omitempty" maxProperties:"20" doc:"In place of prices: major units as a person writes them, such as 30, 12.50 or ¥12,50"`
}

// over returns terms with the fields that are given in place of theirs.
func (in SlotTerms) over(terms bays.Terms, zone *time.Location, currency money.Currency) (bays.Terms, error) {
	f := fields{zone: zone}
	if in.Name != nil {
		terms.Name = *in.Name
	}
	if in.Start != nil {
		terms.Start = f.instant("start", in.Start, parseSlotStart)
	}
	if in.End != nil {
		terms.End = f.instant("end", in.End, parseSlotEnd)
	}
	switch {
	case in.Prices != nil && in.Typed != nil:
		f.check("prices", errors.New("give prices or prices_text, not both"))
	case in.Prices != nil:
		terms.Prices = in.Prices
	case in.Typed != nil:
		terms.Prices = f.prices(in.Typed, currency)
	}
	f.need("start", !terms.Start.IsZero())
	f.need("end", !terms.End.IsZero())
	f.need("prices", terms.Prices != nil)
	if f.err != nil {
		return terms, bays.Refuse(bays.Invalid, "%v", f.err)
	}
	return terms, nil
}

func (f *fields) need(field string, given bool) {
	if !given {
		f.check(field, errors.New("a slot needs this"))
	}
}

// prices leaves out the kinds that are blank.
func (f *fields) prices(typed map[bays.Kind]string, currency money.Currency) bays.Prices {
	prices := bays.Prices{}
	for _, kind := range slices.Sorted(maps.Keys(typed)) {
		text := strings.TrimSpace(typed[kind])
		if text == "" {
			continue
		}
		price, err := sheet.ParseAmount(text, currency, "")
		// The advice that suits a file would name an option that this route lacks.
		if errors.Is(err, sheet.ErrAmbiguousMark) {
			err = fmt.Errorf("%q is ambiguous: write it with no mark between the thousands", text)
		}
		f.check(fmt.Sprintf("prices_text.%.20s", kind), err)
		prices[kind] = price
	}
	return prices
}

func parseSlotStart(text string, options sheet.Options) (time.Time, error) {
	at, err := sheet.ParseTime(text, options)
	return at.Time, err
}

func parseSlotEnd(text string, options sheet.Options) (time.Time, error) {
	at, err := sheet.ParseTime(text, options)
	if at.WholeDay {
		return at.End(), err
	}
	return at.Time, err
}
