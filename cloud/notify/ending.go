package notify

import (
	"cmp"
	"fmt"
)

// end takes j out of its destination, whatever its state. The caller must see to it that the result is reported.
func (p *Pool) end(j *job, outcome Outcome, cause error) Result {
	switch {
	case j.call != nil:
		j.call.cancel(cause)
		p.release(j.call, abandoned, 0)
	case j.queuedAt != nil:
		p.scheduler.remove(j)
	}
	j.retry.stop()
	j.deadline.stop()
	j.ended = true
	j.dest.held.Remove(j.heldAt)
	j.dest.lastUsed = p.now
	p.totals.count(outcome)

	err := cmp.Or(cause, j.lastErr)
	if cause != nil && j.lastErr != nil {
		err = fmt.Errorf("%w; last error: %w", cause, j.lastErr)
	}
	return Result{Outcome: outcome, Attempts: j.attempts, Err: err}
}

// abort ends jobs ahead of time, and reports them in order from another goroutine.
func (p *Pool) abort(jobs []*job, outcome Outcome, cause error) {
	if len(jobs) == 0 {
		return
	}
	results := make([]Result, len(jobs))
	for i, j := range jobs {
		results[i] = p.end(j, outcome, cause)
	}
	p.spawn(func() {
		for i, j := range jobs {
			p.report(j, results[i])
		}
	})
}

// expire gives up on a job at its deadline. A job in flight is judged when its call returns.
func (p *Pool) expire(j *job) {
	if j.call == nil {
		p.abort([]*job{j}, GaveUp, errDeadline)
	}
}

// report runs Done, without the lock. Only then does the job stop counting towards TotalLimit, which bounds the
// goroutines that a slow Done can pile up.
func (p *Pool) report(j *job, result Result) {
	defer func() {
		if value := recover(); value != nil {
			_ = p.logPanic(j, "Done", value) // there is nobody left to tell
		}
		p.lock()
		defer p.unlock()
		if next := p.keys.remove(j); next != nil && !next.ended {
			p.makeReady(next)
		}
		if p.held--; p.held == 0 && p.closed {
			close(p.drained)
		}
	}()
	if j.Done != nil {
		j.Done(result)
	}
}
