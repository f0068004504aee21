package ledger

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/events"
	"github.com/boomgate/boomgate/internal/ids"
	"github.com/boomgate/boomgate/internal/parking/fact"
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
	var held *heldStay
	if f.Stay != uuid.Nil {
		// This comes first, so that the fact is not among those that are read.
		if held, err = t.memos.stays.get(t, stayKey(f.Stay)); err != nil {
			return err
		}
	}
	follows := lot.head
	lot.head = follows.Next(f.ID)
	t.memos.facts.set(factKey(lot.ID, f.ID), true)
	err = t.exec(`INSERT INTO facts VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		lot.ID, int64(lot.head.N), lot.head.Hash[:], f.ID.String(), f.Stay.String(), from, []byte(f.Record()))
	if err != nil {
		return err
	}
	t.changes.Facts = append(t.changes.Facts, Landed{Fact: f, Feed: lot.ID, From: from, follows: follows, place: lot.head})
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
		t.memos.tariffs.forget()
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
	before, s, history := t.refold(lot, held, f)
	t.changes.Facts[len(t.changes.Facts)-1].History = history
	if !before.HasExit(f) {
		if err := t.tellOfFact(lot, f, s); err != nil {
			return err
		}
	}
	return t.follow(lot, f, s)
}

func (t *tx) tellOfFact(lot *heldLot, f fact.Fact, s stay.Stay) error {
	all, err := t.allDestinations()
	if !slices.ContainsFunc(all, func(d Destination) bool { return !d.Name.IsProvider() }) {
		return err
	}
	if event, worthTelling := events.OfFact(lot.ID, f, s); worthTelling {
		return t.tellWebhooks(event)
	}
	return nil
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
	// No erasure can have named a fresh id.
	t.memos.erased.set(factKey(lot.ID, header.ID), fact.Untouched)
	f, err := fact.New(header, body, personal)
	if err == nil {
		f, err = t.key.Seal(f)
	}
	if err != nil {
		return err
	}
	return t.add(lot, f, "")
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
