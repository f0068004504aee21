package notify

import (
	"math"
	"time"
)

const (
	startWindow  = 32
	resumeWindow = 4
	floorWindow  = 1

	// headroom keeps a cut window a little above the destination's capacity, so that it never runs dry.
	headroom = 1.15
)

// window limits the calls in flight to one destination. It grows while work waits, and is cut when latency rises above
// the baseline, calls time out, or the destination says that it is overloaded. It never reads a clock.
type window struct {
	size    float64
	ceiling float64
	gain    float64 // growth per round, itself doubling each round
	held    bool    // no growth until a group is free of congestion

	cuts     int    // tells apart the groups begun before the last cut
	filling  *group // the group that the next call joins
	baseline baseline
	plateau  plateau
}

// plateau is a run of congested groups with the same latency, and the calls in flight during the first of them.
type plateau struct {
	groups        int
	latency, load float64
}

func newWindow(ceiling int) window {
	size := float64(min(startWindow, ceiling))
	return window{size: size, gain: size, ceiling: float64(ceiling)}
}

func (w *window) limit() int { return int(w.size) }

// resume starts again with a small window, after an outage.
func (w *window) resume() {
	w.cut(0)
	w.size = min(resumeWindow, w.ceiling)
	w.gain = 1 // gently, since the pool's own calls may have caused the outage
	w.plateau = plateau{}
}

// begin records the start of a call, which inFlight includes, and returns the group to name at its end.
func (w *window) begin(inFlight int) *group {
	if w.filling == nil || w.filling.begun == w.filling.want {
		w.filling = &group{cuts: w.cuts, want: int(max(w.baseline.groupSize(), min(w.size/4, maxGroup)))}
	}
	w.filling.begun++
	w.filling.inFlight += inFlight
	return w.filling
}

// end records the end of a call. inFlight counts the other calls, and waiting says whether more are ready to start.
func (w *window) end(g *group, v verdict, latency, maxActive time.Duration, inFlight int, waiting bool) {
	g.ended++
	switch v {
	case acknowledged:
		g.answered(latency, maxActive)
		if waiting && !w.held && float64(inFlight+1) >= w.size/2 {
			w.grow()
		}
	case timedOut:
		g.timeouts++
	case overloaded:
		w.shrink(float64(inFlight))
	default:
		// Refusals and errors are often quick, and say nothing of capacity.
	}
	switch {
	case g.cuts != w.cuts:
		// The group shows a load that has already been cut.
	case 4*g.timeouts > g.want:
		w.plateau = plateau{}
		w.cut(g.load() / 4)
	case g.ended == g.want && g.answers > 1:
		w.judge(g)
	}
}

// grow adds one call's share of a round's growth. A round is a round trip, or a group if that takes longer: a small
// window must not grow faster than it can be judged.
func (w *window) grow() {
	round := max(w.size, minGroup)
	w.size = min(w.size+w.gain/round, w.ceiling)
	w.gain = min(w.gain*math.Exp2(1/round), w.size)
	if w.gain > 0.75*w.size {
		w.gain = w.size // full speed: one more call for each answer
	}
}

func (w *window) slowDown() { w.gain = max(0.25, w.size/200) }

func (w *window) shrink(to float64) {
	w.size = min(w.size, max(to, floorWindow))
	w.slowDown()
}

func (w *window) cut(to float64) {
	w.shrink(to)
	w.held = true
	w.cuts++
	w.filling = nil
}

func (w *window) judge(g *group) {
	rise, standardError := w.baseline.compare(g)
	significant := max(tolerance, sureness*standardError)
	// So few calls cannot be the cause of their own latency.
	light := g.load() <= floorWindow || g.load() < min(w.size, startWindow)/4
	switch {
	case rise < -significant || light && rise > significant:
		w.baseline.reset(g)
	case rise > significant:
		w.congested(g, rise, standardError)
		return
	case rise < 0 || light || g.load() <= w.baseline.load:
		// Following only downwards would let noise drag the baseline too low. Following every group would let a
		// slowly growing queue pass for the baseline.
		w.baseline.follow(g)
	}
	if g.nearTimeout() {
		w.slowDown()
	}
	w.held = false
	w.plateau = plateau{}
}

// congested cuts the window, unless earlier cuts made no difference: then the destination has simply become slower.
func (w *window) congested(g *group, rise, standardError float64) {
	if w.plateau.groups == 0 || math.Abs(g.latency()-w.plateau.latency) > max(tolerance/2, 2*standardError) {
		w.plateau = plateau{latency: g.latency(), load: g.load()}
	}
	w.plateau.groups++
	if w.plateau.groups >= 3 && g.load() <= 0.6*w.plateau.load {
		w.baseline.reset(g)
		w.size = max(w.size, w.plateau.load)
		w.gain = w.size / 4
		w.held = false
		w.plateau = plateau{}
		return
	}
	factor := max(headroom*math.Exp(-rise), 0.25)
	if w.held {
		factor = min(factor, 0.7)
	}
	w.cut(g.load() * factor)
}
