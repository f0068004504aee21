package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// setBayPasses makes a booking's passes at the gates those that are wanted: it grants what is new, and withdraws the rest.
// With none wanted, that cancels the booking. Of each it needs Slot, Zone, Name, Span and Plate. Asking again writes nothing.
func (t *tx) setBayPasses(lot *heldLot, booking uuid.UUID, sale *fact.Sale, wanted ...pass.Bay) error {
	var had pass.Bays
	passed, err := t.memos.bays.passed.get(t, factKey(lot.ID, booking))
	if passed {
		had, err = bayPassesWhere(t.ctx, t, `lot = $1 AND booking = $2`, lot.ID, booking.String())
	}
	if err != nil {
		return err
	}
	now, revision := t.now(), int64(0)
	var changes []pass.Bay
	for _, old := range had {
		revision = max(revision, old.Revision)
		// A bay that goes to another car is withdrawn too, since a gate looks only at the facts of the plate that it reads.
		if old.Withdrawn.IsZero() && !slices.ContainsFunc(wanted, sameGrant(old)) {
			old.Withdrawn = now.UTC()
			changes = append(changes, old)
		}
	}
	for _, next := range wanted {
		if !slices.ContainsFunc(had, sameGrant(next)) {
			next.Booking, next.Early, next.Span = booking, lot.Bays.EarlyEntry, pass.Span{From: next.From.UTC(), Until: next.Until.UTC()}
			changes = append(changes, next)
		}
	}
	for _, next := range changes {
		revision = fact.NextRevision(revision, now)
		next.Revision = revision
		body := fact.Booked{BayTerms: next.BayTerms}
		if next.Withdrawn.IsZero() {
			body.Sale = sale
		}
		if err := t.authorAs(lot, fact.Header{At: now}, body, fact.Personal{Plate: next.Plate}); err != nil {
			return err
		}
	}
	return nil
}

func sameGrant(a pass.Bay) func(pass.Bay) bool {
	return func(b pass.Bay) bool {
		return b.Withdrawn.IsZero() && a.Name == b.Name && a.Zone == b.Zone && a.Plate == b.Plate && a.From.Equal(b.From) && a.Until.Equal(b.Until)
	}
}

// saveBayPass lists the fact at the head of the feed: the cloud's own, or one that a gate hands back after a restore.
func (t *tx) saveBayPass(lot *heldLot, b pass.Bay) error {
	terms, err := json.Marshal(b.BayTerms)
	if err != nil {
		return err
	}
	t.memos.rights.forget()
	t.memos.bays.passed.set(factKey(lot.ID, b.Booking), true)
	err = t.exec(`INSERT INTO bay_passes VALUES ($1, $2, $3, $4, $5, $6)`, lot.ID, int64(lot.head.N), b.Booking.String(), string(b.Plate), nanos(b.Until), terms)
	if err != nil {
		return err
	}
	return t.rebillFor(lot, b)
}

// rebillFor lowers the bills of a car that has been and gone before its pass was here.
func (t *tx) rebillFor(lot *heldLot, b pass.Bay) error {
	if b.Plate == "" || !b.Withdrawn.IsZero() || t.now().Before(b.Good().From) {
		return nil
	}
	left, err := queryAll(t.ctx, t, scanStay, selectStays+` WHERE s.lot = $1 AND s.plate = $2 AND s.began < $3 AND s.state = 'left' ORDER BY s.began DESC LIMIT $4`,
		lot.ID, string(b.Plate), nanos(b.Until), mostRebilled)
	for i := 0; err == nil && i < len(left) && left[i].Exit.At.After(b.Good().From); i++ {
		err = t.rebill(lot, left[i].Stay)
	}
	return err
}

// mostRebilled is more visits than a car makes in one slot.
const mostRebilled = 100

// bayPassesOf returns a plate's passes for bays, of the slots that end after an instant. They are those that a gate would find.
func bayPassesOf(ctx context.Context, from source, lot string, p plate.Plate, after time.Time) (pass.Bays, error) {
	if p == "" {
		return nil, nil
	}
	return bayPassesWhere(ctx, from, `lot = $1 AND plate = $2 AND until > $3`, lot, string(p), after.UnixNano())
}

func scanBayPass(rows *sql.Rows) (b pass.Bay, err error) {
	var terms []byte
	if err := rows.Scan(&b.Plate, &terms); err != nil {
		return b, err
	}
	return b, json.Unmarshal(terms, &b.BayTerms)
}

// bayPassesWhere returns the passes in force, withdrawn or not, among the rows of bay_passes that meet a condition.
func bayPassesWhere(ctx context.Context, from source, condition string, args ...any) (pass.Bays, error) {
	states, err := queryAll(ctx, from, scanBayPass, `SELECT plate, terms FROM bay_passes WHERE `+condition, args...)
	return pass.InForce(states), err
}
