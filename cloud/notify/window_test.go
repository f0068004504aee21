package notify

import (
	"testing"
	"time"
)

const windowTimeout = 10 * time.Second

// round begins n calls and ends them all alike, as if n stayed in flight and more were waiting.
func round(w *window, n int, v verdict, latency time.Duration) {
	groups := make([]*group, n)
	for i := range groups {
		groups[i] = w.begin(n)
	}
	for _, g := range groups {
		w.end(g, v, latency, windowTimeout, n-1, true)
	}
}

// fullRounds fills the window again and again, at a latency that may depend on its size.
func fullRounds(w *window, rounds int, latency func(inFlight int) time.Duration) {
	for range rounds {
		round(w, w.limit(), acknowledged, latency(w.limit()))
	}
}

func always(d time.Duration) func(int) time.Duration { return func(int) time.Duration { return d } }

// warmWindow is at 64, and knows a baseline of 300 ms.
func warmWindow() *window {
	w := newWindow(1024)
	fullRounds(&w, 1, always(300*ms))
	return &w
}

func TestWindowDoublesUpToItsCeiling(t *testing.T) {
	w := newWindow(200)
	for _, want := range []int{64, 128, 200, 200} {
		fullRounds(&w, 1, always(300*ms))
		equal(t, "window", w.limit(), want)
	}
}

func TestWindowGrowsOnlyWhenItIsTheLimit(t *testing.T) {
	w := newWindow(1024)
	for range 100 {
		w.end(w.begin(32), acknowledged, 300*ms, windowTimeout, 31, false)
	}
	equal(t, "window with nothing waiting", w.limit(), startWindow)
	for range 20 {
		round(&w, 10, acknowledged, 300*ms)
	}
	equal(t, "window that is mostly unused", w.limit(), startWindow)
}

func TestWindowAfterOneRound(t *testing.T) {
	for _, c := range []struct {
		name    string
		verdict verdict
		latency time.Duration
		want    int
	}{
		{"a small rise is no congestion", acknowledged, 400 * ms, 128},
		{"twice the latency is cut once, to 64 x 1.15 / 2", acknowledged, 620 * ms, 36},
		{"no cut goes below a quarter", acknowledged, 3 * time.Second, 16},
		{"timeouts cut to a quarter, once", timedOut, windowTimeout, 16},
		{"a 429 leaves the calls still in flight", overloaded, 20 * ms, 63},
		{"errors say nothing of capacity", failed, 3 * time.Second, 64},
		{"nor do refusals", refused, ms, 64},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := warmWindow()
			round(w, 64, c.verdict, c.latency)
			equal(t, "window", w.limit(), c.want)
		})
	}
}

func TestARepeatedCutIsDeeper(t *testing.T) {
	w := warmWindow()
	for _, want := range []int{48, 33} { // 64 x 1.15 / 1.53, and then 48 x 0.7
		fullRounds(w, 1, always(470*ms))
		equal(t, "window", w.limit(), want)
	}
}

func TestWindowIgnoresJitterAtAFastDestination(t *testing.T) {
	w := newWindow(1024)
	fullRounds(&w, 1, always(ms))
	fullRounds(&w, 1, always(6*ms))
	equal(t, "window", w.limit(), 128)
}

func TestWindowNeverCloses(t *testing.T) {
	w := warmWindow()
	w.end(w.begin(1), overloaded, ms, windowTimeout, 0, true)
	equal(t, "window after a 429", w.limit(), 1)
	for range 50 {
		round(w, 1, timedOut, windowTimeout)
	}
	equal(t, "window after timeouts", w.limit(), 1)
}

func TestWindowStaysNearCapacityWithoutCreeping(t *testing.T) {
	const capacity = 50
	queueing := func(inFlight int) time.Duration { return 300 * ms * time.Duration(max(inFlight, capacity)) / capacity }
	w := newWindow(1024)
	for range 2000 {
		fullRounds(&w, 1, queueing)
		between(t, "window", w.limit(), capacity*3/4, capacity*3)
	}
}

func TestWindowLearnsThatADestinationHasBecomeSlower(t *testing.T) {
	w := warmWindow()
	fullRounds(w, 15, always(time.Second))
	equal(t, "window", w.limit(), 1024)
}

func TestWindowLearnsThatADestinationHasBecomeFaster(t *testing.T) {
	w := warmWindow()
	fullRounds(w, 1, always(50*ms))
	fullRounds(w, 1, always(300*ms))
	between(t, "window once the old latency is back", w.limit(), 1, 64)
}

func TestWindowGrowsGentlyNearTheTimeout(t *testing.T) {
	w := newWindow(1024)
	fullRounds(&w, 10, always(windowTimeout/2))
	between(t, "window", w.limit(), startWindow+1, 2*startWindow)
}
