package notify

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

var policies = []Policy{Adaptive, Fixed, Serial}

func withEachPolicy(t *testing.T, test func(*testing.T, *rig)) {
	for _, policy := range policies {
		t.Run(string(policy), func(t *testing.T) { withPool(t, Options{Policy: policy}, test) })
	}
}

func TestNewNamesTheOptionAtFault(t *testing.T) {
	for want, opts := range map[string]Options{
		`unknown policy "quick"`:  {Policy: "quick"},
		`unknown pick "fifo"`:     {Pick: "fifo"},
		"Max is -1":               {Max: -1},
		"Min is 9; use 1 to 8":    {Min: 9, Max: 8},
		"Amplifier is NaN":        {Amplifier: math.NaN()},
		"Damper is 0.5":           {Damper: 0.5},
		"EvaluationRange is 2":    {EvaluationRange: 2},
		"QueueLimit is":           {QueueLimit: math.MaxInt},
		"TotalLimit is -5":        {TotalLimit: -5},
		"MaxUses is -1":           {MaxUses: -1},
		"MaxActive in seconds is": {MaxActive: -time.Second},
		"IdleTimeout in seconds":  {IdleTimeout: time.Nanosecond},
	} {
		if _, err := New(opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("New returned %v, want an error with %q", err, want)
		}
	}
}

func TestSubmitNamesTheFieldAtFault(t *testing.T) {
	p := newPool(t, Options{})
	for want, d := range map[string]Delivery{
		"Destination": {Call: succeed},
		"Call":        {Destination: "a"},
		"MaxAttempts": {Destination: "a", Call: succeed, MaxAttempts: -1},
		"MaxActive":   {Destination: "a", Call: succeed, MaxActive: -1},
	} {
		if err := p.Submit(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Submit returned %v, want an error with %q", err, want)
		}
	}
}

func TestAKeyKeepsItsOrderThroughRetriesAndDone(t *testing.T) {
	withEachPolicy(t, func(_ *testing.T, r *rig) {
		r.send("first", Delivery{Key: "k", Call: answers(errDown), Done: func(Result) { time.Sleep(time.Second) }})
		r.send("second", Delivery{Key: "k", Call: answers(Permanent(errDown))})
		r.send("third", Delivery{Key: "k", Call: succeed})
		r.send("other key", Delivery{Key: "l", Call: succeed})
		r.send("other destination", Delivery{Destination: "b", Key: "k", Call: succeed})
		pass(time.Minute)
		r.wantOrder("first", "other key", "other destination", "first", "second", "third")
		r.wantStarts("second", r.startsOf("first")[1]+time.Second)
	})
}

func TestAKeyKeepsItsOrderWhenDoneOutlastsItsDestination(t *testing.T) {
	withPool(t, Options{IdleTimeout: time.Second}, func(t *testing.T, r *rig) {
		r.send("first", Delivery{Key: "k", Call: succeed, Done: func(Result) { time.Sleep(5 * time.Second) }})
		pass(2 * time.Second)
		equal(t, "destinations", len(r.Stats().Destinations), 0)
		r.send("second", Delivery{Key: "k", Call: succeed})
		pass(time.Minute)
		r.wantStarts("second", 5*time.Second)
	})
}

// servingOrder returns the order in which one slot serves a backlog at each of three destinations.
func servingOrder(t *testing.T, pick Pick, seed uint64) (order string) {
	withPool(t, Options{Max: 1, Pick: pick, Seed: seed}, func(_ *testing.T, r *rig) {
		r.send("", Delivery{Destination: "blocker", Call: after(time.Second, nil)})
		for _, name := range []string{"a", "b", "c"} {
			r.sendMany(6, name, Delivery{Destination: name, Call: after(ms, nil)})
		}
		pass(time.Minute)
		order = strings.Join(r.callOrder(), "")
	})
	return order
}

func TestRotationAndRandom(t *testing.T) {
	rotation, random := servingOrder(t, Rotation, 1), servingOrder(t, Random, 1)
	equal(t, "rotation", rotation, strings.Repeat("abc", 6))
	equal(t, "calls at random", len(random), 18)
	equal(t, "the same seed again", servingOrder(t, Random, 1), random)
	if random == rotation || random == servingOrder(t, Random, 2) {
		t.Errorf("the order %s is not random", random)
	}
}

func TestBusyDestinationsShareThePoolEvenly(t *testing.T) {
	withPool(t, Options{Max: 12}, func(t *testing.T, r *rig) {
		for _, name := range []string{"a", "b", "c"} {
			r.sendMany(100, name, Delivery{Destination: name, Call: after(100*ms, nil)})
		}
		pass(time.Second)
		for _, name := range []string{"b", "c"} {
			between(t, "calls to "+name, len(r.startsOf(name)), 36, 44)
		}
	})
}

