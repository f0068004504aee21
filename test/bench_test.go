package test

import (
	"encoding/json"
	"path/filepath"
	"testing"
)

func TestASmallFleetIsMeasuredAndLosesNothing(t *testing.T) {
	t.Parallel()
	sim := filepath.Join(binDir, "boomgate-sim")
	var r struct {
		Gates, Facts, Written int
		Lost                  *int
		PerS                  float64 `json:"facts_per_s"`
		P99                   float64 `json:"p99_ms"`
		MemoryMB              float64 `json:"cloud_memory_mb"`
		Reconnect             struct{ Gates, Behind int }
	}
	printed := run(t, sim, "bench", "fleet", "--gates", "4", "--seconds", "1", "--json").want(t, 0).stdout
	must(t, json.Unmarshal([]byte(printed), &r))
	must(t, same("gates, facts timed, gates that reconnected, and those left behind", []int{r.Gates, r.Facts, r.Reconnect.Gates, r.Reconnect.Behind}, []int{4, 4, 4, 0}))
	must(t, same("lost", r.Lost, new(0)))
	if r.Written < 2*r.Facts || r.PerS <= 0 || r.P99 <= 0 || r.MemoryMB <= 0 {
		t.Errorf("something was not measured: %s", printed)
	}
	must(t, contains("the refusal", run(t, sim, "bench", "fleet", "--gates", "0").want(t, 1).stderr, "--gates must be from 1"))
}
