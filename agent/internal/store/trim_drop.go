package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

// maxAsides is how many of the latest unusable records are kept. Their senders have them all.
const maxAsides = 100

// trim drops those of a step's facts and stays that are still spent, with every key that leads to them.
func (w *writer) trim(step *Trimming) error {
	if step == nil {
		return nil
	}
	t, old := newTrimmer(w.tx, w.Tally, step.Terms), readAge[past](w.tx, oldKey)
	for _, n := range step.Spent {
		f, spent := t.spent(n)
		var err error
		switch {
		case !spent:
			continue
		case f.Stay != uuid.Nil:
			err = w.dropStay(t, f)
		default:
			err = errors.Join(w.unfile(t, f, n), t.drop(f.ID, n))
		}
		if err != nil {
			return err
		}
		// Its plate is now on a free page, where a retention period must still reach it.
		if w.Blanked++; f.ClockTrusted {
			old.Dropped = f.At
		}
	}
	return putAge(w.tx, oldKey, old)
}

func (w *writer) dropStay(t trimmer, latest fact.Fact) error {
	id := latest.Stay
	delete(w.folded, id)
	row, err := getJSON[stayRow](w.tx, staysBucket, id[:])
	for i, n := range row.Facts {
		err = errors.Join(err, t.drop(row.IDs[i], n))
	}
	for _, p := range row.Stay.Payments {
		if owner, _ := referencesBucket.get(w.tx, []byte(p.Reference)); bytes.Equal(owner, id[:]) {
			err = errors.Join(err, referencesBucket.in(w.tx).Delete([]byte(p.Reference)))
		}
	}
	gone := stay.Stay{ID: id}
	return errors.Join(err, w.recount(row.Stay, gone), w.reindex(row.Stay, gone), unsettledBucket.in(w.tx).Delete(id[:]), staysBucket.in(w.tx).Delete(id[:]))
}

// unfile removes what only a fact of no stay has put in the store.
func (w *writer) unfile(t trimmer, f fact.Fact, n uint64) (err error) {
	if body, isBooked := f.Body.(fact.Booked); isBooked {
		return errors.Join(w.forgetCar(body.With(f.Personal), n), endsBucket.in(w.tx).Delete(endKey(body.Until, n)))
	}
	if body, isTariff := f.Body.(fact.Tariff); isTariff {
		if hash := tariff.HashOf(body.Rules); isListed(w.tx, metaBucket, tariffKey(hash), n) {
			return errors.Join(tariffsBucket.in(w.tx).Delete([]byte(hash)), metaBucket.in(w.tx).Delete(tariffKey(hash)))
		}
	}
	if shiftsBucket.in(w.tx).Get(number(n)) == nil {
		return nil
	}
	// A shift's duties may outlast it with their stays, and must not fall into the time before the next.
	shift := periodBefore(w.tx, n+1)
	var duties [][]byte
	cursor := dutiesBucket.in(w.tx).Cursor()
	for key, _ := cursor.First(); key != nil && bytes.Compare(key, number(shift.before)) < 0; key, _ = cursor.Next() {
		duties = append(duties, bytes.Clone(key))
	}
	for _, key := range duties {
		err = errors.Join(err, dutiesBucket.in(w.tx).Delete(key))
	}
	return errors.Join(err, t.drop(shift.Ended.ID, shift.before))
}

// drop takes fact n out of the feed, and of what is keyed by its number or its id.
func (t trimmer) drop(id uuid.UUID, n uint64) error {
	key, feed := number(n), feedBucket.in(t.tx)
	err := errors.Join(factsBucket.in(t.tx).Delete(id[:]), dutiesBucket.in(t.tx).Delete(key), shiftsBucket.in(t.tx).Delete(key))
	if t.needsPosition(n) {
		position, _, damage := feedEntry(t.tx, n)
		return errors.Join(err, damage, feedBucket.put(t.tx, key, position.Hash[:]))
	}
	err = errors.Join(err, feed.Delete(key))
	if first, last := runAround(t.tx, n); first > 0 {
		if left, _ := feed.Cursor().Seek(number(first)); len(left) != len(key) || binary.BigEndian.Uint64(left) > last {
			err = errors.Join(err, runsBucket.in(t.tx).Delete(number(last)))
		}
	}
	return err
}

// boundAsides drops the oldest unusable records beyond maxAsides. One that is damaged counts as oldest.
func (w *writer) boundAsides() error {
	type dated struct {
		key []byte
		at  time.Time
	}
	var all []dated
	cursor := asideBucket.in(w.tx).Cursor()
	for key, _ := cursor.First(); key != nil; key, _ = cursor.Next() {
		all = append(all, dated{key: bytes.Clone(key)})
	}
	if len(all) <= maxAsides {
		return nil
	}
	for i := range all {
		var aside struct{ At time.Time }
		if value, _ := asideBucket.get(w.tx, all[i].key); json.Unmarshal(value, &aside) == nil {
			all[i].at = aside.At
		}
	}
	slices.SortFunc(all, func(a, b dated) int { return b.at.Compare(a.at) })
	for _, old := range all[maxAsides:] {
		if err := asideBucket.in(w.tx).Delete(old.key); err != nil {
			return err
		}
	}
	return nil
}
