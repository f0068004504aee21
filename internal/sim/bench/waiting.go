package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/internal/sim/incident"
	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	fewWaiting, manyWaiting = 10_000, 100_000
	// watchFor is how long memory is watched once every notice is stored.
	watchFor = 10 * time.Second
)

// WaitingResult is the most anonymous memory that a cloud used while taking in notices that its provider would not.
type WaitingResult struct {
	FewMB  float64 `json:"rss_mb_10000"`
	ManyMB float64 `json:"rss_mb_100000"`
	Ratio  float64 `json:"ratio"`
}

func (r WaitingResult) String() string {
	return fmt.Sprintf("the cloud's peak anonymous memory: %.1f MB with %d notices waiting, %.1f MB with %d (%.2f times)",
		r.FewMB, fewWaiting, r.ManyMB, manyWaiting, r.Ratio)
}

// Waiting compares two fresh clouds, one with ten times the backlog of the other.
func Waiting(ctx context.Context, setup Setup) (WaitingResult, error) {
	return inScratch(setup, func(scratch *rig.Scratch) (r WaitingResult, err error) {
		var cloud *rig.CloudProcess
		stage, err := incident.Prepare(ctx, scratch, setup.cloudProcesses(&cloud), manyWaiting)
		if err != nil {
			return r, err
		}
		for notices, peak := range map[int]*float64{fewWaiting: &r.FewMB, manyWaiting: &r.ManyMB} {
			run, err := stage.Begin(ctx, "adaptive", provider.Behaviour{Fail: 1})
			if err == nil {
				*peak, err = peakMemory(ctx, run, cloud, stage.Orders[:notices])
			}
			if err != nil {
				return r, err
			}
		}
		r.Ratio = round(r.ManyMB / r.FewMB)
		return r, nil
	})
}

func peakMemory(ctx context.Context, run incident.Run, cloud *rig.CloudProcess, orders []rig.Order) (peak float64, err error) {
	if err := run.Kafka.Pay(ctx, orders...); err != nil {
		return 0, err
	}
	var stored time.Time
	err = rig.Await(ctx, patience, func() error {
		used, memoryErr := cloud.MemoryMB()
		committed, kafkaErr := run.Kafka.Committed(ctx)
		if peak = max(peak, round(used)); committed < len(orders) {
			stored = time.Now()
		}
		if committed < len(orders) || time.Since(stored) < watchFor {
			return fmt.Errorf("%d of %d notices are stored", committed, len(orders))
		}
		return errors.Join(memoryErr, kafkaErr)
	})
	pool, poolErr := run.Pool(ctx)
	if poolErr == nil && pool.Destinations[0].Owed != len(orders) {
		poolErr = fmt.Errorf("%d notices are waiting, not %d", pool.Destinations[0].Owed, len(orders))
	}
	return peak, errors.Join(err, poolErr, run.Stop())
}
