package sales

import (
	"context"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
)

const (
	// pushEvery is how often a busy slot's map is read again, however many are looking at it.
	pushEvery = 100 * time.Millisecond
	// quietFor is that for a slot in which this process has seen no change. It shows lapses, and other processes' sales.
	quietFor = 500 * time.Millisecond
	idleFor  = time.Minute
)

// cachedMap is one slot's. Its lock is held while it is read again, so that one reader serves all.
type cachedMap struct {
	mu     sync.Mutex
	latest *bays.Map
	readAt time.Time
	// touched says that a booking has changed since, and outdated that the next reader must see a change.
	touched, outdated atomic.Bool
}

type mapCache struct{ bySlot sync.Map }

func (c *mapCache) of(slot uuid.UUID) *cachedMap {
	cached, _ := c.bySlot.Load(slot)
	m, _ := cached.(*cachedMap)
	return m
}

func (c *mapCache) touch(slot uuid.UUID) {
	if m := c.of(slot); m != nil {
		m.touched.Store(true)
	}
}

func (c *mapCache) outdate(slot uuid.UUID) {
	if m := c.of(slot); m != nil {
		m.outdated.Store(true)
	}
}

func (c *mapCache) outdateAll() {
	for slot := range c.bySlot.Range {
		c.outdate(slot.(uuid.UUID))
	}
}

// markHeld shows a new hold at once, with no reading.
func (c *mapCache) markHeld(b bays.Booking) {
	if m := c.of(b.Slot); m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.latest != nil {
			m.latest = m.latest.With(b.Names(), bays.BayHeld)
		}
	}
}

func (c *mapCache) forgetIdle(now time.Time) {
	for slot, cached := range c.bySlot.Range {
		if m := cached.(*cachedMap); m.mu.TryLock() {
			if now.Sub(m.readAt).Abs() > idleFor {
				c.bySlot.Delete(slot)
			}
			m.mu.Unlock()
		}
	}
}

// Map returns a slot and its bays, at most half a second old. It is cheap, and gives the same pointer while nothing changes.
func (s *Service) Map(ctx context.Context, slot uuid.UUID) (*bays.Map, error) {
	m := s.maps.of(slot)
	if m == nil {
		cached, _ := s.maps.bySlot.LoadOrStore(slot, &cachedMap{})
		m = cached.(*cachedMap)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	was, now := m.latest, s.Now()
	if age := now.Sub(m.readAt).Abs(); was != nil && !m.outdated.Load() && (age < pushEvery || age < quietFor && !m.touched.Load()) {
		return was, nil
	}
	m.touched.Store(false)
	m.outdated.Store(false)
	is, err := s.readMap(ctx, slot, was)
	switch {
	case err != nil:
		s.maps.bySlot.CompareAndDelete(slot, m)
		m.outdated.Store(true)
		return nil, err
	case was != nil && was.Revision == is.Revision && was.State == is.State && was.Limits == is.Limits && slices.Equal(was.Rows, is.Rows):
		is = was
	}
	m.latest = is
	// Its age runs from the end of the reading. After a slow one, each caller in the queue would otherwise read it again.
	m.readAt = s.Now()
	return is, nil
}

// FreshMap is Map as things stand now, for a caller who is not one of a crowd.
func (s *Service) FreshMap(ctx context.Context, slot uuid.UUID) (*bays.Map, error) {
	s.maps.outdate(slot)
	return s.Map(ctx, slot)
}

func (s *Service) readMap(ctx context.Context, id uuid.UUID, was *bays.Map) (_ *bays.Map, err error) {
	var slot bays.Slot
	if was == nil {
		slot, err = s.Ledger.Slot(ctx, id)
	} else {
		slot, err = s.Ledger.SlotSince(ctx, was.Slot)
	}
	if err != nil {
		return nil, err
	}
	lot, err := s.Ledger.Lot(ctx, slot.Lot)
	if err != nil {
		return nil, err
	}
	// In this order, a bay that is paid for meanwhile is never shown free.
	held, err := s.holds.Held(ctx, id)
	if err != nil {
		return nil, err
	}
	sold, err := s.Ledger.Sold(ctx, slot)
	return bays.MapOf(slot, bays.LimitsOf(lot.Bays), sold, held, s.Now()), err
}

// Watch yields a slot's map, and then each change of it, ten a second at most. It ends with ctx, or after an error.
func (s *Service) Watch(ctx context.Context, slot uuid.UUID) iter.Seq2[*bays.Map, error] {
	return func(yield func(*bays.Map, error) bool) {
		tick := time.NewTicker(pushEvery)
		defer tick.Stop()
		var last *bays.Map
		for {
			m, err := s.Map(ctx, slot)
			if ctx.Err() != nil || (m != last || err != nil) && (!yield(m, err) || err != nil) {
				return
			}
			last = m
			select {
			case <-tick.C:
			case <-ctx.Done():
				return
			}
		}
	}
}
