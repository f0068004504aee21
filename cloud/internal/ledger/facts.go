package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// add puts a new fact at the head of a lot's feed, and brings the rows that follow from it up to date.
func (t *tx) add(lot *heldLot, f fact.Fact, from string) error {
	f, err := t.withoutErased(lot, f)
	if err != nil {
		return err
	}
	if err := t.answerCode(lot, f); err != nil {
		return err
	}
	lot.head = lot.head.Next(f.ID)
	t.ahead.note(f)
	err = t.insertFact(lot.ID, int64(lot.head.N), lot.head.Hash[:], f.ID.String(), f.Stay.String(), from, []byte(f.Record()))
	if err != nil {
		return err
	}
	t.changes.Facts = append(t.changes.Facts, Landed{Fact: f, Feed: lot.ID, From: from})
	switch body := f.Body.(type) {
	case fact.Pass, fact.Blocked:
		return t.saveRight(lot, f, from)
	case fact.Booked:
		return t.saveBayPass(lot, body.With(f.Personal))
	case fact.Erased:
		return t.carryOut(lot, f, body)
	case fact.Wiped:
		return t.noteWiped(lot, f, body)
	case fact.Tariff:
		return t.exec(`INSERT INTO tariffs VALUES ($1, $2) ON CONFLICT DO NOTHING`, string(tariff.HashOf(body.Rules)), []byte(body.Rules))
	}
	if err := t.noteOpening(lot, f, from); err != nil {
		return err
	}
	if e, moves := books.OfFact(f); moves {
		t.book(lot, e)
	}
	if f.Stay == uuid.Nil {
		return nil
	}
	was, is, err := t.refold(f)
	if err != nil {
		return err
	}
	before, s := was.folded, is.folded
	t.changes.Facts[len(t.changes.Facts)-1].History = is.facts
	if t.unwritten != nil {
		t.unwritten.rebook(before, s)
	} else {
		t.rebook(lot, before, s)
	}
	if err := t.saveStay(lot, s); err != nil {
		return err
	}
	if err := t.listPayments(lot, before, s); err != nil {
		return err
	}
	if event, worthTelling := events.OfFact(lot.ID, f, s); worthTelling && !before.HasExit(f) {
		if err := t.tellWebhooks(event); err != nil {
			return err
		}
	}
	return t.follow(lot, f, s)
}

// follow writes what the cloud concludes from a stay's new fact.
func (t *tx) follow(lot *heldLot, f fact.Fact, s stay.Stay) error {
	switch body := f.Body.(type) {
	case fact.Validated:
		if err := t.noteValidation(lot, f, body); err != nil {
			return err
		}
		return t.rebill(lot, s)
	case fact.Entered, fact.Exited, fact.Corrected:
		if err := t.rebill(lot, s); err != nil {
			return err
		}
		return t.joinAround(lot, s)
	case fact.Retimed:
		return t.retime(lot, s, body)
	case fact.Passed:
		return t.joinAround(lot, s)
	}
	return nil
}

// author writes a fact of the cloud's own about a stay.
func (t *tx) author(lot *heldLot, s stay.Stay, at time.Time, gate string, body fact.Body) error {
	return t.authorAs(lot, fact.Header{Stay: s.ID, At: at, Gate: gate}, body, fact.Personal{Plate: s.Plate})
}

// authorFor is author for what a person has asked for.
func (t *tx) authorFor(by string, lot *heldLot, s stay.Stay, at time.Time, body fact.Body) error {
	return t.authorAs(lot, fact.Header{Stay: s.ID, At: at}, body, fact.Personal{Plate: s.Plate, By: by})
}

// authorAs is author for any fact. It completes the header.
func (t *tx) authorAs(lot *heldLot, header fact.Header, body fact.Body, personal fact.Personal) error {
	header.ID, header.Lot, header.ClockTrusted = t.key.Reserve(ids.New()), lot.ID, true
	f, err := fact.New(header, body, personal)
	if err == nil {
		f, err = t.key.Seal(f)
	}
	if err != nil {
		return err
	}
	return t.add(lot, f, "")
}

func stayRow(lot string, s stay.Stay) ([]any, error) {
	folded, err := json.Marshal(s)
	var waiting time.Time
	var owed money.Amount
	if s.Exit == nil {
		waiting = s.WaitingSince
	} else if s.State() != stay.Unlisted {
		owed = s.Due(s.Exit.At)
	}
	return []any{s.ID.String(), lot, label(string(s.Plate)), string(s.State()), s.Began().UnixNano(), label(string(s.Tariff)), folded, nanos(waiting), int64(owed), int64(s.Paid)}, err
}

func (t *tx) saveStay(lot *heldLot, s stay.Stay) error {
	if t.ahead.noteStay(lot.ID, s); t.unwritten != nil {
		t.unwritten.keep(lot.ID, s)
		return nil
	}
	row, err := stayRow(lot.ID, s)
	if err != nil {
		return err
	}
	// SQLite rewrites the indexes of every column that is set. A notice changes none that the lists go by.
	if s.Exit == nil && len(s.Payments) > 0 {
		if done, err := t.change(`UPDATE stays SET tariff = $6, folded = $7, waiting = $8, owed = $9, paid = $10
			WHERE id = $1 AND lot = $2 AND plate = $3 AND state = $4 AND began = $5`, row...); done || err != nil {
			return err
		}
	}
	return t.insert(intoStays, row...)
}

// Waiting returns the stays whose cars have lately come to an exit, and still stand there.
func (l *Ledger) Waiting(ctx context.Context) ([]uuid.UUID, error) {
	return queryAll(ctx, l.db, column[uuid.UUID], `SELECT id FROM stays WHERE waiting > 0 AND waiting > $1`, nanos(l.now().Add(-stay.Freeze)))
}

func scanFact(rows *sql.Rows) (fact.Fact, error) {
	record, err := column[[]byte](rows)
	if err != nil {
		return fact.Fact{}, err
	}
	return fact.Decode(record)
}

func factsOf(ctx context.Context, from source, id uuid.UUID) ([]fact.Fact, error) {
	return queryAll(ctx, from, scanFact, `SELECT record FROM facts WHERE stay = $1`, id.String())
}

// Facts returns a stay's facts, in no particular order.
func (l *Ledger) Facts(ctx context.Context, id uuid.UUID) ([]fact.Fact, error) {
	return factsOf(ctx, l.db, id)
}
