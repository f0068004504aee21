package store

import (
	"errors"
	"slices"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// Aging is a step of retention: a calendar to store, and what to look at with it.
type Aging struct {
	Calendar retention.Calendar
	Sweep    retention.Sweep
	// Bookings are some of the ExpiredBookings.
	Bookings []uint64
}

func (s *Store) Calendar() (retention.Calendar, error) {
	return view(s, func(tx *bolt.Tx) (retention.Calendar, error) {
		return getJSON[retention.Calendar](tx, agesBucket, calendarKey)
	})
}

func (w *writer) age(step Aging) error {
	for n := step.Sweep.From + 1; n <= step.Sweep.To; n++ {
		// Damage is reported by whoever needs the fact.
		f, damage := factAt(w.tx, n)
		if damage != nil || !expired(w.tx, f, n, step.Sweep.Horizons) {
			continue
		}
		if err := w.blank(f.Ref(), func(fact.Fact) fact.Depth { return fact.Wholly }); err != nil {
			return err
		}
	}
	if err := errors.Join(w.expireBookings(step.Bookings), w.cover(step.Calendar)); err != nil {
		return err
	}
	return putJSON(w.tx, agesBucket, calendarKey, step.Calendar)
}

// expired deals with a stay at its latest fact.
func expired(tx *bolt.Tx, f fact.Fact, n uint64, by retention.Horizons) bool {
	if f.Stay == uuid.Nil {
		return retention.Lapses(f)
	}
	row, facts, damage := together(tx, f.Ref())
	return damage == nil && slices.Index(row.Facts, n) == len(row.Facts)-1 && by.Expired(retention.NeedOf(row.Stay, facts), n)
}

// Age is where a stay stands against a period.
type Age int

const (
	// Unknown is a stay that is not here, or cannot be read.
	Unknown Age = iota
	// Young has a fact within the period, or is still inside.
	Young
	Old
)

func (s *Store) AgeOf(id uuid.UUID, by retention.Horizons) Age {
	switch row, damage := view(s, func(tx *bolt.Tx) (stayRow, error) { return getJSON[stayRow](tx, staysBucket, id[:]) }); {
	case damage != nil || len(row.Facts) == 0:
		return Unknown
	case by.Passed(row.Stay.State() == stay.Inside, slices.Max(row.Facts)):
		return Old
	}
	return Young
}
