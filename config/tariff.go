package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/boomgate/boomgate/internal/bounds"
)

// Tariff prices the stays of one class of vehicle.
type Tariff struct {
	Name string `toml:"name"`
	// Plates (patterns, with * and ?) and Lanes say which cars get this tariff, where one of them fits.
	// The first tariff has neither, and prices all the rest.
	Plates []string `toml:"plates"`
	Lanes  []string `toml:"lanes"`
	// Like names an earlier tariff whose rules this one takes in place of its own.
	Like string `toml:"like"`
	// Times multiplies the whole fee. 0 leaves it alone.
	Times float64 `toml:"times"`

	// Free is the longest stay that costs nothing. A longer one pays for all its time, unless FreeDeducted.
	Free         time.Duration `toml:"free"`
	FreeDeducted bool          `toml:"free_deducted"`
	// Fee is charged once for each stay that is not free.
	Fee Price `toml:"fee"`
	// Steps price the time that no band covers.
	Steps []Step `toml:"steps"`
	// Restart is how often steps start again from the first. Empty means never.
	Restart Period `toml:"restart"`
	Bands   []Band `toml:"band"`
	// CutUnits ends a unit of time where the band changes, so that the next band is charged from its start.
	CutUnits bool  `toml:"cut_units"`
	Caps     []Cap `toml:"caps"`
	// RoundTo is what the fee is a multiple of. Empty means the minor unit.
	RoundTo  Price    `toml:"round_to"`
	Rounding Rounding `toml:"rounding"`
}

// Step charges Price for each started Every or, if By is set, its share of that for each started By.
type Step struct {
	Every time.Duration `toml:"every,required"`
	Price Price         `toml:"price,required"`
	By    time.Duration `toml:"by"`
	// For is how long the step lasts before the next begins. The last step has none.
	For time.Duration `toml:"for"`
}

// Band is a time of the day or the week with prices of its own. With neither Steps nor Fee it has its tariff's steps.
type Band struct {
	Name  string  `toml:"name,required"`
	Hours []Hours `toml:"hours,required"`
	Steps []Step  `toml:"steps"`
	// Fee and Cap apply to each stretch of the Hours that a stay touches.
	Fee Price `toml:"fee"`
	Cap Price `toml:"cap"`
}

// Cap is the most that is charged in each period of a stay.
type Cap struct {
	Per Period `toml:"per,required"`
	// Amounts are for the first period, the second and so on. The last holds from then on, unless Once.
	Amounts []Price `toml:"amounts,required"`
	Once    bool    `toml:"once"`
}

// Period is one of the constants, or a duration such as "24h", which is counted from the entry.
type Period string

// The periods that are not durations.
const (
	// PerDay is the calendar day in the lot's zone.
	PerDay Period = "day"
	// PerStay is for caps alone, and PerBand for restarts.
	PerStay Period = "stay"
	PerBand Period = "band"
)

// Length is 0 for a period that is not a duration.
func (p Period) Length() time.Duration {
	length, _ := time.ParseDuration(strings.ReplaceAll(string(p), " ", ""))
	return length
}

// Rounding is the direction in which a fee is rounded. Empty means RoundNearest.
type Rounding string

// The directions. RoundNearest takes a half up.
const (
	RoundDown    Rounding = "down"
	RoundNearest Rounding = "nearest"
	RoundUp      Rounding = "up"
)

// Tax applies to every tariff of a lot.
type Tax struct {
	Name    string  `toml:"name"`
	Percent float64 `toml:"percent,required"`
	// Included says that the prices already hold it. Otherwise it is added.
	Included bool `toml:"included,required"`
}

// Date is a calendar day, written "2026-10-01".
type Date string

const (
	maxTariffs, maxSteps, maxBands, maxCaps = 32, 100, 32, 8
	maxHolidays                             = 1000
	// shortestPeriod bounds the work of pricing a long stay.
	shortestPeriod = time.Hour
)

func (t *Tariff) setDefaults() { t.Name = "standard" }
func (t *Tax) setDefaults()    { t.Name = "tax" }

func (l *Lot) checkTariffs(r *report) {
	if len(l.Tariffs) == 0 || len(l.Tariffs) > maxTariffs {
		r.add("tariff", "a lot has 1 to %d tariffs", maxTariffs)
		return
	}
	names := claims{}
	for i, t := range l.Tariffs {
		at := key("tariff").item(i)
		checkName(r, at.dot("name"), t.Name)
		names.claim(r, at.dot("name"), fmt.Sprintf("the name %.70q", t.Name))
		t.checkClass(r, at, i == 0)
		if t.Like == "" {
			l.checkRules(r, at, t)
			continue
		}
		if _, earlier := names[fmt.Sprintf("the name %.70q", t.Like)]; !earlier || t.Like == t.Name {
			r.add(at.dot("like"), "there is no earlier tariff named %.70q", t.Like)
		}
		for _, name := range []string{"free", "free_deducted", "fee", "steps", "restart", "band", "cut_units", "caps", "round_to", "rounding"} {
			if r.has(at.dot(name)) {
				r.add(at.dot(name), "would go unused, since this tariff is like %.70q", t.Like)
			}
		}
	}
	l.checkCalendar(r)
}

