package tariff

import (
	"cmp"
	"math"
	"time"

	"github.com/boomgate/boomgate/internal/parking/money"
)

// parts is an amount in shares of a minor unit. Sums stop at mostParts rather than overflow.
type parts int64

const (
	mostParts parts = math.MaxInt64 / 2
	forever         = time.Duration(math.MaxInt64)
)

func (p parts) plus(other parts) parts { return min(p+other, mostParts) }

func (p parts) times(n int64) parts {
	if n > 0 && p > mostParts/parts(n) {
		return mostParts
	}
	return p * parts(n)
}

// meter runs through a stay. Each unit of time is paid for in full as it
// starts, at the price and under the caps of that moment, so no time is charged twice.
type meter struct {
	*Tariff
	calendar calendar
	byClock  bool
	shares   int64
	start    time.Time

	// elapsed is how much of the stay is paid for, and stepsFrom when its steps last began.
	elapsed, stepsFrom time.Duration
	firstDate          int64
	here               spot
	// inVisit and inPeriod are what has been charged under each band's and each cap's limit.
	inVisit  map[visit]parts
	inPeriod []periodTotal

	total parts
	items []item
}

type periodTotal struct {
	period  int64
	charged parts
}

// item is a line of the bill that is still being added up.
type item struct {
	what   subject
	count  int64
	amount parts
}

// subject is a step of a band, or one of these in place of the step.
type subject struct{ band, step, cap int }

const (
	feeOf = -1 - iota
	bandCapOf
	capOf
)

func newMeter(t *Tariff, start time.Time) *meter {
	m := &meter{Tariff: t, byClock: t.ByClock(), shares: t.shares(), start: start, inPeriod: make([]periodTotal, len(t.Caps))}
	m.here = spot{visit: visit{band: noBand}, lasts: forever}
	if m.byClock {
		m.calendar, m.inVisit = newCalendar(t), map[visit]parts{}
		m.here = m.calendar.at(start)
		m.firstDate = m.here.date
	}
	return m
}

func (m *meter) partsOf(amount money.Amount) parts { return parts(amount).times(m.shares) }

func (m *meter) run(length time.Duration) {
	if m.Fee > 0 {
		m.charge(subject{band: noBand, step: feeOf}, 1, m.partsOf(m.Fee))
	}
	for m.elapsed < length {
		steps := m.Steps
		if band := m.here.visit.band; band != noBand {
			steps = m.Bands[band].Steps
			m.chargeBandFee(band)
		}
		covered := m.chargeTime(steps, min(length-m.elapsed, m.unchangedFor()))
		if m.CutUnits {
			covered = m.withinVisit(covered)
		}
		m.advance(covered)
	}
}

// withinVisit is how much of the coming span passes before the band changes.
func (m *meter) withinVisit(span time.Duration) time.Duration {
	for passed := m.here.lasts; passed < span; {
		next := m.calendar.at(m.start.Add(m.elapsed + passed))
		if next.visit != m.here.visit {
			return passed
		}
		passed += next.lasts
	}
	return span
}

func (m *meter) chargeBandFee(band int) {
	if _, touched := m.inVisit[m.here.visit]; !touched && m.Bands[band].Fee > 0 {
		m.charge(subject{band: band, step: feeOf}, 1, m.partsOf(m.Bands[band].Fee))
	}
}

// unchangedFor is the time until the next band, day or period.
func (m *meter) unchangedFor() time.Duration {
	lasts := m.here.lasts
	limit := func(p Period) {
		if p.Length > 0 {
			lasts = min(lasts, p.Length-m.elapsed%p.Length)
		}
	}
	limit(m.Restart)
	for _, c := range m.Caps {
		limit(c.Per)
	}
	return lasts
}

// chargeTime charges the present step's units that start within a span, and returns the time that they cover.
func (m *meter) chargeTime(steps []Step, span time.Duration) time.Duration {
	into := m.elapsed - m.stepsFrom
	for i, step := range steps {
		if step.For > 0 && into >= step.For {
			into -= step.For
			continue
		}
		if step.For > 0 {
			span = min(span, step.For-into)
		}
		unit := cmp.Or(step.By, step.Every)
		started := int64(1 + (span-1)/unit)
		each := parts(step.Price).times(m.shares / int64(step.Every/unit))
		m.charge(subject{band: m.here.visit.band, step: i}, started, each.times(started))
		return time.Duration(started) * unit
	}
	return span
}

func (m *meter) advance(by time.Duration) {
	before := m.here
	if m.elapsed += by; m.byClock {
		m.here = m.calendar.at(m.start.Add(m.elapsed))
	}
	switch r := m.Restart; {
	case r.Length > 0 && m.elapsed/r.Length > (m.elapsed-by)/r.Length, r.Day && m.here.date > before.date, r.Band && m.here.visit != before.visit:
		m.stepsFrom = m.elapsed
	}
}

// charge adds an amount, less what the band's cap and then the tariff's caps take off it.
func (m *meter) charge(what subject, count int64, amount parts) {
	m.note(what, count, amount)
	limit := func(by subject, room parts) {
		if amount > room {
			m.note(by, 0, room-amount)
			amount = room
		}
	}
	if what.band != noBand {
		if most := m.Bands[what.band].Cap; most != nil {
			limit(subject{band: what.band, step: bandCapOf}, m.partsOf(*most)-m.inVisit[m.here.visit])
		}
	}
	for i, c := range m.Caps {
		period := m.periodOf(c.Per)
		if period > m.inPeriod[i].period {
			m.inPeriod[i] = periodTotal{period: period}
		}
		if n := m.inPeriod[i].period; !c.Once || n < int64(len(c.Amounts)) {
			nth := min(int(n), len(c.Amounts)-1)
			limit(subject{band: nth, step: capOf, cap: i}, m.partsOf(c.Amounts[nth])-m.inPeriod[i].charged)
		}
	}
	for i := range m.inPeriod {
		m.inPeriod[i].charged = m.inPeriod[i].charged.plus(amount)
	}
	if what.band != noBand {
		m.inVisit[m.here.visit] = m.inVisit[m.here.visit].plus(amount)
	}
	m.total = m.total.plus(amount)
}

func (m *meter) periodOf(p Period) int64 {
	switch {
	case p.Length > 0:
		return int64(m.elapsed / p.Length)
	case p.Day:
		return m.here.date - m.firstDate
	}
	return 0
}

func (m *meter) note(what subject, count int64, amount parts) {
	for i := range m.items {
		if it := &m.items[i]; it.what == what {
			it.count, it.amount = it.count+count, max(it.amount.plus(amount), -mostParts)
			return
		}
	}
	m.items = append(m.items, item{what, count, amount})
}
