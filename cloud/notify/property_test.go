package notify

import (
	"context"
	"errors"
	"flag"
	"log"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// TestMain fixes rapid's seed, unless RAPID_SEED or -rapid.seed gives another.
func TestMain(m *testing.M) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

const askedWait = 700 * ms

var (
	errAsked = RetryAfter(errDown, askedWait)
	errFinal = Permanent(errDown)

	anyDestination = rapid.SampledFrom([]string{"a", "b", "c"})
	anyKey         = rapid.SampledFrom([]string{"", "", "k", "l"})
	anyDelay       = rapid.SampledFrom([]time.Duration{0, 0, 10 * ms, 100 * ms, time.Second, 3 * time.Second})
	anyAnswer      = rapid.SampledFrom([]error{errDown, errDown, errDown, errAsked, errFinal, errPanic})
	errPanic       = errors.New("stands for a panic")
)

// tracked is what the model knows of one accepted delivery.
type tracked struct {
	Delivery
	ahead        []*tracked // earlier ones with its destination and key
	calls        int
	acknowledged bool
	notBefore    time.Time
	results      []Result
}

// model drives a pool at random, and checks its promises from outside.
type model struct {
	t    *rapid.T
	pool *Pool

	mu       sync.Mutex
	accepted []*tracked
	running  int
}

func TestPoolKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			m := newModel(t)
			for range rapid.IntRange(20, 120).Draw(t, "steps") {
				m.step()
				synctest.Wait()
				m.checkBounds()
			}
			if rapid.Bool().Draw(t, "left to finish") {
				pass(6 * time.Hour)
				m.checkEnded()
			}
			ctx, cancel := context.WithTimeout(t.Context(), anyDelay.Draw(t, "drain deadline"))
			defer cancel()
			_ = m.pool.Drain(ctx) // in time or not, everything must have ended
			m.checkEnded()
			pass(time.Minute)
			m.checkResults()
		})
	})
}

func newModel(t *rapid.T) *model {
	p, err := New(Options{
		Policy: rapid.SampledFrom([]Policy{Adaptive, Adaptive, Adaptive, Fixed, Serial}).Draw(t, "policy"),
		Pick:   rapid.SampledFrom([]Pick{Rotation, Random}).Draw(t, "pick"),
		Min:    1, Max: rapid.IntRange(1, 8).Draw(t, "max"),
		QueueLimit: rapid.SampledFrom([]int{100, 20, 3}).Draw(t, "queue limit"),
		MaxActive:  2 * time.Second, IdleTimeout: time.Second,
		Logger: slog.New(slog.DiscardHandler), Seed: 1,
	})
	if err != nil {
		t.Fatal(err)
	}
	return &model{t: t, pool: p}
}

func (m *model) step() {
	switch rapid.SampledFrom([]string{"submit", "submit", "burst", "wait", "wait", "hurry", "drop"}).Draw(m.t, "step") {
	case "submit":
		m.submit()
	case "burst":
		for range 8 {
			m.submit()
		}
	case "wait":
		pass(anyDelay.Draw(m.t, "wait"))
	case "hurry":
		m.pool.Hurry(anyKey.Draw(m.t, "key"))
	case "drop":
		m.pool.Drop(anyDestination.Draw(m.t, "destination"))
	}
}

func (m *model) submit() {
	t := m.t
	d := &tracked{Delivery: Delivery{
		Destination: anyDestination.Draw(t, "destination"), Key: anyKey.Draw(t, "key"),
		MaxAttempts: rapid.IntRange(0, 3).Draw(t, "attempts"), Hurry: rapid.IntRange(0, 7).Draw(t, "hurry") == 7,
	}}
	if rapid.IntRange(0, 3).Draw(t, "has a deadline") == 3 {
		d.Deadline = time.Now().Add(anyDelay.Draw(t, "deadline"))
	}
	delay, doneDelay := anyDelay.Draw(t, "latency"), anyDelay.Draw(t, "time in Done")
	failures := rapid.SliceOfN(anyAnswer, 0, 6).Draw(t, "failures")
	d.Call = func(ctx context.Context) error { return m.call(ctx, d, delay, failures) }
	d.Done = func(r Result) {
		time.Sleep(doneDelay)
		m.mu.Lock()
		defer m.mu.Unlock()
		d.results = append(d.results, r)
	}
	for _, other := range m.accepted {
		if d.Key != "" && other.Key == d.Key && other.Destination == d.Destination {
			d.ahead = append(d.ahead, other)
		}
	}

	synctest.Wait()
	room := m.pool.Room(d.Destination)
	switch err := m.pool.Submit(d.Delivery); {
	case err == nil && (room > 0 || d.Hurry):
		m.accepted = append(m.accepted, d)
	case !errors.Is(err, ErrFull) || room > 0:
		t.Errorf("Submit returned %v with room for %d", err, room)
	}
}

