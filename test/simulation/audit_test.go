package simulation

import (
	"net/http"
	"slices"
	"time"
)

// audit is the second promise, once every fault has been mended and every car has gone.
func (w *world) audit() {
	listed := map[*node]map[string][]listedStay{}
	for _, n := range w.nodes() {
		listed[n] = n.stays("")
	}
	var report struct{ Totals []books }
	// The period is wide enough for any clock's idea of today.
	from, to := opening.AddDate(0, 0, -7).Format(time.DateOnly), opening.AddDate(0, 0, 7).Format(time.DateOnly)
	w.cloud.call(http.MethodGet, "/reports?by=period&from="+from+"&to="+to, "", &report)

	w.locked(func() {
		stored := w.auditFacts()
		for _, c := range w.cars {
			want := listed[w.cloud][c.plate]
			c.auditStays(want, stored)
			for _, g := range w.gates {
				got := listed[g][c.plate]
				w.require(slices.Equal(got, want), storesDiffer, "%s lists %+v, and the cloud %+v", g.name, got, want)
			}
		}
		if w.require(len(report.Totals) == 1, wrongMoney, "the books have %d currencies", len(report.Totals)) {
			w.auditBooks(report.Totals[0], stored)
		}
	})
}

// auditFacts returns the cloud's facts, which must be everybody's.
func (w *world) auditFacts() records {
	inCloud := w.cloud.stored()
	for _, r := range w.witness.ever.inOrder() {
		w.require(inCloud.has(r) || w.witness.excused.has(r), factLost, "%s is not in the cloud, and no restore destroyed its last copy", r)
	}
	for _, g := range w.gates {
		atGate := g.stored()
		for _, r := range inCloud.inOrder() {
			w.require(atGate.has(r), storesDiffer, "%s lacks %s", g.name, r)
		}
		for _, r := range atGate.inOrder() {
			w.require(inCloud.has(r), storesDiffer, "the cloud lacks %s, which %s has", r, g.name)
		}
	}
	return inCloud
}

// paidAsStored sums the car's payments, less those that are on no disk. auditFacts has seen that each of those is excused.
func (c *car) paidAsStored(stored records) (sum int) {
	for _, p := range c.payments {
		if p.in(stored) {
			sum += p.amount
		}
	}
	return sum
}

func (c *car) auditStays(stays []listedStay, stored records) {
	paid, counted, due := c.paidAsStored(stored), 0, 0
	for _, s := range stays {
		counted += s.Paid
		if !s.ExitedAt.IsZero() {
			due += s.Due
		}
	}
	c.require(due <= max(0, c.mostFor(c.left.Sub(c.arrived))-counted), wrongFee, "%s stayed %v, and is listed as %+v", c.plate, c.left.Sub(c.arrived), stays)
	if c.witness.touched(c, "entered", "exited") {
		// Half of the visit may be missing, and its payments with it. Or a car that was still at the arm was recorded afresh.
		c.require(counted <= paid, wrongMoney, "%s paid %d, and is listed as %+v", c.plate, paid, stays)
		return
	}
	whole := len(stays) == 1 && !stays[0].EnteredAt.IsZero() && !stays[0].ExitedAt.IsZero()
	if !c.require(whole, wrongStay, "%s came and went once, and is listed as %+v", c.plate, stays) {
		return
	}
	s := stays[0]
	c.require(counted == paid, wrongMoney, "%s paid %d, and is listed as %+v", c.plate, paid, s)
	if c.mayBeRetimed() {
		timed := s.ExitedAt.Sub(s.EnteredAt)
		c.require(timed <= c.left.Sub(c.arrived)+c.leeway(), wrongStay, "%s stayed %v, and was timed at %v: %+v", c.plate, c.left.Sub(c.arrived), timed, s)
		return
	}
	c.require(within(s.EnteredAt, c.arrived, c.admitted) && within(s.ExitedAt, c.waited, c.left), wrongStay,
		"%s was inside from %v to %v, and is listed as %+v", c.plate, c.admitted, c.left, s)
	if owed := price(c.waited.Sub(c.admitted)); s.Reason == "offline" && paid == 0 {
		c.require(due >= owed, wrongMoney, "%s was released owing %d, and is listed as %+v", c.plate, owed, s)
	}
}

func within(at, from, to time.Time) bool { return !at.Before(from) && !at.After(to) }

// books is a row of the cloud's report.
type books struct {
	Takings map[string]int
}

// auditBooks allows a payment that reached no stay to stand in the books as an exception, but none to stand twice.
func (w *world) auditBooks(b books, stored records) {
	least, unplaced, booked := 0, 0, 0
	for _, c := range w.cars {
		least += c.paidAsStored(stored)
		for _, p := range c.payments {
			if p.unplaced && !p.in(stored) {
				unplaced += p.amount
			}
		}
	}
	for _, amount := range b.Takings {
		booked += amount
	}
	w.require(least <= booked && booked <= least+unplaced, wrongMoney, "the books have taken %v; drivers paid %d, and %d more for orders that a restore lost", b.Takings, least, unplaced)
}
