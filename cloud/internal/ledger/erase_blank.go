package ledger

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// withoutErased blanks a fact that arrives after its erasure.
func (t *tx) withoutErased(lot *heldLot, f fact.Fact) (fact.Fact, error) {
	if !f.Personal.Holds(fact.Wholly) {
		return f, nil
	}
	t.memos.expectErased(lot.ID, f.Header)
	own, err := t.memos.erased.get(t, factKey(lot.ID, f.ID))
	if err != nil {
		return f, err
	}
	ofStay, err := t.memos.erased.get(t, factKey(lot.ID, f.Stay))
	if err != nil {
		return f, err
	}
	return f.Blank(max(own, ofStay))
}

func (m *memos) expectErased(lot string, f fact.Header) {
	m.erased.expect(factKey(lot, f.ID))
	m.erased.expect(factKey(lot, f.Stay))
}

// carryOut follows an Erased fact: the cloud's own, or one that a gate hands back after a restore.
func (t *tx) carryOut(lot *heldLot, f fact.Fact, e fact.Erased) error {
	depths := e.Depths()
	t.memos.erased.forget()
	err := errors.Join(
		t.exec(`INSERT INTO erasures VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
			e.Erasure.String(), lot.ID, nanos(f.At), prose(f.Personal.By), []byte{}, lot.head.N, []byte("[]")),
		t.exec(`INSERT INTO erasure_parts VALUES ($1, $2, $3, $4)`, e.Erasure.String(), f.ID.String(), len(e.Stays), len(e.Facts)+len(e.Remarks)))
	for id, depth := range depths {
		if err == nil {
			err = t.exec(`INSERT INTO erased VALUES ($1, $2, $3) ON CONFLICT (lot, id) DO UPDATE SET depth = excluded.depth WHERE excluded.depth > erased.depth`,
				lot.ID, id.String(), int64(depth))
		}
	}
	for _, ref := range e.Targets() {
		if err == nil {
			err = t.blank(lot, ref, func(f fact.Fact) fact.Depth { return max(depths[f.ID], depths[f.Stay]) })
		}
	}
	return err
}

func (t *tx) noteWiped(lot *heldLot, f fact.Fact, w fact.Wiped) error {
	return t.exec(`INSERT INTO wipes VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, lot.ID, w.Of.String(), f.Gate, lot.head.N)
}

// numbered is a fact and its place in the feed.
type numbered struct {
	fact.Fact
	n uint64
}

func scanNumbered(rows *sql.Rows) (f numbered, err error) {
	var record []byte
	if err = rows.Scan(&f.n, &record); err == nil {
		f.Fact, err = fact.Decode(record)
	}
	return f, err
}

// together returns the facts of a stay or, where ref names none, its one fact, and the feed number of the latest.
func (t *tx) together(lot *heldLot, ref fact.Ref) (facts []fact.Fact, latest uint64, err error) {
	// A stay's facts are all of one lot. With the lot in the condition, SQLite would walk its whole feed.
	query, args := `SELECT f.n, f.record`+ofOwnStay, []any{lot.ID, ref.Stay.String()}
	if ref.Stay == uuid.Nil {
		query, args[1] = `SELECT n, record FROM facts WHERE lot = $1 AND id = $2`, ref.ID.String()
	}
	found, err := queryAll(t.ctx, t, scanNumbered, query, args...)
	for _, f := range found {
		facts, latest = append(facts, f.Fact), max(latest, f.n)
	}
	return facts, latest, err
}

// blank rewrites the facts that belong together with ref, and the rows that follow from them. The books never held a plate.
func (t *tx) blank(lot *heldLot, ref fact.Ref, depthOf func(fact.Fact) fact.Depth) error {
	facts, _, err := t.together(lot, ref)
	before, changed := stay.Fold(ref.Stay, facts), false
	for i := 0; err == nil && i < len(facts); i++ {
		if depth := depthOf(facts[i]); facts[i].Personal.Holds(depth) {
			changed = true
			facts[i], err = t.blankFact(lot, facts[i], depth)
		}
	}
	if err != nil || !changed || ref.Stay == uuid.Nil {
		return err
	}
	after := stay.Fold(ref.Stay, facts)
	if err := t.saveStay(lot, after); err != nil {
		return err
	}
	return t.blankAround(lot, before.Plate, after)
}

func (t *tx) blankFact(lot *heldLot, was fact.Fact, depth fact.Depth) (fact.Fact, error) {
	f, err := was.Blank(depth)
	if err == nil {
		t.unscrubbed.Store(true)
		err = t.exec(`UPDATE facts SET record = $3 WHERE lot = $1 AND id = $2`, lot.ID, f.ID.String(), []byte(f.Record()))
	}
	if err == nil && was.Personal.Note != "" {
		err = t.exec(`UPDATE commands SET reason = '' WHERE lot = $1 AND fact = $2`, lot.ID, f.ID.String())
	}
	if err != nil {
		return f, err
	}
	// Only the fact in force has rows, and they bear its rank.
	switch body := f.Body.(type) {
	case fact.Pass:
		state, err := json.Marshal(body.With(f.Personal))
		id, rank := body.ID.String(), rankOf(body.Revision, f)
		for i := 0; err == nil && depth == fact.Wholly && i < len(was.Personal.Plates); i++ {
			err = t.exec(`DELETE FROM pass_plates WHERE lot = $1 AND plate = $2 AND pass = $3 AND rank = $4`, lot.ID, string(was.Personal.Plates[i]), id, rank)
		}
		return f, errors.Join(err, t.exec(`UPDATE passes SET state = $4 WHERE lot = $1 AND id = $2 AND rank = $3`, lot.ID, id, rank, state))
	case fact.Booked:
		if depth == fact.Wholly {
			return f, errors.Join(t.blankBooking(body.Booking, was.Personal.Plate),
				t.exec(`UPDATE bay_passes SET plate = '' WHERE lot = $1 AND n = (SELECT n FROM facts WHERE lot = $1 AND id = $2)`, lot.ID, f.ID.String()))
		}
	case fact.Blocked:
		row := []any{lot.ID, string(was.Personal.Plate), rankOf(body.Revision, f)}
		if depth == fact.Wholly {
			return f, t.exec(`DELETE FROM blocked WHERE lot = $1 AND plate = $2 AND rank = $3`, row...)
		}
		return f, t.exec(`UPDATE blocked SET reason = $4 WHERE lot = $1 AND plate = $2 AND rank = $3`, append(row, []byte{})...)
	}
	return f, nil
}

// blankAround deals with the copies of a stay's plate that are in no fact.
func (t *tx) blankAround(lot *heldLot, was plate.Plate, s stay.Stay) error {
	id := s.ID.String()
	owed, err := queryAll(t.ctx, t, scanDelivery, selectDeliveries+` WHERE subject = $1 AND notice = ''`, id)
	for i := 0; err == nil && i < len(owed); i++ {
		err = t.replate(owed[i], s.Plate)
	}
	if err == nil {
		err = t.exec(`UPDATE checkouts SET title = $2 WHERE order_id IN (SELECT id FROM orders WHERE stay = $1)`, id, label(lot.Name))
	}
	for i := 0; err == nil && was != s.Plate && i < len(remarksOnMoney); i++ {
		err = t.blankRemarks(remarksOnMoney[i], id, was)
	}
	return err
}

func (t *tx) replate(d Delivery, p plate.Plate) error {
	var event events.Event
	if err := json.Unmarshal(d.Payload, &event); err != nil || event.Data.Stay == nil {
		return err
	}
	event.Data.Stay.Plate = p
	payload, err := json.Marshal(event)
	if err != nil {
		return err
	}
	return t.exec(`UPDATE deliveries SET payload = $2 WHERE n = $1`, d.N, payload)
}

// remarks is a column of what operators typed, with the condition that finds the rows of a stay or a lot.
type remarks struct{ table, column, of string }

var remarksOnCommands = remarks{"commands", "reason", `lot = $1`}

var remarksOnMoney = []remarks{
	{"refunds", "reason", `stay = $1`},
	{"refunds", "note", `stay = $1`},
	{"gate_exceptions", "note", `stay = $1`},
	{"notices", "note", `order_id IN (SELECT id FROM orders WHERE stay = $1)`},
}

// blankRemarks spares those that do not name the plate, since they explain the books. A note stays a note, which marks a matter as closed.
func (t *tx) blankRemarks(r remarks, owner string, p plate.Plate) error {
	texts, err := queryAll(t.ctx, t, column[string], fmt.Sprintf(`SELECT %s FROM %s WHERE %s`, r.column, r.table, r.of), owner)
	for _, text := range texts {
		if err == nil && privacy.Mentions(text, p) {
			t.unscrubbed.Store(true)
			err = t.exec(fmt.Sprintf(`UPDATE %s SET %s = '(erased)' WHERE %s AND %[2]s = $2`, r.table, r.column, r.of), owner, text)
		}
	}
	return err
}
