package disk

import "time"

// Patience is the longest that a gate waits for a write before it takes its disk for stalled.
const Patience = 2 * time.Second

// Answers runs work, and reports whether it has ended in time. If not it goes on, since nothing can call off a write.
func Answers(within time.Duration, work func()) bool {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		work()
	}()
	select {
	case <-ended:
		return true
	case <-time.After(within):
		return false
	}
}