// call gives the failures in turn, each after the delay, and then succeeds at once.
func (m *model) call(ctx context.Context, d *tracked, delay time.Duration, failures []error) (err error) {
	m.mu.Lock()
	for _, other := range d.ahead {
		if len(other.results) == 0 {
			m.t.Errorf("a call overtook an earlier delivery of key %s", d.Key)
		}
	}
	if d.acknowledged {
		m.t.Errorf("an acknowledged delivery was called again")
	}
	if now := time.Now(); now.Before(d.notBefore) || !d.Deadline.IsZero() && now.After(d.Deadline) {
		m.t.Errorf("a call at %v is not between Retry-After, %v, and the deadline, %v", now, d.notBefore, d.Deadline)
	}
	attempt := d.calls
	d.calls++
	m.running++
	m.mu.Unlock()

	if attempt < len(failures) {
		err = after(delay, failures[attempt])(ctx)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	m.running--
	d.acknowledged = err == nil
	if errors.Is(err, errAsked) {
		d.notBefore = time.Now().Add(askedWait)
	}
	if errors.Is(err, errPanic) {
		panic(err)
	}
	return err
}

func (m *model) checkBounds() {
	s, opts := m.pool.Stats(), m.pool.opts
	m.mu.Lock()
	defer m.mu.Unlock()
	limit := map[Policy]int{Adaptive: opts.Max, Fixed: fixedMax, Serial: 1}[opts.Policy]
	if m.running != s.InFlight || m.running > limit || s.Size < 1 || s.Size > limit {
		m.t.Errorf("%d calls run under a limit of %d, and the pool says %+v", m.running, limit, s)
	}
	ended := s.Totals.Delivered + s.Totals.Refused + s.Totals.GaveUp + s.Totals.Dropped
	if held := s.InFlight + s.Queued; held > opts.TotalLimit || held+int(ended) != len(m.accepted) {
		m.t.Errorf("%d were accepted under a limit of %d, and the pool says %+v", len(m.accepted), opts.TotalLimit, s)
	}
}

// checkEnded checks that each delivery was reported exactly once, and that the pool keeps nothing of it.
func (m *model) checkEnded() {
	m.pool.lock()
	if p := m.pool; p.held+p.inFlight+len(p.keys)+len(p.destinations) > 0 {
		m.t.Errorf("left: %d held, %d in flight, %d keys, %d destinations", p.held, p.inFlight, len(p.keys), len(p.destinations))
	}
	m.pool.unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, d := range m.accepted {
		if len(d.results) != 1 {
			m.t.Errorf("delivery %d has the results %+v", i, d.results)
		}
	}
}

func (m *model) checkResults() {
	m.checkEnded()
	for i, d := range m.accepted {
		for _, r := range d.results {
			cutShort := r.Outcome == Dropped || r.Outcome == Closed
			switch {
			case r.Attempts != d.calls || d.MaxAttempts > 0 && d.calls > d.MaxAttempts:
				m.t.Errorf("delivery %d was called %d times of at most %d, and ended as %+v", i, d.calls, d.MaxAttempts, r)
			case (r.Outcome == Delivered) != (r.Err == nil), !cutShort && (r.Outcome == Delivered) != d.acknowledged:
				m.t.Errorf("delivery %d, acknowledged %t, ended as %+v", i, d.acknowledged, r)
			}
		}
	}
}
