package uplink

import (
	"errors"
	"sync"
	"time"
)

// answerWithin is how long the cloud may leave a message unanswered before the gate counts as offline.
const answerWithin = 5 * time.Second

var errSilent = errors.New("the broker is connected but the cloud does not answer; it may be down, or this gate may not be registered")

// contact works out whether the gate is in touch.
type contact struct {
	mu        sync.Mutex
	needsWord bool // whether a broker alone is not enough
	linked    bool
	// lostAt is when contact ended, or the gate started. It is zero once the other side has been heard.
	lostAt time.Time
	// askedAt is when the oldest unanswered message was sent, or zero.
	askedAt time.Time
	linkErr error
}

func (c *contact) begin(now time.Time, needsWord bool) { c.lostAt, c.needsWord = now, needsWord }

func (c *contact) up() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.linked, c.askedAt = true, time.Time{}
	if !c.needsWord {
		c.lostAt, c.linkErr = time.Time{}, nil
	}
}

// down reports whether the link had been up.
func (c *contact) down(now time.Time, cause error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lostAt = c.since(now); c.lostAt.IsZero() {
		c.lostAt = now
	}
	was := c.linked
	c.linked, c.linkErr = false, cause
	return was
}

func (c *contact) asked(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.askedAt.IsZero() {
		c.askedAt = now
	}
}

func (c *contact) heard() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.linked {
		c.lostAt, c.askedAt, c.linkErr = time.Time{}, time.Time{}, nil
	}
}

// since returns when the gate went offline, or zero if it is online.
func (c *contact) since(now time.Time) time.Time {
	if c.lostAt.IsZero() && c.overdue(now) {
		return c.askedAt.Add(answerWithin)
	}
	return c.lostAt
}

func (c *contact) overdue(now time.Time) bool {
	return c.linked && !c.askedAt.IsZero() && now.Sub(c.askedAt) >= answerWithin
}

func (c *contact) offlineFor(now time.Time) (time.Duration, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if since := c.since(now); !since.IsZero() {
		return now.Sub(since), true
	}
	return 0, false
}

// trouble says why the gate is offline. It is nil while the first attempt is still under way.
func (c *contact) trouble(now time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.overdue(now) {
		return errSilent
	}
	return c.linkErr
}
