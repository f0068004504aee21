package notify

import (
	"math"
	"time"
)

const (
	// tolerance is the rise in log latency that counts as congestion: ln 1.4.
	tolerance = 0.336
	// sureness is how many standard errors a rise must also reach.
	sureness = 3.5
	// latencyPad is added to every latency, so that a few milliseconds of jitter at a fast destination mean nothing.
	latencyPad = 20 * time.Millisecond

	minGroup, maxGroup = 16, 256
)

// group is a run of calls begun one after another. It is judged only when all have ended, since the fast ones end first.
type group struct {
	cuts                 int
	want, begun, ended   int
	inFlight             int // summed over the starts
	answers, timeouts    int
	sumLog, sumLogSquare float64
	timeUsed             float64 // the answers' shares of their maximum active time, summed
}

func (g *group) answered(latency, maxActive time.Duration) {
	x := math.Log((latency + latencyPad).Seconds())
	g.answers++
	g.timeUsed += latency.Seconds() / maxActive.Seconds()
	g.sumLog += x
	g.sumLogSquare += x * x
}

// load is the mean number of calls in flight when the group's calls began.
func (g *group) load() float64 { return float64(g.inFlight) / float64(g.begun) }

// latency is the mean log latency of the answers.
func (g *group) latency() float64 { return g.sumLog / float64(g.answers) }

// nearTimeout reports whether the answers came so late that overshooting the capacity would make calls time out.
func (g *group) nearTimeout() bool { return g.timeUsed > 0.4*float64(g.answers) }

func (g *group) variance() float64 {
	return max(0, (g.sumLogSquare-g.sumLog*g.latency())/float64(g.answers-1))
}

// baseline is a destination's log latency without congestion.
type baseline struct {
	latency  float64
	load     float64 // the calls in flight when it was measured
	weight   float64 // the number of calls behind latency
	variance float64 // within a group
}

// groupSize is the number of calls that it takes to tell congestion from noise.
func (b *baseline) groupSize() float64 {
	return min(max(b.variance*(sureness/tolerance)*(sureness/tolerance), minGroup), maxGroup)
}

// compare learns the noise from a group, and returns how far its latency is above the baseline, with the standard error.
func (b *baseline) compare(g *group) (rise, standardError float64) {
	if b.weight == 0 {
		b.reset(g)
	}
	b.variance += (g.variance() - b.variance) / 4
	return g.latency() - b.latency, math.Sqrt(b.variance * (1/float64(g.answers) + 1/b.weight))
}

func (b *baseline) follow(g *group) {
	n := float64(g.answers)
	b.latency += (g.latency() - b.latency) * n / (n + b.weight)
	b.load += (g.load() - b.load) * n / (n + b.weight)
	b.weight = min(b.weight+n, maxGroup)
}

func (b *baseline) reset(g *group) {
	*b = baseline{latency: g.latency(), load: g.load(), weight: float64(g.answers), variance: g.variance()}
}
