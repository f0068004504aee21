package ledger

import (
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/orders"
	"github.com/boomgate/boomgate/internal/parking/fact"
)

// batch is what a write brings: a gate's facts, notices, a hold or a checkout. An empty one asks nothing.
type batch struct {
	from    Gate
	facts   []fact.Fact
	notices []orders.Notice
	hold    *bays.Hold
	// checkout is the id of an order.
	checkout string
}

func (b *batch) size() int { return max(len(b.facts)+len(b.notices), 1) }

// readAhead fills the memos with what some batches will ask, in a few queries however many facts, notices and lots they have.
// It only saves time: a key that it leaves out is read when it is asked for.
func (t *tx) readAhead(batches []*batch) error {
	m := &t.memos
	var lots []string
	for _, b := range batches {
		t.changes.Facts = slices.Grow(t.changes.Facts, len(b.facts)+len(b.notices))
		m.expectBatch(b)
		if b.hold != nil {
			lots = append(lots, b.hold.Lot)
		} else if b.from.Lot != "" {
			lots = append(lots, b.from.Lot)
		}
	}
	if err := errors.Join(m.facts.read(t), m.orders.read(t), m.notices.read(t), m.begun.read(t)); err != nil {
		return err
	}

	for _, b := range batches {
		for _, f := range b.facts {
			// An echo asks nothing more.
			if !m.facts.known[factKey(b.from.Lot, f.ID)] {
				m.expectFact(b.from, f)
			}
		}
	}
	var paying []orders.Order
	for _, b := range batches {
		for _, n := range b.notices {
			order := m.orders.known[key{id: n.Order}]
			if order == nil {
				continue
			}
			lots = append(lots, order.Lot)
			switch {
			case order.Booking != uuid.Nil:
				m.bays.bookings.expect(idKey(order.Booking))
			case order.Stay != uuid.Nil:
				paying = append(paying, *order)
				m.stays.expect(stayKey(order.Stay))
				m.erased.expect(factKey(order.Lot, order.Stay))
			}
		}
	}
	if err := errors.Join(t.readLots(lots...), m.stays.read(t), m.bays.readAhead(t)); err != nil {
		return err
	}

	for _, order := range paying {
		if held := m.stays.known[stayKey(order.Stay)]; held != nil {
			s := held.folded(order.Stay)
			m.tariffs.expect(tariffKey(s.Tariff))
			m.rights.expect(plateKey(held.lot, s.Plate))
		}
	}
	return errors.Join(m.erased.read(t), m.tariffs.read(t), m.rights.read(t), m.orphans.read(t), m.gates.read(t))
}

// expectBatch notes the keys that a batch itself names.
func (m *memos) expectBatch(b *batch) {
	for _, f := range b.facts {
		m.facts.expect(factKey(b.from.Lot, f.ID))
	}
	for _, n := range b.notices {
		m.orders.expect(key{id: n.Order})
		m.notices.expect(key{id: n.ID})
	}
	if b.hold != nil {
		m.bays.expectHold(b.hold)
	}
	if b.checkout != "" {
		m.orders.expect(key{id: b.checkout})
		m.begun.expect(key{id: b.checkout})
	}
}

// expectFact notes the keys that a new fact usually asks about.
func (m *memos) expectFact(from Gate, f fact.Fact) {
	if f.Personal.Holds(fact.Wholly) {
		m.expectErased(from.Lot, f.Header)
	}
	for _, id := range staysNamed(f) {
		if id != uuid.Nil {
			m.stays.expect(stayKey(id))
		}
	}
	if f.Gate != "" && f.Gate != from.ID {
		m.gates.expect(key{id: f.Gate})
	}
	switch f.Body.(type) {
	case fact.Entered, fact.Passed:
		m.orphans.expect(plateKey(from.Lot, f.Personal.Plate))
	case fact.Exited:
		m.rights.expect(plateKey(from.Lot, f.Personal.Plate))
	}
}
