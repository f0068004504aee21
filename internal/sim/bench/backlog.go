package bench

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/boomgate/boomgate/internal/sim/incident"
	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	backlogNotices = 10_000
	// The baselines would take 2 and 50 minutes, so they run for these times.
	fixedFor, serialFor = 15 * time.Second, 10 * time.Second
	// lostAfter is when a notice that has still not arrived counts as lost.
	lostAfter = time.Minute
)

// BacklogResult times a backlog from its first record's being produced to its last notice's being acknowledged.
type BacklogResult struct {
	PerS       float64 `json:"per_s"`
	FixedPerS  float64 `json:"fixed_pool_per_s"`
	SerialPerS float64 `json:"serial_per_s"`
	TimesFixed float64 `json:"times_fixed_pool"`
	Seconds    float64 `json:"seconds"`
	Notices    int     `json:"notices"`
	// Lost, Repeats and Doubled are as the provider counts them.
	Lost         int `json:"lost"`
	Repeats      int `json:"repeats"`
	Doubled      int `json:"doubled"`
	MostInFlight int `json:"most_in_flight"`
}

func (r BacklogResult) String() string {
	return fmt.Sprintf(`%d notices from Kafka to a 300 ms provider
  adaptive  %6.1f a second  (%.2f s, %.1f times the fixed pool, at most %d in flight)
  fixed     %6.1f a second
  serial    %6.1f a second
%d lost, %d repeated, %d doubled`,
		r.Notices, r.PerS, r.Seconds, r.TimesFixed, r.MostInFlight, r.FixedPerS, r.SerialPerS, r.Lost, r.Repeats, r.Doubled)
}

// cloudProcesses starts clouds for a stage, and leaves the latest in last.
func (s Setup) cloudProcesses(last **rig.CloudProcess) incident.StartCloud {
	return func(ctx context.Context, file string) (rig.Cloud, rig.Stop, error) {
		process, err := rig.StartCloud(ctx, s.Cloud, file)
		if err != nil {
			return rig.Cloud{}, nil, err
		}
		*last = process
		return process.Cloud, sync.OnceValue(process.Stop), nil
	}
}

// Backlog sends the same notices through the real cloud under each policy.
func Backlog(ctx context.Context, setup Setup) (BacklogResult, error) {
	return inScratch(setup, func(scratch *rig.Scratch) (BacklogResult, error) {
		r := BacklogResult{Notices: backlogNotices}
		stage, err := incident.Prepare(ctx, scratch, setup.cloudProcesses(new(*rig.CloudProcess)), backlogNotices)
		if err != nil {
			return r, err
		}
		stats, took, err := clearBacklog(ctx, stage, "adaptive", lostAfter)
		if err != nil {
			return r, err
		}
		r.PerS, r.Seconds = rate(stats.Paid, took), round(took.Seconds())
		r.Lost, r.Repeats, r.Doubled, r.MostInFlight = backlogNotices-stats.Paid, stats.Repeats, stats.Doubled, stats.MostInFlight
		if stats, took, err = clearBacklog(ctx, stage, "fixed", fixedFor); err != nil {
			return r, err
		}
		r.FixedPerS = rate(stats.Paid, took)
		r.TimesFixed = round(r.PerS / r.FixedPerS)
		stats, took, err = clearBacklog(ctx, stage, "serial", serialFor)
		r.SerialPerS = rate(stats.Paid, took)
		return r, err
	})
}

func rate(n int, in time.Duration) float64 { return round(float64(n) / in.Seconds()) }

// clearBacklog returns what the provider had taken by the last notice or the limit, and when it took the last.
func clearBacklog(ctx context.Context, stage *incident.Stage, policy string, limit time.Duration) (provider.Stats, time.Duration, error) {
	run, err := stage.Begin(ctx, policy, provider.Incident)
	if err != nil {
		return provider.Stats{}, 0, err
	}
	began := time.Now()
	if err := run.Kafka.Pay(ctx, stage.Orders...); err != nil {
		return provider.Stats{}, 0, err
	}
	stats := stage.Provider.Stats()
	for stats.Paid < len(stage.Orders) && time.Since(began) < limit && rig.Pause(ctx, 50*time.Millisecond) {
		stats = stage.Provider.Stats()
	}
	if stats.Paid == 0 {
		err = fmt.Errorf("no notice reached the provider under the %s policy", policy)
	}
	return stats, stats.LastPaid.Sub(began), errors.Join(err, ctx.Err(), run.Stop())
}
