package control

import (
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

const (
	// maxCars is the most that a lot can be said to hold.
	maxCars = 1_000_000
	// recount is how long the same number is taken for a repeat of the last count.
	recount = 10 * time.Second
)

// free is nil for a lot with no capacity.
func (c *Control) free(p *policy.Policy, now time.Time) *int {
	since := p.FreshSince(now)
	awaited := c.Journal.Store.Awaited(since, now)
	// A slot begins and ends with no fact to tell the pages.
	if c.awaited.Swap(int64(awaited)) != int64(awaited) {
		c.Shown.Ring()
	}
	return p.Free(c.Journal.Store.Occupancy(since) + awaited)
}

// Count records how many cars staff found in the lot.
func (c *Control) Count(ctx context.Context, cars int) error {
	if cars < 0 || cars > maxCars {
		return ErrInvalid.because("count_range", "Max", strconv.Itoa(maxCars))
	}
	c.till.Lock()
	defer c.till.Unlock()
	author := c.authorFor(ctx)
	fresh, last := c.Policy().FreshSince(author.Clock.Wall), c.Journal.Store.Tally().Count
	if last.Cars == cars && author.Clock.Wall.Sub(last.At).Abs() < recount && c.Journal.Store.Occupancy(fresh) == cars {
		return nil
	}
	return c.write(author, draft{body: c.Journal.Store.Square(cars, fresh)})
}

// setFire takes effect in the lanes at once. The fact follows.
func (c *Control) setFire(active bool) {
	c.fire.Store(&active)
	c.Landed.Ring()
}

func (c *Control) burning() bool {
	active := c.fire.Load()
	return active != nil && *active
}

// watchFire records each change of the fire input, and afterwards asks for the cars to be counted.
func (c *Control) watchFire(ctx context.Context) {
	changed, stop := c.Landed.Listen()
	defer stop()
	recorded := c.Journal.Store.Tally().Fire.Active
	for {
		if active := c.fire.Load(); active != nil && *active != recorded {
			recorded = *active
			if f, err := c.author(c.Policy()).Fact(uuid.Nil, fact.Fire{Active: recorded}, fact.Personal{}); err == nil {
				c.Journal.Keep(f)
			}
		}
		marks := c.Journal.Store.Tally().Marks
		c.Alarms.Set(c.burning(), alarm.Alarm{Code: alarm.Fire, Severity: alarm.Critical,
			Text: "The fire alarm is on. Cars leave without paying, and none is let in."})
		c.Alarms.Set(!c.burning() && c.Policy().Capacity > 0 && marks.Fire.At.After(marks.Count.At), alarm.Alarm{Code: alarm.Count, Severity: alarm.Warning,
			Text: "Cars may have left unseen during the fire alarm. Count them, and correct the free spaces."})
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}
