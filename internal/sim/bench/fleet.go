package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/services"
)

const (
	mostGates, mostSeconds = 20_000, 3600
	// spareFiles are what a process may have open besides a connection for each gate.
	spareFiles = 512
	// callsAtOnce is for setting up the lots, and for reading them back.
	callsAtOnce = 16
	// longestLull is how long the gates idle, and later how long they are cut off. It is two greetings.
	longestLull = 2 * greetEvery
)

// FleetOptions size the fleet, and choose the back end.
type FleetOptions struct {
	Gates, Seconds int
	// Postgres brings Mosquitto with it. More than one replica implies both.
	Postgres bool
	Replicas int
}

type fleetBench struct {
	gates  []*fleetGate
	clouds *replicas
	// These are nil with SQLite and the embedded broker.
	database *services.Postgres
	broker   *services.Mosquitto

	ledgerBytes func() (int64, error)
	lull        time.Duration
	// hangUp drops every gate's connection.
	hangUp func()
}

// Fleet has many gates write a fact a second each to the real cloud, and then breaks things while they go on.
func Fleet(ctx context.Context, setup Setup, options FleetOptions) (FleetResult, error) {
	if err := options.check(); err != nil {
		return FleetResult{}, err
	}
	return inScratch(setup, func(scratch *rig.Scratch) (FleetResult, error) {
		r := FleetResult{Gates: options.Gates, Seconds: options.Seconds, Replicas: options.Replicas, Ledger: "sqlite", Broker: "embedded"}
		b := &fleetBench{hangUp: func() {}, lull: min(longestLull, time.Duration(options.Seconds)*time.Second/2)}
		defer func() { b.hangUp() }()
		err := b.startCloud(ctx, setup, scratch, options, &r)
		if err == nil {
			err = b.startGates(ctx, options.Gates)
		}
		if err == nil {
			err = b.drive(ctx, scratch, &r)
		}
		if err == nil {
			err = b.audit(ctx, &r)
		}
		return r, err
	})
}

func (o FleetOptions) check() error {
	if o.Gates < 1 || o.Gates > mostGates || o.Seconds < 1 || o.Seconds > mostSeconds {
		return fmt.Errorf("--gates must be from 1 to %d, and --seconds from 1 to %d", mostGates, mostSeconds)
	}
	var files syscall.Rlimit
	if err := errors.Join(checkReplicas(o.Replicas), syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)); err != nil {
		return err
	}
	if needed := uint64(o.Gates + spareFiles); files.Max < needed {
		return fmt.Errorf("%d gates need %d open files, and the limit is %d; raise it with ulimit -n", o.Gates, needed, files.Max)
	}
	// Go has raised its own limit. Only once that is set by hand do programs that it starts, such as Mosquitto, get it too.
	files.Cur = max(files.Cur, uint64(o.Gates+spareFiles))
	return syscall.Setrlimit(syscall.RLIMIT_NOFILE, &files)
}

func (b *fleetBench) startCloud(ctx context.Context, setup Setup, scratch *rig.Scratch, options FleetOptions, r *FleetResult) (err error) {
	tables := rig.EmbeddedBroker(rig.AnyPort)
	b.ledgerBytes = func() (int64, error) {
		file, err := os.Stat(scratch.Path("cloud/cloud-data/ledger.db"))
		if err != nil {
			return 0, err
		}
		return file.Size(), nil
	}
	if options.Postgres || options.Replicas > 1 {
		var ledger, mqtt string
		if b.database, ledger, err = startPostgres(ctx, scratch); err != nil {
			return err
		}
		if b.broker, mqtt, err = startMosquitto(ctx, scratch); err != nil {
			return err
		}
		b.ledgerBytes = func() (int64, error) { return b.database.Bytes(ctx) }
		tables, r.Ledger, r.Broker = ledger+mqtt, "postgres", "mosquitto"
	}
	b.clouds, err = setup.startReplicas(ctx, scratch, options.Replicas, tables)
	return err
}

// startGates spreads the first connections, and so the greetings, as those of gates that were switched on at different times are.
func (b *fleetBench) startGates(ctx context.Context, count int) error {
	cloud := b.clouds.all[0]
	for n := range count {
		g, err := newFleetGate(fmt.Sprintf("g%05d", n), cloud.Broker)
		if err != nil {
			return err
		}
		b.gates = append(b.gates, g)
	}
	if err := b.forEachGate(ctx, func(ctx context.Context, g *fleetGate) error { return cloud.SetUp(ctx, g.lot(), g.id) }); err != nil {
		return err
	}
	b.dial(ctx, min(greetEvery, b.lull))
	return b.awaitEach(ctx, patience, (*fleetGate).synced)
}

func (b *fleetBench) forEachGate(ctx context.Context, call func(context.Context, *fleetGate) error) error {
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(callsAtOnce)
	for _, g := range b.gates {
		calls.Go(func() error { return call(ctx, g) })
	}
	return calls.Wait()
}

// staggered starts something for each gate, at times that are spread evenly. Stop ends them all, and waits.
func (b *fleetBench) staggered(ctx context.Context, from time.Time, over time.Duration, run func(context.Context, *fleetGate, time.Time)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for n, g := range b.gates {
		running.Go(func() { run(ctx, g, from.Add(over*time.Duration(n)/time.Duration(len(b.gates)))) })
	}
	return func() { cancel(); running.Wait() }
}

