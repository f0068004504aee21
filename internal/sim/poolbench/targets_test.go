package poolbench

import (
	"testing"
	"time"
)

// hold fails the test for each goal that a contender misses on one of the first seeds.
func hold(t *testing.T, e experiment, c Contender, seeds int) {
	t.Helper()
	figures, err := e.run(t.Context(), c, seeds)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range figures {
		t.Logf("%s: median %.4g, worst %.4g", f.Name, f.Median, f.Worst)
		if !f.Met {
			t.Errorf("missed: %+v", f)
		}
	}
}

func TestThePoolMeetsItsTargets(t *testing.T) {
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) {
			for _, e := range s.experiments {
				hold(t, e, production, 1)
			}
		})
	}
}

// The baselines' rates are known from outside: 1/0.3 s for serial, and 87 a second for the fixed pool.
func TestTheBaselinesRunAtTheirKnownRates(t *testing.T) {
	for c, rate := range map[Contender]float64{serial: 1 / 0.3, fixed: 87} {
		want := 2000 / rate
		hold(t, experiment{backlog(2000), []goal{{"fastest_s", seconds, AtLeast, want * 0.95}, {"slowest_s", seconds, AtMost, want * 1.05}}}, c, 1)
	}
}

func TestThePoolCopesWithHarderDestinations(t *testing.T) {
	serves := func(capacity int, mean time.Duration, sigma float64) service {
		return service{capacity: capacity, mean: mean, sigma: sigma}
	}
	const ms, minute = time.Millisecond, time.Minute
	for name, c := range map[string]struct {
		workload
		goodput, waste float64
	}{
		"serves one at a time":  {saturate(5*minute, usual(1)), 90, 6},
		"serves two at a time":  {saturate(5*minute, usual(2)), 90, 6},
		"near its timeout":      {saturate(minute, serves(50, time.Second, 0.2)), 95, 1},
		"very noisy":            {saturate(minute, serves(50, 300*ms, 0.8)), 85, 1},
		"becomes slower":        {saturate(minute, serves(50, 200*ms, 0.25), serves(50, 600*ms, 0.25).startingAt(minute/3)), 88, 1},
		"stalls for 10 seconds": {saturate(minute, usual(50), usual(0).startingAt(minute/3), usual(50).startingAt(minute/2)), 85, 2},
	} {
		t.Run(name, func(t *testing.T) {
			goals := []goal{{"goodput_pct", goodput, AtLeast, c.goodput}, {"waste_pct", waste, AtMost, c.waste}}
			hold(t, experiment{c.workload, goals}, production, 3)
		})
	}
}

func TestManyDeadDestinationsOnlyDelayTheOthers(t *testing.T) {
	for name, c := range map[string]struct {
		dead int
		p99  float64
	}{"100 dead": {100, 0.75}, "300 dead": {300, 2}} {
		t.Run(name, func(t *testing.T) {
			w := someDead(90, c.dead, float64(2*(90+c.dead)))
			w.options.TotalLimit = 1 << 20 // or the one consumer would stop at a dead destination's full queue
			hold(t, experiment{w, []goal{{"healthy_p99_s", healthyP99, AtMost, c.p99}}}, production, 1)
		})
	}
}
