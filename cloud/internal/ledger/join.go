package ledger

import (
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// joinAround mends a visit that two gates recorded apart, as one stay with no
// exit and another with no entry. Either half may be the one that has just come.
func (t *tx) joinAround(lot *heldLot, s stay.Stay) error {
	const (
		later   = selectStays + ` WHERE s.lot = $1 AND s.plate = $2 AND s.began > $3 AND s.state <> 'unlisted' ORDER BY s.began LIMIT 1`
		earlier = selectStays + ` WHERE s.lot = $1 AND s.plate = $2 AND s.began < $3 AND s.state <> 'unlisted' ORDER BY s.began DESC LIMIT 1`
	)
	query := later
	switch {
	case s.Plate == "":
		// Two cars whose plates were not read are not the same car.
		return nil
	case s.LacksEntry():
		query = earlier
	case !s.LacksExit():
		return nil
	default:
		if latest, err := t.memos.orphans.get(t, plateKey(lot.ID, s.Plate)); err != nil || latest <= s.Began().UnixNano() {
			return err
		}
	}
	neighbour, err := queryOne(t.ctx, t, scanStay, query, lot.ID, label(string(s.Plate)), s.Began().UnixNano())
	switch {
	case neighbour == nil:
		return err
	case s.LacksEntry() && neighbour.LacksExit():
		return t.join(lot, neighbour.Stay, s)
	case s.LacksExit() && neighbour.LacksEntry():
		// Read again, since pricing needs its tariff.
		entered, err := stayByID(t.ctx, t, s.ID)
		if err != nil {
			return err
		}
		return t.join(lot, entered.Stay, neighbour.Stay)
	}
	return nil
}

func (t *tx) join(lot *heldLot, entered, orphan stay.Stay) error {
	exited, ok := stay.Join(entered, orphan)
	if !ok {
		return nil
	}
	if err := t.author(lot, orphan, t.now(), "", fact.Joined{To: entered.ID}); err != nil {
		return err
	}
	return t.author(lot, entered, orphan.Exit.At, orphan.Exit.Gate, exited)
}

const selectOrphans = `SELECT w.lot, w.id, max(s.began) FROM wanted w CROSS JOIN stays s
	WHERE s.lot = w.lot AND s.plate = w.id AND s.state = 'no_entry' GROUP BY w.lot, w.id`

func plateKey(lot string, p plate.Plate) key { return key{lot, label(string(p))} }

// noteOrphan keeps the memo of orphans true as a stay changes.
func (t *tx) noteOrphan(lot *heldLot, s stay.Stay) {
	if s.State() != stay.NoEntry {
		return
	}
	k := plateKey(lot.ID, s.Plate)
	if latest, known := t.memos.orphans.known[k]; known {
		t.memos.orphans.set(k, max(latest, s.Began().UnixNano()))
	}
}
