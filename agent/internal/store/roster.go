package store

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/google/uuid"
	bolt "go.etcd.io/bbolt"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/match"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/parking/stay"
)

// listing is a stay's value in the index of plates: its state, or toReview.
type listing string

const (
	listedInside         = listing(stay.Inside)
	unlisted             = listing(stay.Unlisted)
	toReview     listing = "review"
)

func listingOf(s stay.Stay) listing {
	if s.State() == stay.Left && s.Exit.Review > 0 {
		return toReview
	}
	return listing(s.State())
}

// relisting is one change to the index of plates.
type relisting struct {
	key     plateKey
	listing listing
	added   bool
}

// roster holds in memory the stays that are open or await review, each list from the oldest.
type roster struct {
	mu             sync.Mutex
	inside, review []plateKey
	// fresh indexes the plates of the open stays that began at or after horizon.
	fresh   *match.Index
	horizon int64
}

func (k plateKey) began() int64 { return int64(binary.BigEndian.Uint64(k.order())) }

func byOrder(a, b plateKey) int { return bytes.Compare(a.order(), b.order()) }

// readRoster lists what the roster should hold.
func readRoster(tx *bolt.Tx) (all []relisting) {
	for entry := range platesUnder(tx, nil) {
		// A damaged row is reported by whoever needs it, and must not keep the gate from starting.
		if listed, _ := entry.listing(); listed == listedInside || listed == toReview {
			all = append(all, relisting{bytes.Clone(entry.key), listed, true})
		}
	}
	slices.SortFunc(all, func(a, b relisting) int { return byOrder(a.key, b.key) })
	return all
}

// update applies changes, to an empty roster if afresh, and returns how many stays are open.
func (r *roster) update(changes []relisting, afresh bool) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if afresh {
		r.inside, r.review, r.fresh = nil, nil, &match.Index{}
	}
	for _, c := range changes {
		list := &r.review
		if c.listing == listedInside {
			list = &r.inside
		} else if c.listing != toReview {
			continue
		}
		i, listed := slices.BinarySearchFunc(*list, c.key, byOrder)
		switch {
		case c.added == listed:
			continue
		case c.added:
			*list = slices.Insert(*list, i, c.key)
		default:
			*list = slices.Delete(*list, i, i+1)
		}
		if c.listing == listedInside && c.key.began() >= r.horizon {
			r.index(c.key, c.added)
		}
	}
	return len(r.inside)
}

// index leaves out stay codes, which no camera reads.
func (r *roster) index(key plateKey, add bool) {
	switch p := plate.Plate(key.plate()); {
	case p == "" || p.CodeDigits() != "":
	case add:
		r.fresh.Add(p)
	default:
		r.fresh.Remove(p)
	}
}

// from returns where the open stays that began at or after an instant start.
func (r *roster) from(instant int64) int {
	return sort.Search(len(r.inside), func(i int) bool { return r.inside[i].began() >= instant })
}

func (r *roster) moveHorizon(to time.Time) {
	horizon := nanos(to)
	was, is := r.from(r.horizon), r.from(horizon)
	for _, key := range r.inside[min(was, is):max(was, is)] {
		r.index(key, is < was)
	}
	r.horizon = horizon
}

func nanos(t time.Time) int64 {
	if t.Unix() <= 0 {
		return 0
	}
	return t.UnixNano()
}

// Nearest matches a read against the cars that entered since a moment and have not left.
func (s *Store) Nearest(read plate.Plate, since time.Time) match.Result {
	r := &s.roster
	r.mu.Lock()
	r.moveHorizon(since)
	fresh := r.fresh
	r.mu.Unlock()
	return fresh.Match(read)
}

// Occupancy is the number of cars in the lot: the open stays begun since a moment, squared with staff's last count.
func (s *Store) Occupancy(since time.Time) int {
	from, extra := s.counted(since)
	r := &s.roster
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.inside) - r.from(from) + extra
}

// counted returns the instant from which open stays take a space, and how many cars staff found besides.
func (s *Store) counted(since time.Time) (from int64, extra int) {
	count := s.Tally().Count
	if count.At.Before(since) {
		return nanos(since), 0
	}
	return max(nanos(since), nanos(count.Before)), count.Extra
}

// Square returns the count that makes Occupancy equal cars. Where there are
// too many stays, the oldest are taken for those whose exit was missed.
func (s *Store) Square(cars int, since time.Time) fact.Counted {
	r := &s.roster
	r.mu.Lock()
	defer r.mu.Unlock()
	first := r.from(nanos(since))
	if surplus := len(r.inside) - first - cars; surplus > 0 {
		before := r.inside[first+surplus-1].began() + 1
		return fact.Counted{Cars: cars, Before: time.Unix(0, before).UTC(), Extra: cars - (len(r.inside) - r.from(before))}
	}
	return fact.Counted{Cars: cars, Extra: cars - (len(r.inside) - first)}
}

// ToReview returns up to limit of the stays whose missed exit awaits review, oldest first, and how many there are.
func (s *Store) ToReview(limit int) (ids []uuid.UUID, all int) {
	r := &s.roster
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range r.review[:min(limit, len(r.review))] {
		ids = append(ids, key.stay())
	}
	return ids, len(r.review)
}
