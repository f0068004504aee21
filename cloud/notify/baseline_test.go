package notify

import (
	"testing"
	"time"
)

func TestSerialMakesOneCallAtATime(t *testing.T) {
	withPool(t, Options{Policy: Serial}, func(_ *testing.T, r *rig) {
		for _, destination := range []string{"a", "b", "a", "c"} {
			r.send("x", Delivery{Destination: destination, Call: after(300*ms, nil)})
		}
		pass(time.Minute)
		r.wantStarts("x", 0, 300*ms, 600*ms, 900*ms)
	})
}

func TestFixedQueuesThenGrowsThenRunsInTheCaller(t *testing.T) {
	withPool(t, Options{Policy: Fixed}, func(t *testing.T, r *rig) {
		want := func(size, inFlight, queued int) {
			t.Helper()
			s := r.Stats()
			equal(t, "size, in flight and queued", [3]int{s.Size, s.InFlight, s.Queued}, [3]int{size, inFlight, queued})
		}
		slow := Delivery{Call: after(5*time.Second, nil)}
		r.sendMany(16, "", slow)
		want(8, 8, 8)
		r.sendMany(24, "", slow)
		want(32, 32, 8)
		equal(t, "time in Submit so far", time.Since(r.began), 0)

		r.send("caller", Delivery{Call: after(time.Second, nil)})
		equal(t, "time in Submit when all is full", time.Since(r.began), time.Second)
		r.wantResult("caller", Delivered, 1)
		want(32, 32, 8)

		pass(23 * time.Second)
		want(32, 0, 0)
		pass(time.Second) // 20 s after the first 24 workers fell idle
		want(8, 0, 0)
	})
}

func TestBaselinesHaveNoBreaker(t *testing.T) {
	for _, policy := range []Policy{Fixed, Serial} {
		withPool(t, Options{Policy: policy}, func(t *testing.T, r *rig) {
			r.sendMany(20, "", Delivery{Call: fail, MaxAttempts: 1})
			equal(t, "calls", r.Stats().Totals.Calls, 20)
			equal(t, "destination", r.statsOf("a"), DestinationStats{Name: "a", Breaker: BreakerClosed})
		})
	}
}