func (t Tariff) checkClass(r *report, at key, first bool) {
	switch chosen := len(t.Plates)+len(t.Lanes) > 0; {
	case first && chosen:
		r.add(at, "the first tariff is for every car that no other fits, so it takes no plates or lanes")
	case !first && !chosen:
		r.add(at, "needs plates or lanes, or no car would get it; for other prices at other times, use a band")
	}
	checkPatterns(r, at.dot("plates"), t.Plates)
	for i, lane := range t.Lanes {
		r.check(at.dot("lanes").item(i), CheckID(lane))
	}
	if r.has(at.dot("times")) {
		between(r, at.dot("times"), t.Times, 0.001, 100)
	}
}

func (l *Lot) checkCalendar(r *report) {
	if len(l.Holidays) > maxHolidays {
		r.add("holidays", "is over the limit of %d items", maxHolidays)
	}
	for i, date := range l.Holidays {
		if _, err := time.Parse(time.DateOnly, string(date)); err != nil {
			r.add(key("holidays").item(i), `%.70q is not a date: write the year, the month and the day, as in "2026-10-01"`, date)
		}
	}
	if l.Tax != nil {
		checkName(r, "tax.name", l.Tax.Name)
		between(r, "tax.percent", l.Tax.Percent, 0, 100)
	}
}

func (l *Lot) checkRules(r *report, at key, t Tariff) {
	between(r, at.dot("free"), t.Free, 0, maxPeriod)
	l.checkOptionalPrice(r, at.dot("fee"), t.Fee)
	l.checkOptionalPrice(r, at.dot("round_to"), t.RoundTo)
	if r.has(at.dot("rounding")) {
		oneOf(r, at.dot("rounding"), t.Rounding, RoundDown, RoundNearest, RoundUp)
	}
	if r.has(at.dot("restart")) {
		t.Restart.check(r, at.dot("restart"), PerBand)
	}
	shares := int64(1)
	if r.has(at.dot("steps")) || t.Fee == "" && len(t.Bands) == 0 {
		l.checkSteps(r, at.dot("steps"), t.Steps, &shares)
	}
	if len(t.Bands) > maxBands || len(t.Caps) > maxCaps {
		r.add(at, "a tariff has at most %d bands and %d caps", maxBands, maxCaps)
		return
	}
	l.checkBands(r, at, t, &shares)
	for i, limit := range t.Caps {
		at := at.dot("caps").item(i)
		limit.Per.check(r, at.dot("per"), PerStay)
		if len(limit.Amounts) == 0 || len(limit.Amounts) > maxSteps {
			r.add(at.dot("amounts"), "a cap has 1 to %d amounts", maxSteps)
		}
		if limit.Per == PerStay && len(limit.Amounts) > 1 {
			r.add(at.dot("amounts"), `a cap for the stay has one amount; for one on each day, write per = "24h" or "day"`)
		}
		for j, amount := range limit.Amounts {
			l.checkPrice(r, at.dot("amounts").item(j), amount)
		}
	}
}

func (p Period) check(r *report, at key, word Period) {
	if length := p.Length(); p != PerDay && p != word && (length < shortestPeriod || length > maxPeriod) {
		r.add(at, `%.70q is not %q, %q or a duration from an hour to a year, such as "24h"`, p, PerDay, word)
	}
}

func (l *Lot) checkSteps(r *report, at key, steps []Step, shares *int64) {
	if len(steps) == 0 || len(steps) > maxSteps {
		r.add(at, "a tariff has 1 to %d steps", maxSteps)
	}
	for i, step := range steps {
		at := at.item(i)
		between(r, at.dot("every"), step.Every, time.Second, maxPeriod)
		l.checkPrice(r, at.dot("price"), step.Price)
		unit := step.Every
		if r.has(at.dot("by")) {
			if unit = step.By; step.By < time.Second || step.Every%step.By != 0 {
				r.add(at.dot("by"), "%v does not divide %v into whole parts of a second or more", step.By, step.Every)
			} else if *shares = bounds.Shares(*shares, step.Every, step.By); *shares > bounds.MaxShares {
				r.add(at.dot("by"), "with the other steps, cuts prices into more than %d parts", bounds.MaxShares)
			}
		}
		switch last := i == len(steps)-1; {
		case last && step.For != 0:
			r.add(at.dot("for"), "the last step lasts for ever, or longer stays would have no price")
		case last:
		case step.For <= 0 || step.For > maxPeriod:
			r.add(at.dot("for"), "every step but the last must say how long it lasts, up to a year")
		case unit > 0 && step.For%unit != 0:
			r.add(at.dot("for"), "%v is not a whole number of %v", step.For, unit)
		}
	}
}
