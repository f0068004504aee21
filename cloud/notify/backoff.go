package notify

import "time"

const (
	firstBackoff = 200 * time.Millisecond
	maxBackoff   = 5 * time.Second
)

// backoff returns the wait after a number of failed attempts. Jitter, from 0 to 1, spreads it over its upper half.
func backoff(attempts int, jitter float64) time.Duration {
	wait := firstBackoff
	for ; attempts > 1 && wait < maxBackoff; attempts-- {
		wait *= 2
	}
	wait = min(wait, maxBackoff)
	return wait - time.Duration(jitter*float64(wait)/2)
}