func (b *fleetBench) dial(ctx context.Context, over time.Duration) {
	b.hangUp = b.staggered(ctx, time.Now(), over, func(ctx context.Context, g *fleetGate, at time.Time) {
		if rig.Pause(ctx, time.Until(at)) {
			g.connect(ctx)
		}
	})
}

// awaitEach waits until something has come true of each gate.
func (b *fleetBench) awaitEach(ctx context.Context, within time.Duration, done func(*fleetGate) bool) error {
	behind := b.gates
	return rig.Await(ctx, within, func() error {
		first := slices.IndexFunc(behind, func(g *fleetGate) bool { return !done(g) })
		if first < 0 {
			return nil
		}
		behind = behind[first:]
		return fmt.Errorf("gate %s is still behind", behind[0].id)
	})
}

// drive leaves the gates idle for a while, and then has them write until the last break is over.
func (b *fleetBench) drive(ctx context.Context, scratch *rig.Scratch, r *FleetResult) error {
	idle, idleErr := b.loadOf(func() error { rig.Pause(ctx, b.lull); return ctx.Err() })
	empty, sizeErr := b.ledgerBytes()
	bare, err := openBare(scratch)
	if err := errors.Join(idleErr, sizeErr, err); err != nil {
		return err
	}
	began := time.Now()
	ends := began.Add(time.Duration(r.Seconds) * time.Second)
	stop := b.staggered(ctx, began, factEvery, func(ctx context.Context, g *fleetGate, first time.Time) { g.drive(ctx, first) })
	defer stop()
	busy, busyErr := b.loadOf(func() error { return b.watch(ctx, bare, ends, r) })
	full, sizeErr := b.ledgerBytes()
	if err := errors.Join(busyErr, sizeErr); err != nil {
		return err
	}

	timed := b.dueBetween(ctx, began, ends)
	r.timeFacts(timed, began, ends)
	// A cloud that fell behind spent its time only on what it had confirmed.
	done := max(timed.confirmedBy(began.Add(busy.over)), 1)
	r.GateCPU, r.FactCPU = idle.per(float64(r.Gates)*idle.over.Seconds()), busy.beyond(idle).per(float64(done))
	r.BytesPerFact = int(full-empty) / done

	scraped := time.Now()
	metrics, err := b.clouds.all[0].Metrics(ctx)
	if r.MetricsMS, r.MetricsKB = (samples{time.Since(scraped)}).ms(100), len(metrics)/1000; err != nil {
		return err
	}
	return b.breakThings(ctx, r)
}

// dueBetween gives all gates' facts of a span that has passed, once they are confirmed or have been waited for long enough.
func (b *fleetBench) dueBetween(ctx context.Context, from, until time.Time) (all factLog) {
	_ = b.awaitEach(ctx, lostAfter, func(g *fleetGate) bool { return g.facts().settled(until) }) // The rest show in the times.
	for _, g := range b.gates {
		all = append(all, g.facts().dueBetween(from, until)...)
	}
	return all
}

func (r *FleetResult) timeFacts(timed factLog, began, ends time.Time) {
	var late samples
	for _, f := range timed {
		if late = append(late, f.written.Sub(f.due)); f.confirmed.After(ends) {
			ends = f.confirmed
		}
	}
	times := timed.times(time.Now())
	r.Facts, r.PerS = len(timed), rate(timed.confirmedBy(ends), ends.Sub(began))
	r.P50, r.P99, r.Max, r.LateP99 = times.ms(50), times.ms(99), times.ms(100), late.ms(99)
}

// watch samples the baseline and the clouds' memory.
func (b *fleetBench) watch(ctx context.Context, bare bareStore, until time.Time, r *FleetResult) error {
	var commits samples
	for time.Now().Before(until) && rig.Pause(ctx, min(100*time.Millisecond, time.Until(until))) {
		took, err := bare.timeCommit()
		commits = append(commits, took)
		if err := errors.Join(err, b.noteMemory(r)); err != nil {
			return err
		}
	}
	r.CommitP50, r.CommitP99 = commits.ms(50), commits.ms(99)
	return ctx.Err()
}

func (b *fleetBench) noteMemory(r *FleetResult) error {
	for _, cloud := range b.clouds.all {
		used, err := cloud.MemoryMB()
		if r.MemoryMB = max(r.MemoryMB, round(used)); err != nil {
			return err
		}
	}
	return nil
}

// audit looks for every fact among the stays that the API lists.
func (b *fleetBench) audit(ctx context.Context, r *FleetResult) error {
	_ = b.awaitEach(ctx, lostAfter, (*fleetGate).synced) // What has not come by then is counted below.
	var mu sync.Mutex
	return b.forEachGate(ctx, func(ctx context.Context, g *fleetGate) error {
		log := g.facts()
		stays, err := b.clouds.all[0].AllStays(ctx, g.id)
		mu.Lock()
		defer mu.Unlock()
		r.Written, r.Lost = r.Written+len(log), r.Lost+log.missingFrom(stays)
		r.Unconfirmed += len(log) - log.confirmedBy(time.Now())
		return err
	})
}
