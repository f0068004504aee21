package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/stay"
	"github.com/boomgate/boomgate/internal/parking/tariff"
)

const (
	// TrimStep is the most stays, or facts of no stay, that one commit drops.
	TrimStep = 50
	// lookStep is the most facts that one read looks at, since a commit that grows the file waits for readers.
	lookStep = 200
	// longestQuota is more than the month for which the uses of an offer are counted.
	longestQuota = 32 * 24 * time.Hour
)

// Terms say how much history to keep.
type Terms struct {
	// Covered keeps every fact until the cloud has held it for retention.History.
	Covered bool
	// AtLeast is a time to keep everything for, where that is more than retention.History.
	AtLeast time.Duration
	// Tariffs are those of the lot file.
	Tariffs []tariff.Hash
}

// Trimming is a step of a search for history to drop. Its commit checks again that each part may go.
type Trimming struct {
	Terms
	// Spent are feed numbers: of facts of no stay, and of the latest facts of stays.
	Spent []uint64
	// Looked is how far the feed has been searched, and Done says that the rest is too young.
	Looked uint64
	Done   bool
}

// trimmer judges what may go, as of one transaction.
type trimmer struct {
	tx *bolt.Tx
	Tally
	retention.Horizons
	// validated is the horizon for stays that count towards a quota.
	validated uint64
	tariffs   []tariff.Hash
	// horizon gives that of any period, and atLeast is the shortest.
	horizon func(time.Duration) uint64
	atLeast time.Duration
}

func newTrimmer(tx *bolt.Tx, tally Tally, terms Terms) trimmer {
	age, limit := readAge[retention.Calendar](tx, calendarKey), tally.Head.N
	if terms.Covered {
		limit = min(tally.Confirmed, readAge[retention.Calendar](tx, coveredKey).Horizon(retention.History))
	}
	horizon := func(period time.Duration) uint64 { return min(limit, age.Horizon(max(period, terms.AtLeast))) }
	return trimmer{
		tx: tx, Tally: tally, tariffs: terms.Tariffs, validated: horizon(longestQuota), horizon: horizon, atLeast: max(retention.History, terms.AtLeast),
		Horizons: retention.Horizons{Over: horizon(retention.History), Open: horizon(retention.Abandoned)},
	}
}

// SearchHistory goes on with a step until it is full, done, or has read its share. It changes nothing, and holds no commit up.
func (s *Store) SearchHistory(step Trimming) (Trimming, error) {
	return view(s, func(tx *bolt.Tx) (Trimming, error) {
		t, cursor := newTrimmer(tx, s.Tally(), step.Terms), feedBucket.in(tx).Cursor()
		key, _ := cursor.Seek(number(step.Looked + 1))
		for looked := 0; looked < lookStep && len(step.Spent) < TrimStep; looked++ {
			if step.Done = len(key) != 8 || binary.BigEndian.Uint64(key) > t.Over; step.Done {
				break
			}
			step.Looked = max(step.Looked+1, binary.BigEndian.Uint64(key))
			if f, spent := t.spent(step.Looked); spent && !t.prices(f, step.Looked) {
				step.Spent = append(step.Spent, step.Looked)
			}
			key, _ = cursor.Next()
		}
		return step, nil
	})
}

// spent reports whether fact n may go, and its stay with it. The fact has no body if only its position is left.
// What is damaged stays, as evidence.
func (t trimmer) spent(n uint64) (f fact.Fact, spent bool) {
	_, record, damage := feedEntry(t.tx, n)
	if damage != nil || n > t.Over {
		return f, false
	} else if len(record) == 0 {
		return f, !t.needsPosition(n)
	}
	if f, damage = fact.Decode(record); damage != nil {
		return f, false
	}
	if body, isBooked := f.Body.(fact.Booked); isBooked {
		return f, n <= t.horizon(t.atLeast+retention.Lead(f.Header, body)) && !pricesStay(t.tx, body.With(f.Personal))
	}
	switch body, isTariff := f.Body.(fact.Tariff); {
	case f.Stay != uuid.Nil:
		return f, t.spentStay(f.Stay, n)
	case isTariff:
		// Another gate, with an older lot file, may still name a tariff that this one has done with.
		hash := tariff.HashOf(body.Rules)
		return f, !isListed(t.tx, metaBucket, tariffKey(hash), n) || n <= t.Open && !slices.Contains(t.tariffs, hash)
	case shiftsBucket.in(t.tx).Get(number(n)) != nil:
		return f, f.Body.Kind() == fact.KindShiftOpened && t.spentShift(periodBefore(t.tx, n+1))
	}
	return f, lapsed(t.tx, t.Marks, f, n) && !t.inShift(n)
}

