// Package bench measures the production programs, each figure beside a baseline from the same run.
package bench

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// patience bounds any one wait in a benchmark.
const patience = 5 * time.Minute

// Setup says what to measure, and where.
type Setup struct {
	Agent, Cloud rig.Program
	// Dir is on the disk to measure. Empty means the system's temporary folder.
	Dir string
}

// inScratch runs a benchmark in a folder of its own, and clears up after it.
func inScratch[Result any](s Setup, run func(*rig.Scratch) (Result, error)) (result Result, err error) {
	scratch, err := rig.NewScratch(s.Dir)
	if err != nil {
		return result, err
	}
	result, err = run(scratch)
	return result, errors.Join(err, scratch.Close())
}

// startCloud runs a cloud with its embedded broker. Tables are more lines for its file, and may begin with top-level keys.
func (s Setup) startCloud(ctx context.Context, scratch *rig.Scratch, tables string) (*rig.CloudProcess, error) {
	file, err := rig.WriteCloudFile(scratch.Path("cloud"), tables+"\n"+rig.EmbeddedBroker(rig.AnyPort))
	if err != nil {
		return nil, err
	}
	cloud, err := rig.StartCloud(ctx, s.Cloud, file)
	if err == nil {
		scratch.OnClose(func() error { cloud.Kill(); return nil })
	}
	return cloud, err
}

// samples are timings of one thing.
type samples []time.Duration

// ms returns the nearest-rank percentile, in milliseconds.
func (s samples) ms(percent int) float64 {
	if len(s) == 0 {
		return 0
	}
	rank := (len(s)*percent + 99) / 100
	return round(slices.Sorted(slices.Values(s))[max(rank, 1)-1].Seconds() * 1000)
}

func round(x float64) float64 { return math.Round(x*1000) / 1000 }