func TestHangingDestinationsCannotTakeEverySlot(t *testing.T) {
	withPool(t, Options{Max: 128}, func(t *testing.T, r *rig) {
		for i := range 5 {
			r.sendMany(startWindow, "", Delivery{Destination: fmt.Sprint(i), Call: hang})
		}
		pass(time.Second)
		equal(t, "in flight", r.Stats().InFlight, 127)
		r.send("healthy", Delivery{Call: succeed})
		r.wantStarts("healthy", time.Second)
	})
}

func TestAQueueIsBounded(t *testing.T) {
	withPool(t, Options{QueueLimit: 3, TotalLimit: 100}, func(t *testing.T, r *rig) {
		equal(t, "room at first", r.Room("a"), 3)
		r.sendMany(3, "", Delivery{Call: after(time.Second, nil)})
		equal(t, "room when full", r.Room("a"), 0)
		equal(t, "error", r.Submit(r.recorded("extra", Delivery{Call: succeed})), ErrFull)
		equal(t, "room elsewhere", r.Room("b"), 3)
		pass(time.Second)
		equal(t, "room afterwards", r.Room("a"), 3)
		equal(t, "totals", r.Stats().Totals, Totals{Calls: 3, Delivered: 3, Full: 1})
		r.wantStarts("extra")
	})
}

func TestFullQueuesLeaveRoomForOthers(t *testing.T) {
	withPool(t, Options{QueueLimit: 64, TotalLimit: 64}, func(t *testing.T, r *rig) {
		for i, want := range []int{32, 16, 8, 4, 2, 1, 1, 0} {
			d := Delivery{Destination: fmt.Sprint(i), Call: hang}
			equal(t, "room", r.Room(d.Destination), want)
			r.sendMany(want, "", d)
			equal(t, "error past the room", r.Submit(d), ErrFull)
		}
		equal(t, "error when hurried", r.Submit(Delivery{Destination: "a", Call: hang, Hurry: true}), ErrFull)
	})
}

func TestDoneMaySubmit(t *testing.T) {
	withEachPolicy(t, func(t *testing.T, r *rig) {
		r.send("first", Delivery{Key: "k", Call: succeed, Done: func(Result) {
			equal(t, "error", r.Submit(r.recorded("second", Delivery{Key: "k", Call: succeed})), nil)
		}})
		r.wantResult("second", Delivered, 1)
	})
}

func TestPanicsAreContained(t *testing.T) {
	for _, policy := range policies {
		var log bytes.Buffer
		withPool(t, Options{Policy: policy, Max: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))}, func(_ *testing.T, r *rig) {
			r.send("panic", Delivery{Key: "k", Call: func(context.Context) error { panic("in a call") }})
			r.send("exit", Delivery{Key: "k", Call: func(context.Context) error { runtime.Goexit(); return nil }})
			r.send("done", Delivery{Key: "k", Call: succeed, Done: func(Result) { panic("in a report") }})
			r.send("next", Delivery{Key: "k", Call: succeed})
			r.wantResult("panic", GaveUp, 1)
			r.wantResult("exit", GaveUp, 1)
			r.wantResult("next", Delivered, 1)
		})
		for _, want := range []string{"Call panicked: in a call", "Done panicked: in a report", "pool_test.go"} {
			if !strings.Contains(log.String(), want) {
				t.Errorf("under %s the log lacks %q:\n%s", policy, want, &log)
			}
		}
	}
}

func TestStats(t *testing.T) {
	withPool(t, Options{}, func(t *testing.T, r *rig) {
		r.sendMany(3, "", Delivery{Destination: "b", Key: "k", Call: hang})
		pass(time.Second)
		r.send("", Delivery{Destination: "a", Call: hang})
		pass(2 * time.Second)
		s := r.Stats()
		equal(t, "in flight", s.InFlight, 2)
		equal(t, "queued", s.Queued, 2)
		equal(t, "oldest age", s.OldestAge, 3*time.Second)
		want := []DestinationStats{
			{Name: "a", Window: 32, InFlight: 1, OldestAge: 2 * time.Second, Breaker: BreakerClosed},
			{Name: "b", Window: 32, InFlight: 1, Queued: 2, OldestAge: 3 * time.Second, Breaker: BreakerClosed},
		}
		if !slices.Equal(s.Destinations, want) {
			t.Errorf("destinations = %+v, want %+v", s.Destinations, want)
		}
	})
}

func TestOnlyIdleDestinationsAreForgotten(t *testing.T) {
	withPool(t, Options{MaxActive: time.Hour}, func(t *testing.T, r *rig) {
		r.send("", Delivery{Destination: "idle", Call: succeed})
		r.send("", Delivery{Destination: "busy", Call: hang})
		pass(19 * time.Second)
		equal(t, "destinations before the timeout", len(r.Stats().Destinations), 2)
		pass(6 * time.Second)
		equal(t, "destinations after it", len(r.Stats().Destinations), 1)
		equal(t, "in flight", r.statsOf("busy").InFlight, 1)
	})
}
