package store

import (
	"maps"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/instant"
	"github.com/boomgate/boomgate/internal/parking/pass"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

// diary holds in memory the bookings that are not over, and what they take off the free count. That is worked
// out anew only when a booking comes, begins or ends, or a booked car moves, so other cars pay nothing for it.
type diary struct {
	mu sync.Mutex
	// passes is nil until it is read. It has each one that ends after floor.
	passes map[bookedBay]pass.Bay
	floor  time.Time

	// The rest is good from floor until next, which a change brings forward.
	next time.Time
	// bays counts those that are booked now, and cars has each car's.
	bays int
	cars map[plate.Plate][]place
	// taken has, newest first, when each open stay began that accounts for one of those bays.
	taken []int64
}

type bookedBay struct {
	booking uuid.UUID
	bay     string
}

// place is a bay on the ground. Slots that follow each other both have it while the later one's car may come early.
type place struct{ zone, bay string }

// update takes in a commit.
func (d *diary) update(booked []pass.Bay, relisted []relisting, afresh bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if afresh {
		d.passes = nil
	}
	if d.passes == nil {
		return
	}
	d.note(booked)
	if slices.ContainsFunc(relisted, func(c relisting) bool { return d.cars[plate.Plate(c.key.plate())] != nil }) {
		d.next = time.Time{}
	}
}

func (d *diary) note(states []pass.Bay) {
	for _, b := range states {
		key := bookedBay{b.Booking, b.Name}
		was := d.passes[key]
		if b.Revision < was.Revision {
			continue
		}
		// A sale for next week changes nothing until then.
		if d.passes[key], d.next = b, instant.Earlier(d.next, b.Good().From); was.Holds(d.floor) {
			d.next = time.Time{}
		}
	}
}

func (d *diary) recount(r *roster, now time.Time) {
	d.floor, d.next, d.cars, d.taken = now, pass.Forever, map[plate.Plate][]place{}, nil
	maps.DeleteFunc(d.passes, func(_ bookedBay, b pass.Bay) bool { return !b.Until.After(now) })
	empty := map[place]bool{}
	for _, b := range d.passes {
		change := b.Good().From
		if at := (place{b.Zone, b.Name}); b.Holds(now) {
			empty[at], d.cars[b.Plate], change = true, append(d.cars[b.Plate], at), b.Until
		}
		if change.After(now) && change.Before(d.next) {
			d.next = change
		}
	}
	delete(d.cars, "")
	if d.bays = len(empty); d.bays == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	counted := map[string]bool{}
	for _, key := range slices.Backward(r.inside) {
		own := d.cars[plate.Plate(key.plate())]
		if i := slices.IndexFunc(own, func(at place) bool { return empty[at] }); i >= 0 && !counted[string(key.plate())] {
			empty[own[i]], counted[string(key.plate())], d.taken = false, true, append(d.taken, key.began())
		}
	}
}

// Awaited counts the bays that are booked at an instant, and whose cars are not among those that Occupancy counts.
func (s *Store) Awaited(since, now time.Time) int {
	// A reading of the monotonic clock would hide a step of the wall clock.
	now = now.Round(0)
	d := &s.diary
	d.mu.Lock()
	defer d.mu.Unlock()
	// Callers read the clock before they take the lock, so a moment's lag is no clock that was set back.
	if lag := d.floor.Sub(now); lag > 0 && lag < time.Second {
		now = d.floor
	}
	if d.passes == nil || now.Before(d.floor) {
		states, damage := view(s, func(tx *bolt.Tx) ([]pass.Bay, error) {
			states, damage := baysUnder(tx, endsBucket, nil, now)
			s.noteDamage(damage)
			return states, nil
		})
		if damage != nil {
			return 0
		}
		d.passes, d.next = map[bookedBay]pass.Bay{}, time.Time{}
		d.note(states)
	}
	if !now.Before(d.next) {
		d.recount(&s.roster, now)
	}
	from, _ := s.counted(since)
	return d.bays - sort.Search(len(d.taken), func(i int) bool { return d.taken[i] < from })
}
