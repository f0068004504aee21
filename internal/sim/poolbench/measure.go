package poolbench

import (
	"cmp"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/notify"
)

// defaultMax is the pool's default Max, which bounds what any policy could do.
const defaultMax = 1024

// reading is a figure from one trial. It is cut off if the trial ended first, and the true value is then higher.
type reading struct {
	value  float64
	cutOff bool
}

// acknowledgements returns when each delivered notice ended, in order.
func (t *trial) acknowledgements() []time.Duration {
	var times []time.Duration
	for _, n := range t.log {
		if n.outcome == notify.Delivered {
			times = append(times, n.ended)
		}
	}
	slices.Sort(times)
	return times
}

// duration is the trial's length, or else the time until its last notice ended.
func (t *trial) duration() time.Duration {
	end := t.length
	for _, n := range t.log {
		end = max(end, n.ended)
	}
	return end
}

// bestRate is the calls a second that a phase could acknowledge with every slot in use.
func (t *trial) bestRate(s service) float64 {
	return float64(min(s.capacity, cmp.Or(t.options.Max, defaultMax))) / s.mean.Seconds()
}

// seconds is the time until the last notice was acknowledged.
func seconds(t *trial) reading {
	return reading{t.duration().Seconds(), len(t.acknowledgements()) < t.notices}
}

// goodput is the acknowledged calls, as a percentage of what one destination's slots could have done.
func goodput(t *trial) reading {
	possible, end := 0.0, t.duration()
	for _, phase := range slices.Backward(t.phases) {
		possible += t.bestRate(phase) * (end - phase.from).Seconds()
		end = phase.from
	}
	return reading{value: 100 * float64(len(t.acknowledgements())) / possible}
}

// waste is the percentage of calls that timed out or were rejected.
func waste(t *trial) reading {
	return reading{value: 100 * float64(t.wasted) / float64(t.calls)}
}

// gaveUp counts the notices that were not delivered.
func gaveUp(t *trial) reading {
	return reading{value: float64(len(t.log) - len(t.acknowledgements()))}
}

// healthyP99 is the 99th percentile of seconds from arrival to acknowledgement at the working destinations. A notice
// that was still waiting at the end counts with its age then.
func healthyP99(t *trial) reading {
	var latencies []reading
	for _, n := range t.log {
		switch {
		case n.destination >= t.working:
		case n.outcome == notify.Delivered:
			latencies = append(latencies, reading{value: (n.ended - n.arrived).Seconds()})
		default:
			latencies = append(latencies, reading{(t.length - n.arrived).Seconds(), true})
		}
	}
	slices.SortFunc(latencies, byValue)
	return latencies[len(latencies)*99/100]
}

// recovery is the seconds from the start of the last phase to the end of the first whole second within it in which
// acknowledgements reach 90% of the best rate.
func recovery(t *trial) reading {
	last, times := t.phases[len(t.phases)-1], t.acknowledgements()
	first, _ := slices.BinarySearch(times, last.from)
	needed := int(0.9 * t.bestRate(last))
	for i := first; i+needed <= len(times); i++ {
		if end := times[i+needed-1]; end-times[i] <= time.Second {
			return reading{value: max(end-last.from, time.Second).Seconds()}
		}
	}
	return reading{(t.length - last.from).Seconds(), true}
}

func byValue(a, b reading) int { return cmp.Compare(a.value, b.value) }
