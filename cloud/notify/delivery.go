package notify

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Delivery is one thing to tell one destination.
type Delivery struct {
	// Destination names who is called. Deliveries with the same name share a queue, a window, a breaker and connections.
	Destination string
	// Key orders deliveries: those with the same Destination and Key are called one at a time, in the order submitted,
	// each after the Done of the one before has returned. An empty Key asks for no order.
	Key string

	// Call makes one attempt. It returns nil when the destination has acknowledged; any other error is retried, unless
	// [Permanent] wraps it. It must return soon after ctx is cancelled.
	Call func(ctx context.Context) error
	// Done, if set, is called exactly once when a delivery that Submit accepted has ended. By then the delivery has left
	// its destination's queue. Done may use the pool, except for Drain, and runs at the same time as other calls of Done.
	Done func(Result)

	// MaxAttempts is the number of calls after which the pool gives up: 1 never retries, and 0 sets no limit.
	MaxAttempts int
	// Deadline, if set, is when the pool gives up waiting to call or to retry. A call in flight may still finish.
	Deadline time.Time
	// MaxActive, if set, replaces [Options.MaxActive] for this delivery.
	MaxActive time.Duration
	// Hurry submits the delivery already hurried, as by [Pool.Hurry], and lets it exceed a full queue by up to 64.
	Hurry bool
}

func (d Delivery) validate() error {
	switch {
	case d.Destination == "":
		return errors.New("notify: the delivery has no Destination")
	case d.Call == nil:
		return errors.New("notify: the delivery has no Call")
	case d.MaxAttempts < 0 || d.MaxActive < 0:
		return errors.New("notify: the delivery's MaxAttempts and MaxActive cannot be negative")
	}
	return nil
}

// Outcome is how a delivery ended.
type Outcome string

const (
	// Delivered means that a call returned nil.
	Delivered Outcome = "delivered"
	// Refused means that a call returned a [Permanent] error.
	Refused Outcome = "refused"
	// GaveUp means that the delivery used up its attempts, passed its deadline, or that its call panicked.
	GaveUp Outcome = "gave_up"
	// Dropped means that [Pool.Drop] removed the delivery's destination.
	Dropped Outcome = "dropped"
	// Closed means that [Pool.Drain] ended the pool first.
	Closed Outcome = "closed"
)

// Result reports the end of a delivery.
type Result struct {
	Outcome Outcome
	// Attempts counts the calls begun. A failed or cancelled call may still have reached the destination.
	Attempts int
	// Err is nil only for [Delivered]. It wraps the last call's error, if there was one.
	Err error
}

var (
	// ErrFull is returned by Submit when the destination has no room.
	ErrFull = errors.New("notify: the destination's queue is full")
	// ErrClosed is returned by Submit once Drain has begun.
	ErrClosed = errors.New("notify: the pool is closed")

	errDropped  = errors.New("notify: the destination was dropped")
	errDeadline = errors.New("notify: the delivery's deadline passed")
	errTooSlow  = fmt.Errorf("notify: the call passed its maximum active time: %w", context.DeadlineExceeded)
)

// Permanent marks a call's error as a refusal for good: the delivery ends as [Refused]. Permanent(nil) is nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return &permanentError{err}
}

// RetryAfter marks a call's error as the destination saying that it is overloaded, as HTTP 429 does. The destination's
// window shrinks, and the retry waits at least wait, which may be 0 and is capped at an hour. RetryAfter(nil, wait) is nil.
func RetryAfter(err error, wait time.Duration) error {
	if err == nil {
		return nil
	}
	return &overloadError{err, min(max(wait, 0), time.Hour)}
}

type permanentError struct{ error }

func (e *permanentError) Unwrap() error { return e.error }

type overloadError struct {
	error
	wait time.Duration
}

func (e *overloadError) Unwrap() error { return e.error }