// needsPosition reports whether a neighbour may be at n, and so be sent the whole feed again if that were forgotten.
func (t trimmer) needsPosition(n uint64) bool { return n == t.Head.N || n == t.Confirmed }

func (t trimmer) spentStay(id uuid.UUID, n uint64) bool {
	row, damage := getJSON[stayRow](t.tx, staysBucket, id[:])
	if damage != nil || len(row.Facts) == 0 || slices.Max(row.Facts) != n || len(row.Stay.Validations) > 0 && n > t.validated {
		return false
	}
	// Each search meets the cars that never left, so their facts are not read.
	if !t.Passed(row.Stay.State() == stay.Inside, n) {
		return false
	}
	facts, damage := factsAt(t.tx, row.Facts)
	return damage == nil && t.Outlived(row.Stay, facts, n) && !slices.ContainsFunc(row.Facts, t.inShift)
}

// spentShift keeps the last shift however old, since by it the store knows one that is handed back for an earlier.
func (t trimmer) spentShift(p Period) bool {
	later, _ := shiftsBucket.in(t.tx).Cursor().Seek(number(p.before + 1))
	return p.before <= t.Over && later != nil
}

// inShift reports whether a shift's report needs fact n. A report is whole or gone, unless its shift is never closed.
func (t trimmer) inShift(n uint64) bool {
	if n <= t.Open || dutiesBucket.in(t.tx).Get(number(n)) == nil {
		return false
	}
	p := periodBefore(t.tx, n)
	return p.IsShift() && !t.spentShift(p)
}

// prices reports whether a fact is the last copy of a tariff that some stay names. It reads every stay, so no commit asks.
func (t trimmer) prices(f fact.Fact, n uint64) bool {
	body, isTariff := f.Body.(fact.Tariff)
	if !isTariff {
		return false
	}
	hash := tariff.HashOf(body.Rules)
	if !isListed(t.tx, metaBucket, tariffKey(hash), n) {
		return false
	}
	cursor, named := staysBucket.in(t.tx).Cursor(), []byte(hash)
	for key, row := cursor.First(); key != nil; key, row = cursor.Next() {
		if bytes.Contains(row, named) {
			return true
		}
	}
	return false
}

// tariffKey, in metaBucket, maps a tariff to the feed number of the last fact that carried it.
func tariffKey(hash tariff.Hash) []byte { return []byte("tariff/" + hash) }

func (w *writer) keepTariff(body fact.Tariff) error {
	hash := tariff.HashOf(body.Rules)
	return errors.Join(tariffsBucket.put(w.tx, []byte(hash), body.Rules), metaBucket.put(w.tx, tariffKey(hash), number(w.Head.N)))
}

// isListed reports whether a key maps to fact n. A damaged entry may.
func isListed(tx *bolt.Tx, b bucket, key []byte, n uint64) bool {
	stored, damage := b.get(tx, key)
	return damage != nil || bytes.Equal(stored, number(n))
}

// lapsed reports whether a fact of no stay is not, or no longer, in force. Erasures and unknown kinds always are.
func lapsed(tx *bolt.Tx, marks Marks, f fact.Fact, n uint64) bool {
	switch body := f.Body.(type) {
	case fact.Pass:
		return !isListed(tx, passesBucket, body.ID[:], n)
	case fact.Blocked:
		return !isListed(tx, blocksBucket, []byte(f.Personal.Plate), n)
	case fact.Held:
		return !isListed(tx, metaBucket, holdKey(body.Lane), n)
	case fact.Counted:
		return !f.At.Equal(marks.Count.At)
	case fact.Fire:
		return !f.At.Equal(marks.Fire.At)
	}
	return retention.Passing(f)
}
