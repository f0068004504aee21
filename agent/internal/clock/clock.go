// Package clock tells the time at a booth, whose computer may have no battery clock.
package clock

import (
	"sync"
	"time"
)

// Reading is one look at the clock.
type Reading struct {
	// Wall goes into facts and prices stays.
	Wall time.Time
	// Trusted says that the system's clock is synchronised.
	Trusted bool
	// Uptime only rises, and measures timeouts.
	Uptime time.Duration
}

// Clock is safe for concurrent use.
type Clock struct {
	source func() Reading

	mu      sync.Mutex
	trusted Reading
}

// New returns a clock that, while source is not trusted, never reads earlier
// than lastTrusted and the time that it has counted since.
func New(source func() Reading, lastTrusted time.Time) *Clock {
	return &Clock{source: source, trusted: Reading{Wall: lastTrusted, Uptime: source().Uptime}}
}

func (c *Clock) Now() Reading {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.source()
	if now.Trusted {
		c.trusted = now
	} else if floor := c.trusted.Wall.Add(now.Uptime - c.trusted.Uptime); now.Wall.Before(floor) {
		now.Wall = floor
	}
	return now
}
