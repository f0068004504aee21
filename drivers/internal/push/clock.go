package push

import "time"

// A camera's clock is believed once this many messages in a row, over at least
// this long, are off by the same amount. A backlog never looks like that: it
// arrives faster than it was made.
const (
	agreeingMessages = 3
	agreeingSpan     = 30 * time.Second
	agreeingWithin   = 2 * time.Second
	// maxLag keeps sums of lags from overflowing, whatever year a camera names.
	maxLag = 100 * 365 * 24 * time.Hour
)

// cameraClock works out how old a record is, though the camera's clock or the computer's may be wrong.
type cameraClock struct {
	maxAge time.Duration
	// behind is how far the camera's clock is known to be behind the computer's.
	behind time.Duration
	// lastOff is when a message last came with a time that could not be believed.
	lastOff time.Time
	// run is the latest messages that agree with each other.
	run struct {
		began time.Time
		lag   time.Duration
		count int
	}
}

// age learns from a message that has not been seen before. It is timely if its age is within maxAge either way.
func (c *cameraClock) age(stamped, now time.Time) (age time.Duration, timely bool) {
	lag := min(max(now.Sub(stamped), -maxLag), maxLag)
	c.learn(lag, now)
	// Either clock has been put right, unless this is part of a backlog from a fast camera.
	if (lag-c.behind).Abs() > c.maxAge && lag.Abs() <= c.maxAge && now.Sub(c.lastOff) > c.maxAge {
		c.behind = 0
	}
	age = lag - c.behind
	if age.Abs() > c.maxAge {
		c.lastOff = now
		return age, false
	}
	return age, true
}

func (c *cameraClock) learn(lag time.Duration, now time.Time) {
	agrees := c.run.count > 0 && (lag-c.run.lag).Abs() <= agreeingWithin
	if agrees {
		if c.run.count++; c.run.count < agreeingMessages || now.Sub(c.run.began) < agreeingSpan {
			return
		}
		c.behind = min(lag, c.run.lag)
	}
	// Starting again after each lesson follows a clock that drifts.
	c.run.began, c.run.lag, c.run.count = now, lag, 1
}
