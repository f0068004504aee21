package notify

import (
	"math"
	"time"
)

const (
	startWindow  = 32
	resumeWindow = 4
	floorWindow  = 2

	// tolerance is the rise in log latency that counts as congestion: ln 1.4.
	tolerance = 0.336
	// sureness is how many standard errors a rise must also reach.
	sureness = 3.5
	// latencyPad is added to every latency, so that a few milliseconds of jitter at a fast destination mean nothing.
	latencyPad = 20 * time.Millisecond
	// headroom keeps a cut window a little above the destination's capacity, so that it never runs dry.
	headroom = 1.15

	minGroup, maxGroup = 16, 256
)

// window limits the calls in flight to one destination. It grows while work waits, and is cut when latency rises above
// the baseline, calls time out, or the destination says that it is overloaded. It never reads a clock.
type window struct {
	size    float64
	ceiling float64
	gain    float64 // growth per round trip, itself doubling each round trip
	held    bool    // no growth until a group is free of congestion

	cuts    int    // tells apart the groups begun before the last cut
	filling *group // the group that the next call joins

	baseline float64 // mean log latency without congestion
	weight   float64 // the number of calls behind the baseline
	variance float64 // of log latency within a group
	plateau  plateau
}

// group is a run of calls begun one after another. It is judged only when all have ended, since the fast ones end first.
type group struct {
	cuts                 int
	want, begun, ended   int
	inFlight             int // summed over the starts
	answers, timeouts    int
	sumLog, sumLogSquare float64
}

// plateau is a run of congested groups with the same latency, and the calls in flight during the first of them.
type plateau struct {
	groups        int
	latency, load float64
}

func newWindow(size, ceiling int) window {
	start := float64(min(size, ceiling))
	return window{size: start, gain: start, ceiling: float64(ceiling)}
}

func (w *window) limit() int { return int(w.size) }

// resume starts again with a small window, after an outage.
func (w *window) resume() {
	cuts := w.cuts + 1
	*w = newWindow(resumeWindow, int(w.ceiling))
	w.cuts = cuts
}

// begin records the start of a call, which inFlight includes, and returns the group to name at its end.
func (w *window) begin(inFlight int) *group {
	if w.filling == nil || w.filling.begun == w.filling.want {
		forNoise := w.variance * (sureness / tolerance) * (sureness / tolerance)
		w.filling = &group{cuts: w.cuts, want: int(min(max(w.size/4, forNoise, minGroup), maxGroup))}
	}
	w.filling.begun++
	w.filling.inFlight += inFlight
	return w.filling
}

// end records the end of a call. inFlight counts the other calls, and waiting says whether more are ready to start.
func (w *window) end(g *group, v verdict, latency time.Duration, inFlight int, waiting bool) {
	g.ended++
	switch v {
	case acknowledged:
		x := math.Log((latency + latencyPad).Seconds())
		g.answers++
		g.sumLog += x
		g.sumLogSquare += x * x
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
	if g.ended == g.want && g.cuts == w.cuts {
		w.judge(g)
	}
}

// grow adds one call's share of a round trip's growth.
func (w *window) grow() {
	w.size = min(w.size+w.gain/w.size, w.ceiling)
	w.gain = min(w.gain*math.Exp2(1/w.size), w.size)
	if w.gain > 0.75*w.size {
		w.gain = w.size
	}
}

func (w *window) shrink(to float64) {
	w.size = min(w.size, max(to, floorWindow))
	w.gain = max(0.25, w.size/200)
}

func (w *window) cut(to float64) {
	w.shrink(to)
	w.held = true
	w.cuts++
	w.filling = nil
}

func (w *window) judge(g *group) {
	load := float64(g.inFlight) / float64(g.begun)
	if 4*g.timeouts > g.begun {
		w.plateau = plateau{}
		w.cut(load / 4)
		return
	}
	if g.answers < 2 {
		return
	}
	n := float64(g.answers)
	latency := g.sumLog / n
	variance := max(0, (g.sumLogSquare-n*latency*latency)/(n-1))
	if w.weight == 0 {
		w.baseline, w.weight, w.variance = latency, n, variance
	}
	w.variance += (variance - w.variance) / 4
	standardError := math.Sqrt(w.variance * (1/n + 1/w.weight))
	rise := latency - w.baseline

	// So few calls cannot be the cause of their own latency.
	light := load <= floorWindow || load < min(w.size, startWindow)/4
	switch {
	case light || rise < 0:
		w.baseline += rise * n / (n + w.weight)
		w.weight = min(w.weight+n, maxGroup)
	case rise > max(tolerance, sureness*standardError):
		w.congested(latency, load, n, standardError)
		return
	}
	w.held = false
	w.plateau = plateau{}
}

// congested cuts the window, unless earlier cuts made no difference: then the destination has simply become slower.
func (w *window) congested(latency, load, n, standardError float64) {
	if w.plateau.groups == 0 || math.Abs(latency-w.plateau.latency) > max(tolerance/2, 2*standardError) {
		w.plateau = plateau{latency: latency, load: load}
	}
	w.plateau.groups++
	if w.plateau.groups >= 3 && load <= 0.6*w.plateau.load {
		w.baseline, w.weight = latency, n
		w.size = max(w.size, w.plateau.load)
		w.gain = w.size / 4
		w.held = false
		w.plateau = plateau{}
		return
	}
	factor := max(headroom*math.Exp(w.baseline-latency), 0.25)
	if w.held {
		factor = min(factor, 0.7)
	}
	w.cut(load * factor)
}
