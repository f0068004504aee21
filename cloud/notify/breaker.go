package notify

import "time"

// Breaker is the state of a destination's breaker.
type Breaker string

const (
	// BreakerClosed lets calls through.
	BreakerClosed Breaker = "closed"
	// BreakerOpen holds calls back until the next probe is due.
	BreakerOpen Breaker = "open"
	// BreakerProbing lets one call through, to learn whether the destination is back.
	BreakerProbing Breaker = "probing"
)

const (
	breakerFailures = 5
	// Probes are spaced by probePause plus a random part of probeJitter.
	probePause  = 500 * time.Millisecond
	probeJitter = time.Second
)

// breaker stops calls to a destination that keeps failing. Its owner keeps the time between probes.
type breaker struct {
	failures int // since the last answer
	paused   bool
}

func (b *breaker) state() Breaker {
	switch {
	case b.failures < breakerFailures:
		return BreakerClosed
	case b.paused:
		return BreakerOpen
	default:
		return BreakerProbing
	}
}

// allows reports whether a call may start beside those in flight.
func (b *breaker) allows(inFlight int) bool {
	state := b.state()
	return state == BreakerClosed || state == BreakerProbing && inFlight == 0
}

// answered records that the destination answered, and reports whether that closed the breaker.
func (b *breaker) answered() bool {
	wasClosed := b.state() == BreakerClosed
	*b = breaker{}
	return !wasClosed
}

// failed records a failure, and reports whether a pause begins.
func (b *breaker) failed() bool {
	b.failures++
	if b.state() != BreakerProbing {
		return false
	}
	b.paused = true
	return true
}

// pauseOver lets the next probe through.
func (b *breaker) pauseOver() { b.paused = false }
