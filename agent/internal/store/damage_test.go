package store

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/sync/wire"
)

func tamper(t *testing.T, s *Store, change func(*bolt.Tx) error) {
	t.Helper()
	if err := s.db.Update(change); err != nil {
		t.Fatal(err)
	}
}

// flip changes one bit of a stored value.
func flip(b bucket, key []byte) func(*bolt.Tx) error {
	return func(tx *bolt.Tx) error {
		value := bytes.Clone(b.in(tx).Get(key))
		value[len(value)/2] ^= 1
		return b.in(tx).Put(key, value)
	}
}

var firstStay, secondStay = uuid.UUID{1}, uuid.UUID{2}

func TestDamageIsNeverReadAsData(t *testing.T) {
	for name, damage := range map[string]func(*bolt.Tx) error{
		"a bit of the stay":   flip(staysBucket, firstStay[:]),
		"a bit of its tariff": flip(tariffsBucket, []byte(entry.Tariff)),
		"the stay is gone":    func(tx *bolt.Tx) error { return staysBucket.in(tx).Delete(firstStay[:]) },
		"another's row in its place": func(tx *bolt.Tx) error {
			return staysBucket.in(tx).Put(firstStay[:], bytes.Clone(staysBucket.in(tx).Get(secondStay[:])))
		},
	} {
		s := opened(t, about(0, "", 0, fact.Tariff{Rules: hourly}), about(1, "A1", 0, entry), about(2, "B2", 0, entry))
		tamper(t, s, damage)
		if got, err := s.Latest("A1"); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		if got := must(reopened(t, s).Latest("A1")); got == nil || got.Rules == nil {
			t.Errorf("%s: the next start has not mended it: %+v", name, got)
		}
	}
}

func TestADamagedStayHoldsUpNoOtherRecord(t *testing.T) {
	for name, damage := range map[string]func(*bolt.Tx) error{
		"its row": flip(staysBucket, firstStay[:]), "one of its facts": flip(feedBucket, number(1)),
	} {
		t.Run(name, func(t *testing.T) {
			s := opened(t, about(1, "A1", 0, entry), about(2, "B2", 0, entry))
			tamper(t, s, damage)
			batch := []fact.Fact{about(1, "A1", 1, cash), about(3, "C3", 1, entry)}
			commit(t, s, batch...)
			commit(t, s, batch...)
			if s.Tally().Head.N != 4 || must(s.Latest("C3")) == nil || !errors.Is(s.Damage(), ErrDamaged) {
				t.Errorf("%d facts are stored, with damage %v", s.Tally().Head.N, s.Damage())
			}
			if got, err := s.Latest("A1"); !errors.Is(err, ErrDamaged) {
				t.Errorf("the stay reads as %+v, without its payment", got)
			}
		})
	}
}

func TestADamagedFactDoesNotBlockTheFeed(t *testing.T) {
	lost, next := about(1, "A1", 0, entry), about(2, "B2", 0, entry)
	s := opened(t, lost, next)
	tamper(t, s, flip(feedBucket, number(1)))
	records, to, err := s.After(wire.Position{}, 1)
	if err != nil || to != s.Tally().Head || !cmp.Equal(records, []wire.Record{next.Record()}) || s.Damage() == nil {
		t.Errorf("got %s up to %d, %v, with damage %v", records, to.N, err, s.Damage())
	}
	if must(s.Holds(wire.Position{}.Next(lost.ID))) {
		t.Error("a position that cannot be checked is held")
	}
}

func TestDamagedBookkeepingIsRebuilt(t *testing.T) {
	for want, change := range map[string]func(*bolt.Tx) error{
		"fails its checksum": flip(metaBucket, formatKey),
		"it has no meta":     func(tx *bolt.Tx) error { return tx.DeleteBucket([]byte(metaBucket)) },
	} {
		s := opened(t, about(1, "A1", 0, entry))
		tamper(t, s, change)
		if rebuild := reopened(t, s).Tally().Rebuild; !strings.Contains(rebuild.Why, want) || rebuild.Saved != 1 {
			t.Errorf("got %+v, want %q", rebuild, want)
		}
	}
}
