package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/privacy"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// findSpan is how many facts one query reads, so that no reader keeps SQLite's log from being emptied for long.
const findSpan = 5000

// traces are where a feed names a plate, in its order.
type traces struct {
	stays []uuid.UUID
	// loose are the facts of no stay.
	loose []fact.Fact
}

// find reads part of a lot's feed. An index of every read and note would cost each car a write, for the sake of a rare request.
func (l *Ledger) find(ctx context.Context, lot string, p plate.Plate, after, upTo uint64) (found traces, err error) {
	seen := map[uuid.UUID]bool{}
	look := func(rows *sql.Rows) (none struct{}, err error) {
		var record sql.RawBytes
		if err := rows.Scan(&record); err != nil || !mayName(record, p) {
			return none, err
		}
		f, err := fact.Decode(record)
		switch {
		case err != nil || seen[f.Stay] || !privacy.Names(f.Personal, p):
		case f.Stay == uuid.Nil:
			found.loose = append(found.loose, f)
		default:
			found.stays, seen[f.Stay] = append(found.stays, f.Stay), true
		}
		return none, err
	}
	for ; err == nil && after < upTo; after += findSpan {
		select {
		case l.finding <- struct{}{}:
			_, err = queryAll(ctx, l.db, look, `SELECT record FROM facts WHERE lot = $1 AND n > $2 AND n <= $3 ORDER BY n`, lot, after, min(after+findSpan, upTo))
			<-l.finding
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return found, err
}

// mayName spares nearly every record its decoding, by reading only its personal part.
func mayName(record []byte, p plate.Plate) bool {
	_, rest, personal := bytes.Cut(record, []byte(`"personal":`))
	var who fact.Personal
	return personal && (json.NewDecoder(bytes.NewReader(rest)).Decode(&who) != nil || privacy.Names(who, p))
}

func (l *Ledger) feedLength(ctx context.Context, lot string) (uint64, error) {
	n, err := queryOne(ctx, l.hot, column[uint64], `SELECT feed_n FROM lots WHERE id = $1`, lot)
	if n == nil {
		return 0, orNotFound(err, "lot", lot)
	}
	return *n, nil
}

// asidesNaming returns the unusable records from a lot's gates that name a plate, dismissed or not.
func (l *Ledger) asidesNaming(ctx context.Context, lot string, p plate.Plate) ([]Aside, error) {
	asides, err := queryAll(ctx, l.db, scanAside, selectAside+` WHERE source IN (SELECT 'gate ' || id FROM gates WHERE lot = $1) ORDER BY key`, lot)
	return slices.DeleteFunc(asides, func(a Aside) bool {
		return !privacy.Mentions(string(a.Record), p) && !bytes.Contains(a.Record, []byte(`"`+p+`"`))
	}), err
}
