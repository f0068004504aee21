package poolbench

import (
	"time"

	"github.com/boomgate/boomgate/cloud/notify"
)

// scenario is a named set of experiments, and who takes part.
type scenario struct {
	name, about string
	contenders  []Contender
	experiments []experiment
}

// experiment is a workload, and the figures taken from each trial of it.
type experiment struct {
	workload
	goals []goal
}

type goal struct {
	name    string
	measure func(*trial) reading
	bound   Bound
	target  float64
}

var (
	production = Contender{Policy: notify.Adaptive, Pick: notify.Rotation}
	random     = Contender{Policy: notify.Adaptive, Pick: notify.Random}
	fixed      = Contender{Policy: notify.Fixed}
	serial     = Contender{Policy: notify.Serial}
)

func scenarios() []scenario {
	policies := []Contender{production, fixed, serial}
	rejecting := usual(50)
	rejecting.rejects = true
	steps := saturate(3*time.Minute, usual(100), usual(20).startingAt(time.Minute), usual(100).startingAt(2*time.Minute))

	return []scenario{
		{"backlog", "10,000 and 100,000 notices at once, unlimited capacity", policies, []experiment{
			{backlog(10_000), []goal{{"drain_10000_s", seconds, AtMost, 5}}},
			{backlog(100_000), []goal{{"goodput_100000_pct", goodput, AtLeast, 93}}},
		}},
		{"queueing", "serves 50 at once and queues the rest", policies, []experiment{
			{saturate(time.Minute, usual(50)), []goal{{"goodput_pct", goodput, AtLeast, 95}, {"waste_pct", waste, AtMost, 0.1}}},
		}},
		{"rejecting", "serves 50 at once and answers 429 to the rest", policies, []experiment{
			{saturate(time.Minute, rejecting), []goal{{"goodput_pct", goodput, AtLeast, 97}, {"waste_pct", waste, AtMost, 1.5}}},
		}},
		{"dead", "200 a second over 100 destinations, of which 10 time out at 5 s", policies, []experiment{
			{someDead(90, 10, 200), []goal{{"healthy_p99_s", healthyP99, AtMost, 0.55}}},
		}},
		{"steps", "capacity 100, 20 and 100, for 60 s each", policies, []experiment{
			{steps, []goal{{"goodput_pct", goodput, AtLeast, 95}, {"recovery_s", recovery, AtMost, 5}}},
		}},
		{"paper", "10,000 one-second calls on 30 to 75 slots, giving up after 3 s", []Contender{production, random, fixed, serial}, []experiment{
			{paper(60), []goal{{"gave_up_at_60_per_s", gaveUp, AtMost, 0}}},
			{paper(70), []goal{{"gave_up_at_70_per_s", gaveUp, AtMost, 0}}},
		}},
	}
}

const usualTimeout = 2 * time.Second

func backlog(notices int) workload {
	w := saturate(0, usual(unlimited))
	w.notices = notices
	return w
}

// saturate gives one destination a backlog without end.
func saturate(length time.Duration, phases ...service) workload {
	return workload{options: notify.Options{MaxActive: usualTimeout}, phases: phases, working: 1, length: length}
}

func someDead(working, dead int, rate float64) workload {
	return workload{
		options: notify.Options{MaxActive: 5 * time.Second},
		phases:  []service{usual(unlimited)}, working: working, dead: dead,
		rate: rate, length: time.Minute,
	}
}

// paper is the test in the load factor's paper. Five destinations stand for its five sub-pools.
func paper(rate float64) workload {
	return workload{
		options: notify.Options{Min: 30, Max: 75, MaxActive: usualTimeout},
		phases:  []service{{capacity: unlimited, mean: time.Second}}, working: 5,
		notices: 10_000, rate: rate, patience: 3 * time.Second,
	}
}
