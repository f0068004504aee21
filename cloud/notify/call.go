package notify

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// verdict is how one call ended.
type verdict int

const (
	acknowledged verdict = iota
	refused
	overloaded
	timedOut
	failed
	panicked
	abandoned // by Drop or Drain
)

// call is one attempt at a job. It holds a slot for as long as job.call points to it.
type call struct {
	pool        *Pool
	job         *job
	ctx         context.Context
	cancel      context.CancelCauseFunc
	started     time.Time
	stopTimeout func()
	group       *group
	bySubmitter bool
	borrowed    []*connection
}

type callKey struct{}

// start gives j a slot and runs its call in a new goroutine.
func (p *Pool) start(j *job) *call {
	c := p.begin(j)
	p.spawn(func() { p.run(c) })
	return c
}

// begin gives j a slot. The caller must see to it that the call is run.
func (p *Pool) begin(j *job) *call {
	c := &call{pool: p, job: j, started: p.now}
	c.ctx, c.cancel = context.WithCancelCause(context.WithValue(context.Background(), callKey{}, c))
	c.stopTimeout = p.opts.Clock.AfterFunc(j.MaxActive, func() { c.cancel(errTooSlow) })
	j.call = c
	j.attempts++
	j.dest.inFlight++
	p.inFlight++
	p.totals.Calls++
	return c
}

// run makes the call, without the lock. The deferred part also runs after a panic or runtime.Goexit.
func (p *Pool) run(c *call) {
	var err error
	v, retryAfter := panicked, time.Duration(0)
	defer func() {
		if v == panicked {
			err = p.logPanic(c.job, "Call", recover())
		}
		if result, ended := p.finish(c, v, retryAfter, err); ended {
			p.report(c.job, result)
		}
	}()
	err = c.job.Call(c.ctx)
	if err != nil && errors.Is(context.Cause(c.ctx), errTooSlow) && !errors.Is(err, errTooSlow) {
		err = fmt.Errorf("%w: %w", errTooSlow, err)
	}
	v, retryAfter = classify(err)
}

func (p *Pool) logPanic(j *job, where string, value any) error {
	err := fmt.Errorf("notify: %s panicked: %v", where, value)
	p.opts.Logger.Error("delivery panicked", "destination", j.Destination, "error", err, "stack", string(debug.Stack()))
	return err
}

func classify(err error) (v verdict, retryAfter time.Duration) {
	if err == nil {
		return acknowledged, 0
	}
	if _, ok := errors.AsType[*permanentError](err); ok {
		return refused, 0
	}
	if overload, ok := errors.AsType[*overloadError](err); ok {
		return overloaded, overload.wait
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return timedOut, 0
	}
	return failed, 0
}

// finish frees the slot of a call that has returned, and either ends its job or arranges the retry.
func (p *Pool) finish(c *call, v verdict, retryAfter time.Duration, err error) (result Result, ended bool) {
	p.lock()
	defer p.unlock()
	j := c.job
	if j.call != c {
		return Result{}, false // abandoned, and reported then
	}
	j.lastErr = err
	p.release(c, v, retryAfter)
	switch {
	case v == acknowledged:
		return p.end(j, Delivered, nil), true
	case v == refused:
		return p.end(j, Refused, nil), true
	case v == panicked || j.attempts == j.MaxAttempts:
		return p.end(j, GaveUp, nil), true
	case !j.Deadline.IsZero() && !p.now.Before(j.Deadline):
		return p.end(j, GaveUp, errDeadline), true
	case p.closed:
		return p.end(j, Closed, ErrClosed), true
	}
	p.totals.Retries++
	j.notBefore = p.now.Add(retryAfter)
	j.retry = p.after(retryAfter+backoff(j.attempts, p.random.Float64()), func() { p.makeReady(j) })
	return Result{}, false
}

// release takes back a call's slot and connections.
func (p *Pool) release(c *call, v verdict, retryAfter time.Duration) {
	c.stopTimeout()
	p.takeBack(c)
	c.cancel(nil)
	c.job.call = nil
	c.job.dest.inFlight--
	p.inFlight--
	p.scheduler.release(c, v, retryAfter)
}

func (p *Pool) makeReady(j *job) {
	j.retry, j.readySince = nil, p.now
	p.scheduler.push(j)
}
