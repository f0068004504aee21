package notify

import "time"

const (
	fixedMin, fixedMax = 8, 32
	fixedQueue         = 8
)

// sharedQueue is what the baselines have in common: one queue for all destinations, and no windows or breakers.
type sharedQueue struct {
	*Pool
	ready queue
}

func (s *sharedQueue) push(j *job)   { s.ready.push(j) }
func (s *sharedQueue) remove(j *job) { s.ready.remove(j) }

func (s *sharedQueue) startHead() {
	j := s.ready.head()
	s.ready.remove(j)
	s.start(j)
}

// serial runs one call at a time.
type serial struct{ sharedQueue }

func (s *serial) submit(j *job) *call {
	s.push(j)
	return nil
}

func (s *serial) dispatch() {
	if s.inFlight == 0 && s.ready.len() > 0 {
		s.startHead()
	}
}

func (*serial) release(*call, verdict, time.Duration) {}
func (*serial) load() (int, float64)                  { return 1, 0 }

// fixed is the classic thread pool: it adds a worker only when its queue is full, and past the last worker it makes the
// submitter run the call.
type fixed struct {
	sharedQueue
	workers int
	idle    []time.Time // when each idle worker became so, oldest first
}

func newFixed(p *Pool) *fixed {
	return &fixed{sharedQueue: sharedQueue{Pool: p}, workers: fixedMin, idle: make([]time.Time, fixedMin)}
}

func (f *fixed) submit(j *job) *call {
	switch {
	case f.ready.len() < fixedQueue:
		f.push(j)
	case f.workers < fixedMax:
		f.workers++
		f.start(j)
	default:
		c := f.begin(j)
		c.bySubmitter = true
		return c
	}
	return nil
}

func (f *fixed) dispatch() {
	f.retireIdle()
	for len(f.idle) > 0 && f.ready.len() > 0 {
		f.idle = f.idle[:len(f.idle)-1]
		f.startHead()
	}
}

func (f *fixed) retireIdle() {
	for f.workers > fixedMin && len(f.idle) > 0 && f.now.Sub(f.idle[0]) >= f.opts.IdleTimeout {
		f.idle = f.idle[1:]
		f.workers--
	}
}

func (f *fixed) release(c *call, _ verdict, _ time.Duration) {
	if !c.bySubmitter {
		f.idle = append(f.idle, f.now)
	}
}

func (f *fixed) load() (int, float64) {
	f.retireIdle()
	return f.workers, 0
}
