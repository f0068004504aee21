package sales

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/cloud/internal/bays"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/redisholds"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

const (
	// redisWithin is how long a buyer waits for a Redis that hangs. Those who come after do not wait at all.
	redisWithin = time.Second
	// mendEvery is how often Redis is compared with the ledger, for a slot that somebody is looking at.
	mendEvery = 2 * time.Second
)

var errAway = errors.New("it is not being asked")

// front is the holds of a cloud that has Redis. Redis decides between buyers and draws the map, so a loser never reaches
// the database. The winner's hold is also stored with its booking, where a late payment must find it. So whatever
// Redis forgets or invents, the worst is a wrong colour or a wrong refusal until the next mending.
type front struct {
	redis  *redisholds.Holds
	ledger ledger.Holds
	alarms *alarm.Set
	now    func() time.Time
	within time.Duration
	away   atomic.Bool

	mu sync.Mutex
	// ended are the holds that the ledger has ended, and Redis has not been told of.
	ended  []bays.Booking
	mended map[uuid.UUID]mending
}

// mending is a slot's last. Its strays were in Redis alone, as a hold also is just before it is stored.
type mending struct {
	at     time.Time
	strays map[uuid.UUID]bays.Booking
}

func (f *front) Take(ctx context.Context, hold bays.Hold) error {
	if err := f.ask(ctx, func(ctx context.Context) error { return f.redis.Take(ctx, hold) }); bays.ReasonOf(err) != "" {
		return err
	}
	err := f.ledger.Take(ctx, hold)
	if err != nil {
		_ = f.ask(ctx, func(ctx context.Context) error { return f.redis.Release(ctx, hold.Booking) }) // Mending makes up for a failure.
	}
	return err
}

func (f *front) Release(ctx context.Context, b bays.Booking) error {
	err := f.ledger.Release(ctx, b)
	if err == nil {
		_ = f.ask(ctx, func(ctx context.Context) error { return f.redis.Release(ctx, b) }) // As in Take.
	}
	return err
}

func (f *front) Held(ctx context.Context, slot uuid.UUID) (held []string, err error) {
	if mended, err := f.mend(ctx, slot); err != nil {
		return nil, err
	} else if mended {
		err = f.ask(ctx, func(ctx context.Context) (err error) {
			held, err = f.redis.Held(ctx, slot)
			return err
		})
		if err == nil {
			return held, nil
		}
	}
	return f.ledger.Held(ctx, slot)
}

// end notes holds that have ended. It runs on the ledger's writer, so Redis is told only when it is next asked something.
func (f *front) end(bookings []bays.Booking) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ended = append(f.ended, bookings...)
}

// ask runs a call to Redis, unless that has failed since it was last checked.
func (f *front) ask(ctx context.Context, call func(context.Context) error) error {
	if f.away.Load() {
		return errAway
	}
	return f.try(ctx, call)
}

func (f *front) try(ctx context.Context, call func(context.Context) error) (err error) {
	// A buyer who leaves says nothing about Redis.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), f.within)
	defer cancel()
	f.mu.Lock()
	ended := f.ended
	f.ended = nil
	f.mu.Unlock()
	if len(ended) > 0 {
		err = f.redis.Amend(ctx, ended, nil)
	}
	if err == nil {
		err = call(ctx)
	}
	if err != nil && bays.ReasonOf(err) == "" {
		f.away.Store(true)
		// The words of the first failure stand, so that an outage is told of once.
		if !f.alarms.Stands(alarm.Redis, "") {
			f.alarms.Raise(alarm.Alarm{
				Code: alarm.Redis, Severity: alarm.Warning,
				Text: fmt.Sprintf("Redis is failing (%.200s). Bays are still sold, with their holds in the ledger alone.", err),
			})
		}
	}
	return err
}

// check finds out whether Redis works, and takes it back into use if so.
func (f *front) check(ctx context.Context) {
	if f.try(ctx, f.redis.Check) != nil {
		return
	}
	f.mu.Lock()
	back := f.away.Swap(false)
	for slot, last := range f.mended {
		if back || f.now().Sub(last.at).Abs() > idleFor {
			delete(f.mended, slot)
		}
	}
	f.mu.Unlock()
	f.alarms.Clear(alarm.Redis, "")
}

// mend gives Redis the holds of a slot that it lacks, and takes away those that it alone has had twice running.
// It reports false if Redis failed.
func (f *front) mend(ctx context.Context, slot uuid.UUID) (bool, error) {
	f.mu.Lock()
	last, next := f.mended[slot], mending{at: f.now()}
	f.mu.Unlock()
	if next.at.Sub(last.at).Abs() < mendEvery {
		return true, nil
	}
	failure := f.ask(ctx, func(ctx context.Context) (err error) {
		next.strays, err = f.redis.Standing(ctx, slot)
		return err
	})
	if failure != nil {
		return false, nil //nolint:nilerr // The ledger answers instead.
	}
	missing, err := f.ledger.Standing(ctx, slot)
	if err != nil {
		return false, err
	}
	missing = slices.DeleteFunc(missing, func(hold bays.Hold) bool {
		stray, names := next.strays[hold.ID], hold.Names()
		had := len(stray.Bays)
		stray.Bays = slices.DeleteFunc(stray.Bays, func(b bays.Booked) bool { return slices.Contains(names, b.Bay) })
		if next.strays[hold.ID] = stray; len(stray.Bays) == 0 {
			delete(next.strays, hold.ID)
		}
		return had-len(stray.Bays) == len(names)
	})
	var ended []bays.Booking
	for id, stray := range next.strays {
		if _, again := last.strays[id]; again {
			ended = append(ended, stray)
		}
	}
	f.mu.Lock()
	f.mended[slot] = next
	f.mu.Unlock()
	return f.ask(ctx, func(ctx context.Context) error { return f.redis.Amend(ctx, ended, missing) }) == nil, nil
}
