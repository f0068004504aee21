package poolbench

import (
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/boomgate/boomgate/cloud/notify"
)

const (
	unlimited  = math.MaxInt
	rejectTime = 20 * time.Millisecond
)

var errTooManyRequests = notify.RetryAfter(errors.New("429 Too Many Requests"), 0)

// service is how a downstream behaves from some time on.
type service struct {
	from     time.Duration
	capacity int  // the calls that it serves at once
	rejects  bool // it answers the rest with a 429, where otherwise it queues them
	// The time to serve a call is log-normal.
	mean  time.Duration
	sigma float64
}

// usual is the service of most scenarios.
func usual(capacity int) service {
	return service{capacity: capacity, mean: 300 * time.Millisecond, sigma: 0.25}
}

func (s service) startingAt(from time.Duration) service {
	s.from = from
	return s
}

// downstream is a simulated server. It does not notice a caller giving up, and serves that call all the same.
type downstream struct {
	service
	clock  *clock
	random *rand.Rand
	busy   int
	queue  []func(error)
}

// newDownstream returns a server that goes through the phases, the first of which starts at once.
func newDownstream(c *clock, random *rand.Rand, phases []service) *downstream {
	d := &downstream{service: phases[0], clock: c, random: random}
	for _, phase := range phases[1:] {
		c.after(phase.from, func() {
			d.service = phase
			d.serve()
		})
	}
	return d
}

func (d *downstream) request(answer func(error)) {
	if d.rejects && d.busy >= d.capacity {
		d.clock.after(rejectTime, func() { answer(errTooManyRequests) })
		return
	}
	d.queue = append(d.queue, answer)
	d.serve()
}

func (d *downstream) serve() {
	for d.busy < d.capacity && len(d.queue) > 0 {
		answer := d.queue[0]
		d.queue = d.queue[1:]
		d.busy++
		spread := math.Exp(d.sigma*d.random.NormFloat64() - d.sigma*d.sigma/2) // its mean is 1
		d.clock.after(time.Duration(spread*float64(d.mean)), func() {
			d.busy--
			answer(nil)
			d.serve()
		})
	}
}
