package notify

import (
	"container/list"
	"time"
)

// rank is a destination's claim on the next free slot.
type rank int

const (
	// Hurried and idle destinations do not wait for the pool to grow: they may use any slot up to Max.
	rankHurried rank = iota
	rankIdle
	rankBusy
	rankNone // nothing is ready, or its own window or breaker holds it back
)

// adaptiveState is the part of a destination that the adaptive policy keeps.
type adaptiveState struct {
	ready   queue
	window  window
	breaker breaker
	pause   *timer // until the next probe

	rank        rank
	rankedAt    *list.Element
	rankedSince time.Time
}

// adaptive serves the destinations in rotation, under the size that the load factor sets.
type adaptive struct {
	*Pool
	waiting   [rankNone]list.List // of destinations
	factor    loadFactor
	evaluated time.Time
	ticking   bool // the factor has a timer only while a destination waits for a slot
}

func (a *adaptive) submit(j *job) *call {
	a.push(j)
	return nil
}

func (a *adaptive) push(j *job) {
	j.dest.ready.push(j)
	a.rerank(j.dest)
}

func (a *adaptive) remove(j *job) {
	j.dest.ready.remove(j)
	a.rerank(j.dest)
}

func rankOf(d *destination) rank {
	head := d.ready.head()
	switch {
	case head == nil || d.inFlight >= d.window.limit() || !d.breaker.allows(d.inFlight):
		return rankNone
	case head.Hurry:
		return rankHurried
	case d.inFlight == 0 && d.breaker.state() == BreakerClosed:
		return rankIdle
	default:
		return rankBusy
	}
}

func (a *adaptive) rerank(d *destination) {
	rank := rankOf(d)
	if rank == d.rank {
		return
	}
	if d.rank == rankNone {
		d.rankedSince = a.now
	} else {
		a.waiting[d.rank].Remove(d.rankedAt)
	}
	if d.rank = rank; rank != rankNone {
		d.rankedAt = a.waiting[rank].PushBack(d)
	}
}

// waited is how long a ranked destination's next job has lacked nothing but a slot. Time spent behind the destination's
// own window is left out: a slow destination must not look like a reason to grow the pool.
func (a *adaptive) waited(d *destination) time.Duration {
	return min(a.now.Sub(d.rankedSince), a.now.Sub(d.ready.head().readySince))
}

func (a *adaptive) dispatch() {
	a.catchUp()
	for d := a.next(); d != nil; d = a.next() {
		if d.rank == rankBusy {
			a.factor.sample(a.waited(d))
		}
		j := d.ready.head()
		d.ready.remove(j)
		c := a.start(j)
		c.group = d.window.begin(d.inFlight)
		a.waiting[d.rank].MoveToBack(d.rankedAt)
		a.rerank(d)
	}
	if !a.ticking && a.waiting[rankHurried].Len()+a.waiting[rankIdle].Len()+a.waiting[rankBusy].Len() > 0 {
		a.ticking = true
		a.after(a.evaluated.Add(factorTick).Sub(a.now), a.evaluate)
	}
}

// next returns the destination that gets a slot now, or nil.
func (a *adaptive) next() *destination {
	for r := range rankNone {
		limit := a.opts.Max
		if r == rankBusy {
			// A few slots are kept back, so that a destination that hangs with a wide window cannot take them all.
			limit = min(a.factor.size, a.opts.Max-a.opts.Max/128)
		}
		e := a.waiting[r].Front()
		if e == nil || a.inFlight >= limit {
			continue
		}
		if a.opts.Pick == Random {
			for range a.random.IntN(a.waiting[r].Len()) {
				e = e.Next()
			}
		}
		return e.Value.(*destination)
	}
	return nil
}

func (a *adaptive) evaluate() {
	var longest time.Duration
	for r := range rankNone {
		for e := a.waiting[r].Front(); e != nil; e = e.Next() {
			longest = max(longest, a.waited(e.Value.(*destination)))
		}
	}
	a.factor.sample(longest)
	a.factor.evaluate()
	a.evaluated, a.ticking = a.now, false
}

// catchUp makes up for the ticks that were not run because nobody waited.
func (a *adaptive) catchUp() {
	if ticks := a.now.Sub(a.evaluated) / factorTick; !a.ticking && ticks > 0 {
		a.factor.rest(int64(ticks))
		a.evaluated = a.now.Add(-(a.now.Sub(a.evaluated) % factorTick))
	}
}

func (a *adaptive) release(c *call, v verdict, retryAfter time.Duration) {
	d := c.job.dest
	d.window.end(c.group, v, a.now.Sub(c.started), c.job.MaxActive, d.inFlight, d.ready.len() > 0)
	switch v {
	case acknowledged, refused:
		if d.breaker.answered() {
			d.pause.stop()
			d.window.resume()
			a.spawn(func() { a.opts.Logger.Info("destination answers again", "destination", d.name) })
		}
	case overloaded:
		// While the window can still shrink, that is the cure.
		if d.window.limit() <= floorWindow {
			a.failed(c.job, retryAfter)
		}
	case failed, timedOut:
		a.failed(c.job, 0)
	case panicked, abandoned:
		// Neither is the destination's doing.
	}
	a.rerank(d)
}

func (a *adaptive) failed(j *job, retryAfter time.Duration) {
	d, err := j.dest, j.lastErr
	if !d.breaker.failed() {
		return
	}
	if d.breaker.failures == breakerFailures {
		a.spawn(func() { a.opts.Logger.Warn("destination keeps failing", "destination", d.name, "error", err) })
	}
	pause := probePause + time.Duration(a.random.Int64N(int64(probeJitter)))
	d.pause = a.after(max(pause, retryAfter), func() {
		d.breaker.pauseOver()
		a.rerank(d)
	})
}

func (a *adaptive) load() (int, float64) {
	a.catchUp()
	return a.factor.size, a.factor.value
}
