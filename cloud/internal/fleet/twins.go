package fleet

import (
	"slices"
	"sync"
	"time"
)

const (
	// TwinsWithin is how long two computers count as sharing an id after they last took turns. Each publishes every 5 minutes.
	TwinsWithin = 15 * time.Minute
	// twinReturns allows for one status that is overtaken by the next run's, which looks like two returns.
	twinReturns = 3
	// runsKept is more computers than anyone clones by mistake.
	runsKept = 16
)

// runs tells two computers with one id from one that restarts: a run that has been followed by another never speaks again.
type runs struct {
	mu sync.Mutex
	// heard has the latest last, and returns the last few times that an earlier one spoke.
	heard   []string
	returns []time.Time
}

func (r *runs) hear(run string, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch i := slices.Index(r.heard, run); {
	case run == "", i >= 0 && i == len(r.heard)-1:
		return
	case i >= 0:
		r.heard = slices.Delete(r.heard, i, i+1)
		r.returns = append(r.returns[max(len(r.returns)+1-twinReturns, 0):], now)
	}
	r.heard = append(r.heard[max(len(r.heard)+1-runsKept, 0):], run)
}

func (r *runs) twins(now time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.returns) == twinReturns && now.Sub(r.returns[0]) < TwinsWithin
}
