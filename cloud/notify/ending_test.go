package notify

import (
	"context"
	"testing"
	"time"
)

// deaf is a call that ignores its context for a minute.
func deaf(context.Context) error {
	time.Sleep(time.Minute)
	return nil
}

func TestDrainFinishesCallsInFlightAndClosesTheRest(t *testing.T) {
	withEachPolicy(t, func(t *testing.T, r *rig) {
		r.send("awaiting retry", Delivery{Call: fail})
		r.send("running", Delivery{Key: "k", Call: after(time.Second, nil), Done: func(Result) { time.Sleep(time.Second) }})
		r.send("waiting", Delivery{Key: "k", Call: succeed})
		equal(t, "error", r.Drain(t.Context()), nil)
		equal(t, "time until the last Done returned", time.Since(r.began), 2*time.Second)
		r.wantResult("running", Delivered, 1)
		r.wantResult("waiting", Closed, 0, ErrClosed)
		r.wantResult("awaiting retry", Closed, 1, ErrClosed, errDown)

		equal(t, "error from Submit", r.Submit(r.recorded("late", Delivery{Call: succeed})), ErrClosed)
		equal(t, "room", r.Room("a"), 0)
		equal(t, "error from a second Drain", r.Drain(t.Context()), nil)
		pass(time.Minute)
		r.wantOrder("awaiting retry", "running")
	})
}

func TestACallThatFailsDuringDrainIsNotRetried(t *testing.T) {
	withPool(t, Options{}, func(t *testing.T, r *rig) {
		r.send("x", Delivery{Call: after(time.Second, errDown)})
		equal(t, "error", r.Drain(t.Context()), nil)
		r.wantResult("x", Closed, 1, ErrClosed, errDown)
	})
}

func TestDrainKeepsItsDeadline(t *testing.T) {
	withPool(t, Options{}, func(t *testing.T, r *rig) {
		cause := make(chan error, 1)
		r.send("hanging", Delivery{Call: func(ctx context.Context) error {
			<-ctx.Done()
			cause <- context.Cause(ctx)
			return ctx.Err()
		}})
		r.send("deaf", Delivery{Call: deaf})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		equal(t, "error", r.Drain(ctx), context.DeadlineExceeded)
		equal(t, "cause of the cancellation", <-cause, ErrClosed)
		equal(t, "time taken", time.Since(r.began), time.Second)
		r.wantResult("hanging", Closed, 1, ErrClosed)
		pass(time.Minute)
		r.wantResult("deaf", Closed, 1, ErrClosed)
		equal(t, "totals", r.Stats().Totals, Totals{Calls: 2, Closed: 2})
	})
}

func TestDrainOfAnEmptyPoolSucceedsEvenPastItsDeadline(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	equal(t, "error", newPool(t, Options{}).Drain(ctx), nil)
}

func TestDropFreesSlotsAtOnce(t *testing.T) {
	withPool(t, Options{Max: 1}, func(t *testing.T, r *rig) {
		r.send("awaiting retry", Delivery{Call: fail})
		r.send("running", Delivery{Key: "k", Call: deaf})
		r.send("waiting", Delivery{Call: succeed})
		r.send("elsewhere", Delivery{Destination: "b", Call: succeed})
		r.Drop("a")
		r.Drop("unknown")
		pass(0)
		r.wantResult("awaiting retry", Dropped, 1, errDown)
		r.wantResult("running", Dropped, 1)
		r.wantResult("waiting", Dropped, 0)
		r.wantResult("elsewhere", Delivered, 1)

		r.send("afresh", Delivery{Key: "k", Call: succeed})
		r.wantStarts("afresh", 0)
		pass(time.Minute)
		equal(t, "totals", r.Stats().Totals, Totals{Calls: 4, Retries: 1, Delivered: 2, Dropped: 3})
	})
}

func TestDropResetsTheBreaker(t *testing.T) {
	withPool(t, Options{}, func(_ *testing.T, r *rig) {
		r.sendMany(breakerFailures, "", Delivery{Call: fail})
		r.Drop("a")
		r.send("x", Delivery{Call: succeed})
		r.wantStarts("x", 0)
	})
}
