package simulation

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
)

const quickSeeds = 12

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", quickSeeds, "how many seeds to run")
	showTrace = flag.Bool("trace", false, "print the trace of a seed that passes too")
)

func TestMain(m *testing.M) {
	// A seed's heap is small and short-lived, so the default collector would take a fifth of the time.
	debug.SetGCPercent(400)
	m.Run()
}

func TestPromisesHoldUnderFaults(t *testing.T) {
	var mu sync.Mutex
	total, ran := map[event]int{}, uint64(0)
	t.Run("seed", func(t *testing.T) {
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				counts := simulate(t, seed)
				mu.Lock()
				defer mu.Unlock()
				ran++
				for e, n := range counts {
					total[e] += n
				}
			})
		}
	})
	for _, e := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%7d %s", total[e], e)
	}
	for _, e := range essential {
		if total[e] == 0 && ran >= quickSeeds && !t.Failed() {
			t.Errorf("%d seeds had no %s, so they show less than they claim", ran, e)
		}
	}
}

func simulate(t *testing.T, seed uint64) (counts map[event]int) {
	dir := scratch(t)
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, seed, dir)
		w.run()
		if len(w.breaches) > 0 || *showTrace {
			t.Logf("trace of seed %d:\n%s", seed, strings.Join(w.trace, "\n"))
		}
		if len(w.breaches) > 0 {
			t.Errorf("seed %d: %s\nRun it again: go test ./test/simulation -seed %[1]d -seeds 1", seed, strings.Join(w.breaches, "\n"))
		}
		counts = w.counts
	})
	return counts
}

// scratch prefers memory. A crash here is a copy of the files, so an fsync would only cost time.
func scratch(t *testing.T) string {
	dir, err := os.MkdirTemp("/dev/shm", "boomgate-simulation-")
	if err != nil {
		return t.TempDir()
	}
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// must is for the simulation's own trouble. It may be called from any goroutine.
func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Errorf("the simulation cannot go on: %v", err)
	}
}
