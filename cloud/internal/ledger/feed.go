package ledger

import (
	"context"
	"database/sql"
	"errors"
	"sync"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	// smallestRecord is about the size of the shortest fact. It turns a limit in bytes into one in rows.
	smallestRecord = 200
	// decodeAtOnce is how many records are worth a goroutine.
	decodeAtOnce = 64
)

type hashScanner struct{ into *wire.Hash }

func hashInto(position *wire.Position) sql.Scanner { return hashScanner{&position.Hash} }

func (h hashScanner) Scan(stored any) error {
	hash, ok := stored.([]byte)
	if !ok || len(hash) != len(h.into) {
		return errors.New("a stored position is malformed")
	}
	*h.into = wire.Hash(hash)
	return nil
}

func scanPosition(rows *sql.Rows) (position wire.Position, err error) {
	err = rows.Scan(&position.N, hashInto(&position))
	return position, err
}

// Feed is a lot's facts as a replica.Store that faces one of its gates.
type Feed struct {
	ledger *Ledger
	gate   Gate
}

func (l *Ledger) Feed(gate Gate) Feed { return Feed{l, gate} }

func (f Feed) Holds(ctx context.Context, position wire.Position) (bool, error) {
	if position.N == 0 {
		return position == wire.Position{}, nil
	}
	ours, err := queryOne(ctx, f.ledger.hot, scanPosition, `SELECT n, hash FROM facts WHERE lot = $1 AND n = $2`, f.gate.Lot, int64(position.N))
	return ours != nil && *ours == position, err
}

func (f Feed) After(ctx context.Context, position wire.Position, maxBytes int) ([]wire.Record, wire.Position, error) {
	records, to, err := f.following(ctx, position, maxBytes)
	if err == nil && len(records) > 0 {
		records, err = f.withoutOld(ctx, position.N, records)
	}
	return records, to, err
}

func (f Feed) following(ctx context.Context, position wire.Position, maxBytes int) (records []wire.Record, to wire.Position, err error) {
	rows, err := f.ledger.hot.QueryContext(ctx, `SELECT n, hash, record FROM facts WHERE lot = $1 AND n > $2 ORDER BY n LIMIT $3`,
		f.gate.Lot, position.N, 1+maxBytes/smallestRecord)
	if err != nil {
		return nil, position, err
	}
	defer rows.Close()
	to = position
	for size := 0; size < maxBytes && rows.Next(); {
		var record []byte
		if err := rows.Scan(&to.N, hashInto(&to), &record); err != nil {
			return nil, position, err
		}
		records, size = append(records, record), size+len(record)
	}
	return records, to, rows.Err()
}

func (f Feed) Position(ctx context.Context) (wire.Position, error) {
	position, err := queryOne(ctx, f.ledger.hot, scanPosition, `SELECT position_n, position_hash FROM gates WHERE id = $1`, f.gate.ID)
	if position == nil {
		return wire.Position{}, orNotFound(err, "gate", f.gate.ID)
	}
	return *position, nil
}

func (f Feed) Accept(ctx context.Context, records []wire.Record, to *wire.Position) (err error) {
	var from wire.Position
	if to != nil {
		if from, err = f.Position(ctx); err != nil {
			return err
		}
	}
	return f.accept(ctx, records, from, to)
}

// accept stores the records, but moves the position only from where they begin. So it never passes over what a database has lost.
func (f Feed) accept(ctx context.Context, records []wire.Record, from wire.Position, to *wire.Position) error {
	// Decoding comes first, since the writer is the one thing that every lot shares.
	facts, unusable := f.decode(records)
	return f.ledger.submit(ctx, &write{batch: &batch{from: f.gate, facts: facts}, work: func(t *tx) error {
		lot, err := t.lot(f.gate.Lot)
		for i := 0; err == nil && i < len(unusable); i++ {
			err = t.setAside(unusable[i])
		}
		if err == nil {
			err = f.receiveAll(t, lot, facts)
		}
		if err != nil || to == nil {
			return err
		}
		return t.exec(`UPDATE gates SET position_n = $3, position_hash = $4 WHERE id = $1 AND lot = $2 AND position_hash = $5`,
			f.gate.ID, lot.ID, int64(to.N), to.Hash[:], from.Hash[:])
	}})
}

// decode shares a large batch among the cores, which have little else to do until the writer has it.
func (f Feed) decode(records []wire.Record) (facts []fact.Fact, unusable []Aside) {
	decoded, faults := make([]fact.Fact, len(records)), make([]error, len(records))
	decodePart := func(from int) {
		for i := from; i < min(from+decodeAtOnce, len(records)); i++ {
			if decoded[i], faults[i] = fact.Decode(records[i]); faults[i] == nil {
				faults[i] = decoded[i].CheckLot(f.gate.Lot)
			}
		}
	}
	var others sync.WaitGroup
	for from := decodeAtOnce; from < len(records); from += decodeAtOnce {
		others.Go(func() { decodePart(from) })
	}
	decodePart(0)
	others.Wait()

	facts = decoded[:0]
	for i, fault := range faults {
		if fault == nil {
			facts = append(facts, decoded[i])
		} else {
			unusable = append(unusable, f.aside(records[i], fault))
		}
	}
	return facts, unusable
}

func (f Feed) receiveAll(t *tx, lot *heldLot, facts []fact.Fact) error {
	for _, next := range facts {
		fault, err := t.receive(lot, next, f.gate.ID)
		if err == nil && fault != nil {
			err = t.setAside(f.aside(next.Record(), fault))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f Feed) aside(record wire.Record, fault error) Aside {
	return Aside{Kind: AsideFact, Source: "gate " + f.gate.ID, Reason: fault.Error(), Record: record}
}

// receive adds a fact from a gate or, where gate is empty, from the lot's provider, unless it is known already or may not be delivered.
func (t *tx) receive(lot *heldLot, f fact.Fact, gate string) (fault, err error) {
	if known, err := t.knows(lot, f); known || err != nil {
		return nil, err
	}
	if fault, err := t.overreach(lot, f, gate); fault != nil || err != nil {
		return fault, err
	}
	if err := t.add(lot, f, gate); err != nil {
		return nil, err
	}
	return nil, t.takeBack(lot, f)
}

func (t *tx) knows(lot *heldLot, f fact.Fact) (bool, error) {
	return t.memos.facts.get(t, factKey(lot.ID, f.ID))
}

func factKey(lot string, id uuid.UUID) key { return key{lot, id.String()} }
