package store

import (
	"bytes"
	"slices"
	"time"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/sync/wire"
)

// Recent is After for another gate. It leaves out what that gate would only trim, or has trimmed already.
// A gate with a cloud leaves out nothing that the cloud lacks, since the neighbour may be its only way there.
func (s *Store) Recent(position wire.Position, maxBytes int, hasCloud bool) ([]wire.Record, wire.Position, error) {
	old, err := view(s, func(tx *bolt.Tx) (past, error) { return readAge[past](tx, oldKey), nil })
	if err != nil {
		return nil, position, err
	}
	// Either date alone could be that of a clock which had jumped ahead.
	tally := s.Tally()
	old.Dropped = slices.MinFunc([]time.Time{old.Dropped, tally.Trusted.Add(-retention.History)}, time.Time.Compare)
	return s.after(position, maxBytes, func(tx *bolt.Tx, n uint64, record []byte) bool {
		if hasCloud && n > tally.Confirmed {
			return true
		}
		f, err := fact.Decode(record)
		return err != nil || !old.holds(tx, tally.Marks, f, n)
	})
}

// holds reports whether a fact belongs to the past. One that was handed back after it was trimmed is young by its number,
// and known by its date. Gates that seldom meet would otherwise pass it round for ever.
func (p past) holds(tx *bolt.Tx, marks Marks, f fact.Fact, n uint64) bool {
	if n > p.Over && p.predates(f) {
		return false
	}
	if body, isBooked := f.Body.(fact.Booked); isBooked {
		return body.Until.Before(p.Dropped) && !pricesStay(tx, body.With(f.Personal))
	}
	if f.Stay == uuid.Nil {
		return lapsed(tx, marks, f, n)
	}
	row, facts, damage := together(tx, f.Ref())
	return damage == nil && len(facts) > 0 && (p.Outlived(row.Stay, facts, slices.Max(row.Facts)) ||
		retention.Closed(row.Stay, facts) && !slices.ContainsFunc(facts, p.predates))
}

// predates reports whether a fact may have happened after all that was trimmed.
func (p past) predates(f fact.Fact) bool { return !f.ClockTrusted || f.At.After(p.Dropped) }

// listUnsettled keeps unsettledBucket up to date. Cars inside are left to the roster, which spares their commits a tree.
func (w *writer) listUnsettled(s stay.Stay, facts []fact.Fact) error {
	if s.State() == stay.Inside || retention.Closed(s, facts) {
		return unsettledBucket.in(w.tx).Delete(s.ID[:])
	}
	return unsettledBucket.put(w.tx, s.ID[:], nil)
}

// Unsettled returns, in order from after an id, up to limit of the stays that batches to this gate may have
// left a part out of: those that are not closed, but for cars that came in lately. A wrong clock only lists more, or later.
func (s *Store) Unsettled(now time.Time, after uuid.UUID, limit int) ([]wire.Digest, error) {
	return view(s, func(tx *bolt.Tx) (digests []wire.Digest, _ error) {
		// After a long time switched off, the news from others may be the only sign of the date.
		latest := now
		if last, err := factAt(tx, s.Tally().Head.N); err == nil && last.At.After(now) {
			latest = last.At
		}
		ids := s.roster.insideBeyond(latest.Add(-retention.History), now.Add(24*time.Hour))
		cursor := unsettledBucket.in(tx).Cursor()
		for key, _ := cursor.Seek(after[:]); len(key) == len(after); key, _ = cursor.Next() {
			ids = append(ids, uuid.UUID(key))
		}
		slices.SortFunc(ids, func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) })
		for _, id := range ids {
			if len(digests) == limit || bytes.Compare(id[:], after[:]) <= 0 {
				continue
			}
			if row, damage := getJSON[stayRow](tx, staysBucket, id[:]); damage == nil {
				digests = append(digests, wire.DigestOf(id, row.IDs))
			}
		}
		return digests, nil
	})
}

// insideBeyond returns the open stays that began outside a span of time.
func (r *roster) insideBeyond(from, until time.Time) (ids []uuid.UUID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	first := r.from(nanos(from))
	for _, key := range slices.Concat(r.inside[:first], r.inside[max(first, r.from(nanos(until))):]) {
		ids = append(ids, key.stay())
	}
	return ids
}

// Differing returns a stay's records, unless a neighbour's digest shows that it holds the same.
func (s *Store) Differing(theirs wire.Digest) ([]wire.Record, error) {
	return view(s, func(tx *bolt.Tx) (records []wire.Record, _ error) {
		row, facts, damage := together(tx, fact.Ref{Stay: theirs.Group})
		if s.noteDamage(damage); wire.DigestOf(theirs.Group, row.IDs) != theirs {
			for _, f := range facts {
				records = append(records, f.Record())
			}
		}
		return records, nil
	})
}
