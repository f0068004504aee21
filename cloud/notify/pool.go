package notify

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// hurryAllowance is how far hurried deliveries may exceed a destination's share.
const hurryAllowance = 64

// Pool runs deliveries. Its methods may be called from any goroutine.
type Pool struct {
	opts Options

	mu           sync.Mutex
	now          time.Time // read once for each holding of mu
	random       *rand.Rand
	scheduler    scheduler
	destinations map[string]*destination
	keys         keyOrder
	held         int // jobs accepted whose Done has not yet returned
	inFlight     int
	totals       Totals
	sweeper      *timer // set only while there are destinations
	closed       bool
	drained      chan struct{} // closed when the pool is closed and holds nothing
}

// New returns a pool that is ready for work, or an error that names the option at fault.
func New(opts Options) (*Pool, error) {
	opts = opts.withDefaults()
	if err := opts.validate(); err != nil {
		return nil, err
	}
	p := &Pool{
		opts:         opts,
		random:       rand.New(rand.NewPCG(opts.Seed, 0)),
		destinations: map[string]*destination{},
		keys:         keyOrder{},
		drained:      make(chan struct{}),
	}
	switch opts.Policy {
	case Adaptive:
		p.scheduler = &adaptive{Pool: p, factor: newLoadFactor(opts), evaluated: opts.Clock.Now()}
	case Fixed:
		p.scheduler = newFixed(p)
	case Serial:
		p.scheduler = &serial{sharedQueue{Pool: p}}
	}
	return p, nil
}

func (p *Pool) lock() {
	p.mu.Lock()
	p.now = p.opts.Clock.Now()
}

// unlock first starts whatever the change just made allows, so no ready job is ever overlooked.
func (p *Pool) unlock() {
	p.scheduler.dispatch()
	p.mu.Unlock()
}

// Submit hands the pool a delivery. It returns [ErrFull], [ErrClosed] or an error about the delivery's fields if it does
// not accept it, and Done is then never called.
//
// Submit never waits, except that under [Fixed] it runs Call and Done itself when every worker is busy.
func (p *Pool) Submit(d Delivery) error {
	if err := d.validate(); err != nil {
		return err
	}
	d.MaxActive = cmp.Or(d.MaxActive, p.opts.MaxActive)
	c, err := p.accept(&job{Delivery: d})
	if c != nil {
		p.run(c)
	}
	return err
}

// accept takes j in, and returns a call if the submitter has to run it.
func (p *Pool) accept(j *job) (*call, error) {
	p.lock()
	defer p.unlock()
	if p.closed {
		return nil, ErrClosed
	}
	room := p.room(j.Destination)
	if j.Hurry {
		room = min(room+hurryAllowance, p.opts.TotalLimit-p.held)
	}
	if room <= 0 {
		p.totals.Full++
		return nil, ErrFull
	}
	p.held++
	j.dest = p.destination(j.Destination)
	j.heldAt = j.dest.held.PushBack(j)
	j.submitted, j.readySince = p.now, p.now
	first := p.keys.add(j)
	if !j.Deadline.IsZero() {
		if !p.now.Before(j.Deadline) {
			p.abort([]*job{j}, GaveUp, errDeadline)
			return nil, nil
		}
		j.deadline = p.after(j.Deadline.Sub(p.now), func() { p.expire(j) })
	}
	if first {
		return p.scheduler.submit(j), nil
	}
	if j.Hurry {
		p.hurry(p.keys.line(j).jobs)
	}
	return nil, nil
}

// Room returns how many more deliveries Submit would now accept for a destination. Room appears only as deliveries end,
// so a caller that pages work in from a store should ask again after any Done. Under [Options.TotalLimit], a delivery
// counts until its Done has returned.
//
// A destination never gets more than the pool has left free, so full queues always leave room for other destinations.
func (p *Pool) Room(destination string) int {
	p.lock()
	defer p.unlock()
	if p.closed {
		return 0
	}
	return max(p.room(destination), 0)
}

// room is negative for a destination that holds more than its share.
func (p *Pool) room(name string) int {
	held := 0
	if d := p.destinations[name]; d != nil {
		held = d.held.Len()
	}
	free := p.opts.TotalLimit - p.held
	return min(p.opts.QueueLimit-held, (free-held+1)/2)
}

// Hurry moves the deliveries now held for a key to the front at every destination, and returns how many there are.
// It cuts short a wait for a retry, once for each delivery, but never a wait that the destination asked for. Windows,
// breakers and the order within the key still apply.
func (p *Pool) Hurry(key string) int {
	p.lock()
	defer p.unlock()
	n := 0
	for _, line := range p.keys[key] {
		n += p.hurry(line.jobs)
	}
	return n
}

func (p *Pool) hurry(jobs []*job) (held int) {
	for _, j := range jobs {
		if j.ended {
			continue
		}
		held++
		if j.Hurry {
			continue
		}
		j.Hurry = true
		switch {
		case j.queuedAt != nil:
			p.scheduler.remove(j)
			p.scheduler.push(j)
		case j.retry != nil && !p.now.Before(j.notBefore):
			j.retry.stop()
			p.makeReady(j)
		}
	}
	return held
}

// Drop forgets a destination that has gone away: its calls are cancelled and give up their slots at once, its deliveries
// end as [Dropped], and its connections are closed. Drop does not wait for Done. A later Submit starts afresh.
func (p *Pool) Drop(destination string) {
	p.lock()
	defer p.unlock()
	if d := p.destinations[destination]; d != nil {
		p.abort(d.jobs(), Dropped, errDropped)
		p.forget(d)
	}
}

// Drain ends the pool. It refuses new work, ends the waiting deliveries as [Closed], and lets the calls in flight finish.
// If ctx ends first, it cancels those calls, ends their deliveries as Closed too, and returns the context's error.
// When Drain returns, every Done has returned and the idle connections are closed. It may be called more than once.
func (p *Pool) Drain(ctx context.Context) error {
	p.shut(false)
	var err error
	select {
	case <-p.drained:
	case <-ctx.Done():
		if p.shut(true) > 0 {
			err = ctx.Err()
		}
		<-p.drained
	}
	closeAll(p.forgetAll())
	return err
}

// shut closes the pool and ends the waiting jobs, and if asked those in flight. It returns how many it ended.
func (p *Pool) shut(inFlightToo bool) int {
	p.lock()
	defer p.unlock()
	if !p.closed && p.held == 0 {
		close(p.drained)
	}
	p.closed = true
	var jobs []*job
	for _, d := range p.destinations {
		for _, j := range d.jobs() {
			if j.call == nil || inFlightToo {
				jobs = append(jobs, j)
			}
		}
	}
	p.abort(jobs, Closed, ErrClosed)
	return len(jobs)
}
