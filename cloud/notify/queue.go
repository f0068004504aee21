package notify

import (
	"container/list"
	"time"
)

// job is a delivery that the pool holds.
type job struct {
	Delivery
	dest      *destination
	submitted time.Time
	attempts  int
	lastErr   error
	ended     bool

	heldAt *list.Element // in dest.held

	// A job is behind another of its key, or else in exactly one of these three states.
	queuedAt *list.Element // ready, and waiting for a slot
	call     *call         // in flight
	retry    *timer        // waiting to be retried

	readySince time.Time
	notBefore  time.Time // as the destination asked
	deadline   *timer
}

// queue holds ready jobs: the hurried ones first, and otherwise in order of arrival.
type queue struct {
	hurried, ordinary list.List
}

func (q *queue) len() int { return q.hurried.Len() + q.ordinary.Len() }

func (q *queue) push(j *job) {
	if j.Hurry {
		j.queuedAt = q.hurried.PushBack(j)
	} else {
		j.queuedAt = q.ordinary.PushBack(j)
	}
}

func (q *queue) remove(j *job) {
	// A list ignores an element of another list.
	q.hurried.Remove(j.queuedAt)
	q.ordinary.Remove(j.queuedAt)
	j.queuedAt = nil
}

// head returns the next job, or nil.
func (q *queue) head() *job {
	if e := q.hurried.Front(); e != nil {
		return e.Value.(*job)
	}
	if e := q.ordinary.Front(); e != nil {
		return e.Value.(*job)
	}
	return nil
}

// destination is all that the pool knows of one name.
type destination struct {
	name     string
	held     list.List // every job that has not ended, oldest first
	inFlight int
	lastUsed time.Time
	idle     []*connection // the most recently used last

	adaptiveState
}

func (d *destination) jobs() []*job {
	jobs := make([]*job, 0, d.held.Len())
	for e := d.held.Front(); e != nil; e = e.Next() {
		jobs = append(jobs, e.Value.(*job))
	}
	return jobs
}

// scheduler is a policy: it decides when ready jobs start. The pool's lock guards all of it.
type scheduler interface {
	// submit takes a new job that is ready; it returns a call if the submitter has to run it.
	submit(j *job) *call
	// push takes a job that has become ready later, and remove takes a job back.
	push(j *job)
	remove(j *job)
	// dispatch starts every job that may start now.
	dispatch()
	// release hears that a call no longer holds its slot.
	release(c *call, v verdict, retryAfter time.Duration)
	// load returns the size and the load factor.
	load() (size int, factor float64)
}
