package ledger

import (
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// heldStay is a stay that a transaction works on. Its rows are written once, however many facts it gains meanwhile.
type heldStay struct {
	lot   string
	facts []fact.Fact
	// now is the fold of the facts, and saved that of those which the books and the payments reflect. Both are nil until first needed.
	now, saved *stay.Stay
	// listed is as its row has it, or nil if it has no row.
	listed *listedAs
}

// listedAs is what the lists of stays go by.
type listedAs struct {
	plate, state string
	began        int64
}

func listingOf(s stay.Stay) listedAs {
	return listedAs{label(string(s.Plate)), string(s.State()), s.Began().UnixNano()}
}

func stayKey(id uuid.UUID) key { return key{id: id.String()} }

const selectHeldStays = `SELECT s.id, s.lot, s.plate, s.state, s.began, f.record
	FROM wanted w CROSS JOIN stays s LEFT JOIN facts f ON f.stay = s.id WHERE s.id = w.id`

func scanHeldStay(rows *sql.Rows, into map[key]*heldStay) error {
	var (
		k      key
		lot    string
		listed listedAs
		record sql.RawBytes
	)
	if err := rows.Scan(&k.id, &lot, &listed.plate, &listed.state, &listed.began, &record); err != nil {
		return err
	}
	if into[k] == nil {
		into[k] = &heldStay{lot: lot, listed: &listed}
	}
	if record == nil {
		return nil
	}
	f, err := fact.Decode(record)
	into[k].facts = append(into[k].facts, f)
	return err
}

// folded returns the stay that the facts so far describe.
func (h *heldStay) folded(id uuid.UUID) stay.Stay {
	if h.now == nil {
		h.now = new(stay.Fold(id, h.facts))
		h.saved = h.now
	}
	return *h.now
}

// refold adds a fact to its stay, which is nil if it is new. It returns the stay as it was and as it is, and all its facts.
func (t *tx) refold(lot *heldLot, held *heldStay, f fact.Fact) (before, after stay.Stay, history []fact.Fact) {
	if held == nil {
		held = &heldStay{lot: lot.ID}
		t.memos.stays.set(stayKey(f.Stay), held)
	}
	if before = held.folded(f.Stay); held.now == held.saved {
		t.changedStays = append(t.changedStays, held)
	}
	held.facts = append(held.facts, f)
	held.now = new(stay.Fold(f.Stay, held.facts))
	t.noteOrphan(lot, *held.now)
	return before, *held.now, slices.Clip(held.facts)
}

// queueChangedStays brings the books, the payments and the rows of the stays up to their facts.
func (t *tx) queueChangedStays() error {
	for _, held := range t.changedStays {
		lot := t.lots[held.lot]
		t.rebook(lot, *held.saved, *held.now)
		t.listPayments(lot, *held.saved, *held.now)
		if err := t.queueStay(lot, *held.now, held.listed); err != nil {
			return err
		}
		held.saved, held.listed = held.now, new(listingOf(*held.now))
	}
	t.changedStays = nil
	return nil
}

func (t *tx) queueStay(lot *heldLot, s stay.Stay, was *listedAs) error {
	folded, err := json.Marshal(s)
	if err != nil {
		return err
	}
	var waiting time.Time
	var owed money.Amount
	if s.Exit == nil {
		waiting = s.WaitingSince
	} else if s.State() != stay.Unlisted {
		owed = s.Due(s.Exit.At)
	}
	is := listingOf(s)
	row := []any{s.ID.String(), label(string(s.Tariff)), folded, nanos(waiting), int64(owed), int64(s.Paid)}
	// SQLite rewrites the indexes of every column that is set, whether or not it changes.
	if was != nil && *was == is {
		t.queue(`UPDATE stays SET tariff = $2, folded = $3, waiting = $4, owed = $5, paid = $6 WHERE id = $1`, row...)
		return nil
	}
	t.queue(`INSERT INTO stays (id, tariff, folded, waiting, owed, paid, lot, plate, state, began) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
		ON CONFLICT (id) DO UPDATE SET tariff = excluded.tariff, folded = excluded.folded, waiting = excluded.waiting, owed = excluded.owed,
		paid = excluded.paid, plate = excluded.plate, state = excluded.state, began = excluded.began`, append(row, lot.ID, is.plate, is.state, is.began)...)
	return nil
}

// saveStay writes the row of a stay that has changed with no new fact. It leaves the books alone.
func (t *tx) saveStay(lot *heldLot, s stay.Stay) error {
	if err := t.flush(); err != nil {
		return err
	}
	t.forget()
	return t.queueStay(lot, s, nil)
}

// ownerOf returns a stay's lot, or nothing if the stay is new.
func (t *tx) ownerOf(id uuid.UUID) (string, error) {
	held, err := t.memos.stays.get(t, stayKey(id))
	if held == nil {
		return "", err
	}
	return held.lot, nil
}
