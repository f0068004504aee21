package poolbench

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/boomgate/boomgate/cloud/notify"
)

// workload is what one trial puts a pool through.
type workload struct {
	// options holds the settings that differ from the pool's defaults. It must set MaxActive.
	options notify.Options
	// phases is how each working destination behaves. The dead ones accept calls and never answer.
	phases        []service
	working, dead int

	notices  int           // how many arrive; 0 is no end
	rate     float64       // Poisson arrivals a second, each for a random destination; 0 has all there at the start
	patience time.Duration // from arrival until a notice that is still waiting gives up; 0 is never
	length   time.Duration // when the trial is stopped; 0 waits for every notice to end
}

// notice is what became of one delivery.
type notice struct {
	destination    int
	arrived, ended time.Duration
	outcome        notify.Outcome // empty if it had not ended when the trial was stopped
}

// trial is one run of a workload on the production pool, and afterwards its record.
type trial struct {
	workload
	clock       *clock
	pool        *notify.Pool
	downstreams []*downstream
	arrivals    *rand.Rand
	roomMade    func()
	stopped     bool
	err         error

	log           []*notice
	calls, wasted int // calls that ended, and those of them that were not acknowledged
}

func runTrial(w workload, c Contender, seed uint64) (*trial, error) {
	t := &trial{workload: w, clock: &clock{}, arrivals: rand.New(rand.NewPCG(seed, 1)), roomMade: func() {}}
	opts := w.options
	opts.Policy, opts.Pick, opts.Seed = c.Policy, c.Pick, seed
	opts.Clock, opts.Logger = t.clock, slog.New(slog.DiscardHandler)
	var err error
	if t.pool, err = notify.New(opts); err != nil {
		return nil, err
	}
	serviceTimes := rand.New(rand.NewPCG(seed, 2))
	for range w.working {
		t.downstreams = append(t.downstreams, newDownstream(t.clock, serviceTimes, w.phases))
	}
	for range w.dead {
		t.downstreams = append(t.downstreams, newDownstream(t.clock, serviceTimes, []service{{capacity: 0}}))
	}
	if w.length > 0 {
		t.clock.after(w.length, t.stop)
	}
	t.clock.AfterFunc(0, t.consume)
	t.clock.run()
	return t, t.err
}

// consume is the one consumer. It submits the notices in order, and waits while the next has no room.
func (t *trial) consume() {
	var arrived time.Duration
	for t.notices == 0 || len(t.log) < t.notices {
		if t.rate > 0 {
			arrived += time.Duration(t.arrivals.ExpFloat64() / t.rate * float64(time.Second))
		}
		// Once stopped, notices that had arrived by then are still logged, so that falling behind does not hide them.
		if t.length > 0 && arrived >= t.length || t.stopped && t.rate == 0 {
			return
		}
		n := &notice{destination: t.arrivals.IntN(len(t.downstreams)), arrived: arrived}
		t.log = append(t.log, n)
		t.clock.sleep(arrived - t.clock.elapsed)
		t.submit(n)
	}
}

func (t *trial) submit(n *notice) {
	d := notify.Delivery{
		Destination: strconv.Itoa(n.destination),
		Call:        func(ctx context.Context) error { return t.call(ctx, t.downstreams[n.destination]) },
		Done: func(r notify.Result) {
			if !t.stopped {
				n.outcome, n.ended = r.Outcome, t.clock.elapsed
			}
			t.roomMade()
		},
	}
	if t.patience > 0 {
		d.Deadline = epoch.Add(n.arrived + t.patience)
	}
	for !t.stopped && t.pool.Room(d.Destination) == 0 {
		t.clock.wait(func(wake func()) { t.roomMade = wake })
	}
	if t.stopped {
		return
	}
	if err := t.pool.Submit(d); err != nil {
		t.err = cmp.Or(t.err, fmt.Errorf("submit notice %d: %w", len(t.log), err))
	}
}

// call waits for the answer, or for the pool to cancel it. A coroutine cannot select on ctx, so it looks at ctx at the
// moment when the pool's own timer, set earlier for the same time, has just run.
func (t *trial) call(ctx context.Context, d *downstream) (err error) {
	t.clock.wait(func(wake func()) {
		d.request(func(answer error) {
			err = answer
			wake()
		})
		t.clock.after(t.options.MaxActive, func() {
			if ctx.Err() != nil {
				wake()
			}
		})
	})
	err = cmp.Or(ctx.Err(), err)
	if !t.stopped {
		t.calls++
		if err != nil {
			t.wasted++
		}
	}
	return err
}

// stop ends the record, and empties the pool so that its timers and coroutines run out.
func (t *trial) stop() {
	t.stopped = true
	for i := range t.downstreams {
		t.pool.Drop(strconv.Itoa(i))
	}
}
