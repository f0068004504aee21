package ledger

import (
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

// bayMemos are the [memos] of holds and of their payments. A key's lot is a slot where it is about a bay or a client.
type bayMemos struct {
	// slots have no layouts.
	slots memo[*bays.Slot]
	// bookings are as they are stored, so one that has lapsed is still held.
	bookings memo[*bays.Booking]
	claims   memo[claims]
	// held is no less than the number of bays that a client holds.
	held memo[int]
	// passed says whether a lot's booking may have passes.
	passed memo[bool]
}

func newBayMemos() bayMemos {
	return bayMemos{
		slots: memo[*bays.Slot]{query: selectBareSlots + ` WHERE id IN (SELECT id FROM wanted)`, scan: func(rows *sql.Rows, into map[key]*bays.Slot) error {
			s, err := scanSlot(rows)
			into[idKey(s.ID)] = &s
			return err
		}},
		bookings: memo[*bays.Booking]{query: selectBookings(`wanted w CROSS JOIN bookings b`) + ` WHERE b.id = w.id ORDER BY y.n`, scan: scanWantedBooking},
		claims:   memo[claims]{query: selectClaims, scan: scanClaims},
		held:     memoOfColumn[int](`SELECT w.lot, w.id, (SELECT count(*) FROM holds h WHERE h.slot = w.lot AND h.client = w.id) FROM wanted w`),
		passed:   memoOfColumn[bool](`SELECT w.lot, w.id, TRUE FROM wanted w CROSS JOIN bay_passes p WHERE p.lot = w.lot AND p.booking = w.id`),
	}
}

func idKey(id uuid.UUID) key { return key{id: id.String()} }

func inSlot(slot uuid.UUID, id string) key { return key{slot.String(), id} }

func scanWantedBooking(rows *sql.Rows, into map[key]*bays.Booking) error {
	b, err := scanBookedBay(rows)
	if begun := into[idKey(b.ID)]; begun != nil {
		begun.Bays = append(begun.Bays, b.Bays...)
	} else {
		into[idKey(b.ID)] = &b
	}
	return err
}

// claims are the bookings that have one bay. Only a restore gives it more than one buyer.
type claims struct {
	holder uuid.UUID
	until  time.Time
	buyers []uuid.UUID
}

// bar reports whether another booking than this one has the bay.
func (c claims) bar(booking uuid.UUID, now time.Time) bool {
	return c.holder != booking && c.until.After(now) || slices.ContainsFunc(c.buyers, func(buyer uuid.UUID) bool { return buyer != booking })
}

const selectClaims = `SELECT w.lot, w.id, h.booking, h.until, y.booking, r.booking FROM wanted w
	LEFT JOIN holds h ON h.slot = w.lot AND h.bay = w.id LEFT JOIN sold_bays y ON y.slot = w.lot AND y.bay = w.id
	LEFT JOIN slots s ON s.id = w.lot LEFT JOIN restored_bays r ON r.bay = w.id AND ` + restoredIntoSlot

func scanClaims(rows *sql.Rows, into map[key]claims) error {
	var k key
	var c claims
	var sold, restored uuid.UUID
	err := rows.Scan(&k.lot, &k.id, &c.holder, instant{&c.until}, &sold, &restored)
	c.buyers = slices.DeleteFunc(append(into[k].buyers, sold, restored), func(id uuid.UUID) bool { return id == uuid.Nil })
	into[k] = c
	return err
}

func (m *bayMemos) expectHold(hold *bays.Hold) {
	m.bookings.expect(idKey(hold.ID))
	m.expectBays(hold.Booking)
	if hold.Limited() {
		m.held.expect(inSlot(hold.Slot, hold.Client))
	}
}

func (m *bayMemos) expectBays(b bays.Booking) {
	m.slots.expect(idKey(b.Slot))
	for _, bay := range b.Bays {
		m.claims.expect(inSlot(b.Slot, bay.Bay))
	}
}

// readAhead reads what is expected, and what paying any of those bookings will ask.
func (m *bayMemos) readAhead(t *tx) error {
	if err := m.bookings.read(t); err != nil {
		return err
	}
	for _, b := range m.bookings.known {
		if b != nil {
			m.expectBays(*b)
			m.passed.expect(factKey(b.Lot, b.ID))
		}
	}
	return errors.Join(m.slots.read(t), m.claims.read(t), m.held.read(t), m.passed.read(t))
}

// noteHold follows the storing of a hold whose bays were found free.
func (m *bayMemos) noteHold(hold bays.Hold) {
	for _, bay := range hold.Bays {
		m.claims.set(inSlot(hold.Slot, bay.Bay), claims{holder: hold.ID, until: hold.HeldUntil})
	}
	client := inSlot(hold.Slot, hold.Client)
	if count, known := m.held.known[client]; known {
		m.held.set(client, count+len(hold.Bays))
	}
}

// drop has a booking and its bays read again, if they are asked for.
func (m *bayMemos) drop(b bays.Booking) {
	delete(m.bookings.known, idKey(b.ID))
	for _, bay := range b.Bays {
		delete(m.claims.known, inSlot(b.Slot, bay.Bay))
	}
}

func (t *tx) bareSlot(id uuid.UUID) (bays.Slot, error) {
	s, err := t.memos.bays.slots.get(t, idKey(id))
	if s == nil {
		return bays.Slot{}, orNotFound(err, string(ASlot), id.String())
	}
	return *s, nil
}

// takenFrom names the bays of a booking that another holds or has bought.
func (t *tx) takenFrom(b bays.Booking) (taken []string, err error) {
	m := &t.memos.bays
	m.expectBays(b)
	for _, bay := range b.Bays {
		c, err := m.claims.get(t, inSlot(b.Slot, bay.Bay))
		if err != nil {
			return nil, err
		}
		if c.bar(b.ID, t.now()) {
			taken = append(taken, bay.Bay)
		}
	}
	return taken, nil
}
