package notify

import (
	"math"
	"time"
)

const (
	// factorTick is how often the load factor is evaluated.
	factorTick = 50 * time.Millisecond
	// The load factor counts waiting for a slot in retries of retryLength, up to retryLimit for one call.
	retryLength = 10 * time.Millisecond
	retryLimit  = 30
	// recentCalls is the number of waits that an evaluation looks at.
	recentCalls = 5
)

// loadFactor turns how long recent calls waited for a slot into the size of the pool.
type loadFactor struct {
	min, max                           int
	amplifier, damper, evaluationRange float64

	retries [recentCalls]int
	next    int
	value   float64
	size    int
}

func newLoadFactor(o Options) loadFactor {
	return loadFactor{
		min: o.Min, max: o.Max, size: o.Min,
		amplifier: o.Amplifier, damper: o.Damper, evaluationRange: o.EvaluationRange,
	}
}

// sample records one wait for a slot.
func (f *loadFactor) sample(wait time.Duration) {
	f.retries[f.next] = int(min(wait/retryLength, retryLimit))
	f.next = (f.next + 1) % recentCalls
}

// evaluate moves the factor, up at once or down slowly, and the size with it.
func (f *loadFactor) evaluate() {
	sum := 0
	for _, n := range f.retries {
		sum += n
	}
	demand := f.amplifier * float64(sum) / (recentCalls * retryLimit)
	if demand < f.value {
		demand = (demand + (f.damper-1)*f.value) / f.damper
	}
	f.value = min(demand, 1)
	f.resize()
}

// rest stands for a number of ticks in which nobody waited, so that a quiet pool needs no timer.
func (f *loadFactor) rest(ticks int64) {
	for range min(ticks, recentCalls) {
		f.sample(0)
		f.evaluate()
	}
	if ticks > recentCalls {
		f.value *= math.Pow(1-1/f.damper, float64(ticks-recentCalls))
		f.resize()
	}
}

// band returns the sizes that suit the factor.
func (f *loadFactor) band() (low, high float64) {
	margin := float64(f.max-f.min) * f.evaluationRange
	span := float64(f.max-f.min) + 2*margin
	target := float64(f.min) - margin + span*f.value
	return target - span*f.evaluationRange/2, target + span*f.evaluationRange/2
}

func (f *loadFactor) resize() {
	low, high := f.band()
	size := min(max(f.size, int(math.Ceil(low))), int(math.Floor(high)))
	f.size = min(max(size, f.min), f.max)
}
