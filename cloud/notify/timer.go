package notify

import "time"

// timer runs a function under the pool's lock. Once stopped under that lock it never runs, even if it was already due.
type timer struct {
	cancel  func()
	stopped bool
}

func (p *Pool) after(d time.Duration, f func()) *timer {
	t := &timer{}
	t.cancel = p.opts.Clock.AfterFunc(d, func() {
		p.lock()
		defer p.unlock()
		if !t.stopped {
			f()
		}
	})
	return t
}

// stop accepts a nil timer.
func (t *timer) stop() {
	if t != nil {
		t.stopped = true
		t.cancel()
	}
}

// spawn runs f in its own goroutine, without the lock.
func (p *Pool) spawn(f func()) { p.opts.Clock.AfterFunc(0, f) }
