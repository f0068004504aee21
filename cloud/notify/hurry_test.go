package notify

import (
	"testing"
	"time"
)

func TestHurryMovesAKeyToTheFront(t *testing.T) {
	for _, policy := range []Policy{Adaptive, Serial} {
		withPool(t, Options{Policy: policy, Max: 1}, func(t *testing.T, r *rig) {
			call := after(time.Second, nil)
			r.send("running", Delivery{Call: call})
			r.send("b", Delivery{Destination: "b", Call: call})
			r.send("a", Delivery{Call: call})
			r.send("car at a", Delivery{Key: "car", Call: call})
			equal(t, "hurried of an unknown key", r.Hurry("bus"), 0)
			equal(t, "hurried without a key", r.Hurry(""), 0)
			equal(t, "hurried", r.Hurry("car"), 1)
			pass(time.Minute)
			r.wantOrder("running", "car at a", "b", "a")
		})
	}
}

func TestHurryReachesEveryDestination(t *testing.T) {
	withPool(t, Options{Max: 2}, func(t *testing.T, r *rig) {
		for _, destination := range []string{"a", "b"} {
			r.sendMany(10, "", Delivery{Destination: destination, Call: after(time.Second, nil)})
			r.send("car", Delivery{Destination: destination, Key: "car", Call: after(time.Second, nil)})
		}
		equal(t, "hurried", r.Hurry("car"), 2)
		pass(time.Minute)
		r.wantStarts("car", time.Second, time.Second)
	})
}

func TestAHurriedSubmitHurriesThoseAheadOfIt(t *testing.T) {
	withPool(t, Options{Max: 1}, func(_ *testing.T, r *rig) {
		r.sendMany(5, "", Delivery{Call: after(time.Second, nil)})
		r.send("entered", Delivery{Key: "car", Call: after(time.Second, nil)})
		r.send("paid", Delivery{Key: "car", Call: succeed, Hurry: true})
		pass(time.Minute)
		r.wantStarts("entered", time.Second)
		// The slot goes to one other while the Done of "entered" runs.
		r.wantStarts("paid", 3*time.Second)
	})
}

func TestHurryDoesNotWaitForThePoolToGrow(t *testing.T) {
	withPool(t, Options{Min: 2}, func(_ *testing.T, r *rig) {
		r.sendMany(5, "", Delivery{Call: hang})
		r.send("car", Delivery{Key: "car", Call: succeed})
		r.wantStarts("car")
		r.Hurry("car")
		pass(0)
		r.wantStarts("car", 0)
	})
}

func TestHurryKeepsToTheWindow(t *testing.T) {
	withPool(t, Options{}, func(_ *testing.T, r *rig) {
		r.sendMany(100, "", Delivery{Call: after(time.Second, nil)})
		r.send("car", Delivery{Call: succeed, Hurry: true})
		pass(time.Minute)
		r.wantStarts("car", time.Second)
	})
}

func TestHurryCutsShortOneBackoff(t *testing.T) {
	withPool(t, Options{}, func(_ *testing.T, r *rig) {
		r.send("car", Delivery{Key: "car", Call: fail})
		for range 3 {
			pass(10 * ms)
			r.Hurry("car")
		}
		pass(10 * ms)
		r.wantStarts("car", 0, 10*ms)
	})
}

func TestHurryHonoursRetryAfter(t *testing.T) {
	withPool(t, Options{}, func(_ *testing.T, r *rig) {
		r.send("car", Delivery{Key: "car", Call: answers(RetryAfter(errDown, time.Minute))})
		r.Hurry("car")
		pass(time.Minute)
		r.wantStarts("car", 0)
		pass(time.Second)
		r.wantResult("car", Delivered, 2)
	})
}

func TestHurriedDeliveriesMayExceedAFullQueue(t *testing.T) {
	withPool(t, Options{QueueLimit: 2, TotalLimit: 1000}, func(t *testing.T, r *rig) {
		r.sendMany(2, "", Delivery{Call: hang})
		hurried := Delivery{Destination: "a", Call: hang, Hurry: true}
		r.sendMany(hurryAllowance, "", hurried)
		equal(t, "error past the allowance", r.Submit(hurried), ErrFull)
	})
}
