package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func TestBackoffDoublesToFiveSeconds(t *testing.T) {
	for attempts, want := range map[int]time.Duration{1: 200 * ms, 2: 400 * ms, 5: 3200 * ms, 6: 5000 * ms, 1 << 30: 5000 * ms} {
		equal(t, "longest wait", backoff(attempts, 0), want)
		equal(t, "shortest wait", backoff(attempts, 1), want/2)
	}
}

func TestRetriesWaitOutsideThePool(t *testing.T) {
	withPool(t, Options{Max: 1}, func(t *testing.T, r *rig) {
		r.send("flaky", Delivery{Call: answers(errDown, errDown, errDown)})
		r.send("other", Delivery{Call: succeed})
		r.wantStarts("other", 0)
		pass(2 * time.Second)
		r.wantResult("flaky", Delivered, 4)
		starts := r.startsOf("flaky")
		for i, longest := range []time.Duration{200 * ms, 400 * ms, 800 * ms} {
			between(t, "wait", starts[i+1]-starts[i], longest/2, longest)
		}
		equal(t, "totals", r.Stats().Totals, Totals{Calls: 5, Retries: 3, Delivered: 2})
	})
}

func TestJitterSpreadsRetries(t *testing.T) {
	withPool(t, Options{}, func(t *testing.T, r *rig) {
		for i := range 20 {
			r.send("", Delivery{Destination: fmt.Sprint(i), Call: answers(errDown)})
		}
		pass(time.Second)
		equal(t, "different times of retry", len(slices.Compact(r.startsOf("")[20:])), 20)
	})
}

func TestRetryAfter(t *testing.T) {
	for asked, honoured := range map[time.Duration]time.Duration{-time.Second: 0, 30 * time.Second: 30 * time.Second, 1<<63 - 1: time.Hour} {
		withPool(t, Options{}, func(t *testing.T, r *rig) {
			r.send("x", Delivery{Call: answers(fmt.Errorf("post: %w", RetryAfter(errDown, asked)))})
			equal(t, "window", r.statsOf("a").Window, 1)
			pass(2 * time.Hour)
			between(t, "time of the retry", r.startsOf("x")[1], honoured+100*ms, honoured+200*ms)
		})
	}
}

func TestMarksKeepNil(t *testing.T) {
	equal(t, "Permanent(nil)", Permanent(nil), nil)
	equal(t, "RetryAfter(nil)", RetryAfter(nil, time.Second), nil)
}

func TestGivingUp(t *testing.T) {
	withPool(t, Options{}, func(_ *testing.T, r *rig) {
		soon := time.Now().Add(50 * ms)
		for name, d := range map[string]Delivery{
			"refused":         {Call: answers(fmt.Errorf("post: %w", Permanent(errDown)))},
			"attempts":        {Call: fail, MaxAttempts: 3},
			"overloaded":      {Call: answers(RetryAfter(errDown, 0)), MaxAttempts: 1},
			"expired":         {Call: succeed, Deadline: time.Now()},
			"awaiting retry":  {Call: fail, Deadline: soon},
			"late success":    {Call: after(time.Second, nil), Deadline: soon},
			"late and failed": {Call: after(time.Second, errDown), Deadline: soon},
		} {
			d.Destination = name
			r.send(name, d)
		}
		r.send("awaiting its key", Delivery{Destination: "late success", Key: "k", Call: hang})
		r.send("behind", Delivery{Destination: "late success", Key: "k", Call: succeed, Deadline: soon})
		pass(50 * ms)
		r.wantResult("awaiting retry", GaveUp, 1, errDeadline, errDown)
		r.wantResult("behind", GaveUp, 0, errDeadline)
		pass(5 * time.Second)
		r.wantResult("refused", Refused, 1, errDown)
		r.wantResult("attempts", GaveUp, 3, errDown)
		r.wantResult("overloaded", GaveUp, 1, errDown)
		r.wantResult("expired", GaveUp, 0, errDeadline)
		r.wantResult("late success", Delivered, 1)
		r.wantResult("late and failed", GaveUp, 1, errDeadline, errDown)
	})
}

