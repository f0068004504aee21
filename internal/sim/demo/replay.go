package demo

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/sim/incident"
	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/wake"
)

const (
	replayNotices = 2000
	replayFor     = 10 * time.Second
	sampleEvery   = 100 * time.Millisecond
)

var policies = []string{"adaptive", "fixed", "serial"}

// replay runs the incident under each policy side by side, each with its own cloud, Kafka and provider.
type replay struct {
	changed *wake.Bells
	log     *slog.Logger
	asked   wake.Bell

	mu      sync.Mutex
	running bool
	problem error
	samples map[string][]sample
}

type sample struct {
	at      time.Duration
	waiting int
	pool    incident.Pool
}

func (r *replay) ask() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running {
		return errors.New("the incident is already being replayed")
	}
	r.running, r.problem, r.samples = true, nil, map[string][]sample{}
	r.asked.Ring()
	return nil
}

func (r *replay) serve(ctx context.Context) {
	for {
		select {
		case <-r.asked:
		case <-ctx.Done():
			return
		}
		var runs errgroup.Group
		var prepared sync.WaitGroup
		prepared.Add(len(policies))
		for _, policy := range policies {
			runs.Go(func() error { return r.run(ctx, policy, &prepared) })
		}
		err := runs.Wait()
		r.mu.Lock()
		r.running, r.problem = false, err
		r.mu.Unlock()
		r.changed.Ring()
	}
}

func (r *replay) run(ctx context.Context, policy string, prepared *sync.WaitGroup) (err error) {
	ready := sync.OnceFunc(prepared.Done)
	defer ready()
	scratch, err := rig.NewScratch("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	stage, err := incident.Prepare(ctx, scratch, func(_ context.Context, file string) (rig.Cloud, rig.Stop, error) {
		cloud, _, stop, err := rig.EmbedCloud(file, r.log)
		return cloud, stop, err
	}, replayNotices)
	if err != nil {
		return err
	}
	run, err := stage.Begin(ctx, policy, provider.Incident)
	if err != nil {
		return err
	}
	ready()
	prepared.Wait()

	began := time.Now()
	if err := run.Kafka.Pay(ctx, stage.Orders...); err != nil {
		return err
	}
	for waiting := replayNotices; waiting > 0 && time.Since(began) < replayFor && rig.Pause(ctx, sampleEvery); {
		pool, err := run.Pool(ctx)
		if err != nil {
			return err
		}
		waiting = replayNotices - stage.Provider.Stats().Paid
		r.mu.Lock()
		r.samples[policy] = append(r.samples[policy], sample{time.Since(began), waiting, pool})
		r.mu.Unlock()
		r.changed.Ring()
	}
	return nil
}

func (r *replay) view() replayView {
	r.mu.Lock()
	defer r.mu.Unlock()
	view := replayView{Running: r.running, Preparing: r.running && len(r.samples) == 0, Problem: r.problem, Notices: replayNotices}
	for _, policy := range policies {
		view.add(policy, slices.Clip(r.samples[policy]))
	}
	return view
}
