// Package wake tells goroutines that there is something to look at, without ever blocking the teller.
package wake

import "sync"

// Bell wakes one goroutine, which receives from it. Rings that come while it is busy count as one.
type Bell chan struct{}

func NewBell() Bell { return make(Bell, 1) }

func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Bells wakes many. Its zero value is ready for use.
type Bells struct {
	mu        sync.Mutex
	listening map[Bell]struct{}
}

// Listen returns a bell that rings with the others until stop is called.
func (bs *Bells) Listen() (bell Bell, stop func()) {
	bell = NewBell()
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if bs.listening == nil {
		bs.listening = map[Bell]struct{}{}
	}
	bs.listening[bell] = struct{}{}
	return bell, func() {
		bs.mu.Lock()
		defer bs.mu.Unlock()
		delete(bs.listening, bell)
	}
}

func (bs *Bells) Ring() {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	for bell := range bs.listening {
		bell.Ring()
	}
}