func TestMaximumActiveTime(t *testing.T) {
	withPool(t, Options{Max: 1, MaxActive: 2 * time.Second}, func(_ *testing.T, r *rig) {
		r.send("default", Delivery{Call: hang, MaxAttempts: 1})
		r.send("own", Delivery{Call: hang, MaxAttempts: 1, MaxActive: 5 * time.Second})
		r.send("last", Delivery{Call: succeed})
		pass(time.Minute)
		r.wantStarts("own", 2*time.Second)
		r.wantStarts("last", 7*time.Second)
		r.wantResult("default", GaveUp, 1, context.DeadlineExceeded)
	})
}

func TestALateAcknowledgementStillCounts(t *testing.T) {
	withPool(t, Options{MaxActive: time.Second}, func(_ *testing.T, r *rig) {
		r.send("x", Delivery{Call: func(ctx context.Context) error {
			<-ctx.Done()
			return nil
		}})
		pass(time.Minute)
		r.wantResult("x", Delivered, 1)
	})
}

func TestBreakerOpensProbesAndResumes(t *testing.T) {
	withPool(t, Options{}, func(t *testing.T, r *rig) {
		r.sendMany(4, "", Delivery{Call: fail, MaxAttempts: 1})
		equal(t, "breaker after 4 failures", r.statsOf("a").Breaker, BreakerClosed)
		r.send("", Delivery{Call: fail, MaxAttempts: 1})
		equal(t, "breaker after 5 failures", r.statsOf("a").Breaker, BreakerOpen)

		var up atomic.Bool
		r.sendMany(20, "probe", Delivery{Call: func(ctx context.Context) error {
			if up.Load() {
				return after(100*ms, nil)(ctx)
			}
			return errDown
		}})
		r.send("elsewhere", Delivery{Destination: "b", Call: succeed})
		r.wantStarts("elsewhere", 0)
		pass(10 * time.Second)
		probes := append([]time.Duration{0}, r.startsOf("probe")...)
		between(t, "probes", len(probes)-1, 6, 20)
		for i := range probes[1:] {
			between(t, "gap between probes", probes[i+1]-probes[i], 500*ms, 1500*ms)
		}

		up.Store(true)
		for r.statsOf("a").Breaker != BreakerProbing {
			pass(10 * ms)
		}
		equal(t, "in flight while probing", r.statsOf("a").InFlight, 1)
		pass(100 * ms)
		s := r.statsOf("a")
		equal(t, "breaker after an answer", s.Breaker, BreakerClosed)
		equal(t, "in flight after an answer", s.InFlight, 4)
		pass(5 * time.Second)
		equal(t, "delivered", r.Stats().Totals.Delivered, 21)
	})
}

func TestAnyAnswerResetsTheBreakersCount(t *testing.T) {
	for _, answer := range []error{nil, Permanent(errors.New("no such order"))} {
		withPool(t, Options{}, func(t *testing.T, r *rig) {
			for range 3 {
				r.sendMany(4, "", Delivery{Call: fail, MaxAttempts: 1})
				r.send("", Delivery{Call: answers(answer)})
			}
			equal(t, "calls", r.Stats().Totals.Calls, 15)
			equal(t, "breaker", r.statsOf("a").Breaker, BreakerClosed)
		})
	}
}

func TestADestinationThatRejectsEverythingIsLeftAloneAsItAsks(t *testing.T) {
	withPool(t, Options{}, func(t *testing.T, r *rig) {
		r.sendMany(50, "", Delivery{Call: after(0, RetryAfter(errDown, time.Minute))})
		pass(59 * time.Second)
		equal(t, "calls", r.Stats().Totals.Calls, breakerFailures)
		pass(2 * time.Second)
		equal(t, "calls a minute later", r.Stats().Totals.Calls, breakerFailures+1)
	})
}
