package notify

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const ms = time.Millisecond

var errDown = errors.New("the destination is down")

// rig is a pool in a synctest bubble, with a record of its calls and results by the name of each delivery.
type rig struct {
	*Pool
	t     *testing.T
	began time.Time

	record  sync.Mutex
	order   []string
	starts  map[string][]time.Duration
	results map[string]Result
}

// withPool runs a test in virtual time. The bubble also fails the test if the pool leaves a goroutine behind.
func withPool(t *testing.T, opts Options, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{
			Pool: newPool(t, opts), t: t, began: time.Now(),
			starts: map[string][]time.Duration{}, results: map[string]Result{},
		}
		test(t, r)
	})
}

func newPool(t *testing.T, opts Options) *Pool {
	t.Helper()
	if opts.Logger == nil {
		opts.Logger = slog.New(slog.DiscardHandler)
	}
	if opts.Seed == 0 {
		opts.Seed = 1
	}
	p, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	// The test's context has ended by now, so this cancels whatever is left.
	t.Cleanup(func() { _ = p.Drain(t.Context()) })
	return p
}

// recorded returns d with its calls and result recorded under a name. The destination defaults to "a".
func (r *rig) recorded(name string, d Delivery) Delivery {
	call, done := d.Call, d.Done
	if d.Destination == "" {
		d.Destination = "a"
	}
	d.Call = func(ctx context.Context) error {
		r.record.Lock()
		r.order = append(r.order, name)
		r.starts[name] = append(r.starts[name], time.Since(r.began))
		r.record.Unlock()
		return call(ctx)
	}
	d.Done = func(result Result) {
		r.record.Lock()
		r.results[name] = result
		r.record.Unlock()
		if done != nil {
			done(result)
		}
	}
	return d
}

// send submits a delivery that has to be accepted, and lets the pool settle.
func (r *rig) send(name string, d Delivery) {
	r.t.Helper()
	if err := r.Submit(r.recorded(name, d)); err != nil {
		r.t.Fatalf("submit %s: %v", name, err)
	}
	synctest.Wait()
}

func (r *rig) sendMany(n int, name string, d Delivery) {
	r.t.Helper()
	for range n {
		r.send(name, d)
	}
}

func (r *rig) startsOf(name string) []time.Duration {
	r.record.Lock()
	defer r.record.Unlock()
	return slices.Clone(r.starts[name])
}

func (r *rig) callOrder() []string {
	r.record.Lock()
	defer r.record.Unlock()
	return slices.Clone(r.order)
}

func (r *rig) wantStarts(name string, want ...time.Duration) {
	r.t.Helper()
	if got := r.startsOf(name); !slices.Equal(got, want) {
		r.t.Errorf("%s was called at %v, want %v", name, got, want)
	}
}

func (r *rig) wantOrder(want ...string) {
	r.t.Helper()
	if got := r.callOrder(); !slices.Equal(got, want) {
		r.t.Errorf("calls went %v, want %v", got, want)
	}
}

// wantResult checks how a delivery ended, and that its error wraps each of causes.
func (r *rig) wantResult(name string, outcome Outcome, attempts int, causes ...error) {
	r.t.Helper()
	r.record.Lock()
	defer r.record.Unlock()
	got := r.results[name]
	if got.Outcome != outcome || got.Attempts != attempts || (got.Err == nil) != (outcome == Delivered) {
		r.t.Errorf("%s ended as %+v, want %s after %d attempts", name, got, outcome, attempts)
	}
	for _, cause := range causes {
		if !errors.Is(got.Err, cause) {
			r.t.Errorf("%s ended with %q, which does not wrap %q", name, got.Err, cause)
		}
	}
}

func (r *rig) statsOf(destination string) DestinationStats {
	for _, d := range r.Stats().Destinations {
		if d.Name == destination {
			return d
		}
	}
	return DestinationStats{}
}

// pass lets time go by, and the pool settle.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func between[T ~int | ~int64 | ~float64](t *testing.T, what string, got, low, high T) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s = %v, want %v to %v", what, got, low, high)
	}
}

type callFunc = func(context.Context) error

func succeed(context.Context) error { return nil }
func fail(context.Context) error    { return errDown }

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// after returns a call that takes a while to give its answer.
func after(d time.Duration, answer error) callFunc {
	return func(ctx context.Context) error {
		select {
		case <-time.After(d):
			return answer
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// answers returns a call that gives each of errs in turn, and then succeeds.
func answers(errs ...error) callFunc {
	return func(context.Context) (err error) {
		if len(errs) > 0 {
			err, errs = errs[0], errs[1:]
		}
		return err
	}
}
