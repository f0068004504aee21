// Package incident stages what Boomgate was built for: a backlog of payment
// notices in Kafka, bound for a provider that takes 300 ms over each.
package incident

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/web"
)

const (
	// drivers is how many cars are set up at once.
	drivers    = 48
	joinWithin = time.Minute
)

// StartCloud runs the cloud whose file is given, as a process or within this one.
type StartCloud func(ctx context.Context, cloudFile string) (rig.Cloud, rig.Stop, error)

// Stage is a provider, and a ledger that holds open orders at its lot. Each run starts from a copy of that ledger.
type Stage struct {
	Provider *provider.Provider
	Orders   []rig.Order

	scratch *rig.Scratch
	start   StartCloud
	runs    int
}

// ServeProvider runs a provider on loopback until the scratch folder is closed, and returns its URL.
func ServeProvider(scratch *rig.Scratch) (*provider.Provider, string, error) {
	listener, err := web.Listen(rig.AnyPort)
	if err != nil {
		return nil, "", err
	}
	fake := provider.New(signing.NewSecret())
	server := &http.Server{Handler: fake.Handler(), ReadHeaderTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // It ends only when it is closed.
	scratch.OnClose(server.Close)
	return fake, "http://" + listener.Addr().String(), nil
}

// Plate is that of the car that has the nth order.
func Plate(n int) string { return fmt.Sprintf("CAR%06d", n) }

// OrderAll drives cars into the provider's lot, and orders for each.
func OrderAll(ctx context.Context, fake *provider.Provider, cloud rig.Cloud, cars int) ([]rig.Order, error) {
	orders := make([]rig.Order, cars)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(drivers)
	for n := 0; n < cars && ctx.Err() == nil; n++ {
		group.Go(func() error {
			stay, err := fake.Report(ctx, provider.Entered, Plate(n))
			if err == nil {
				orders[n], err = cloud.Order(ctx, stay)
			}
			return err
		})
	}
	return orders, group.Wait()
}

// Prepare makes the orders, through the cloud's API.
func Prepare(ctx context.Context, scratch *rig.Scratch, start StartCloud, cars int) (*Stage, error) {
	fake, url, err := ServeProvider(scratch)
	if err != nil {
		return nil, err
	}
	s := &Stage{Provider: fake, scratch: scratch, start: start}
	cloud, stop, err := s.startIn(ctx, scratch.Path("prepared"), "")
	if err != nil {
		return nil, err
	}
	if err := fake.Join(ctx, cloud.Client, url); err != nil {
		return nil, err
	}
	if s.Orders, err = OrderAll(ctx, fake, cloud, cars); err != nil {
		return nil, err
	}
	return s, stop()
}

func (s *Stage) startIn(ctx context.Context, dir, tables string) (rig.Cloud, rig.Stop, error) {
	file, err := rig.WriteCloudFile(dir, rig.EmbeddedBroker(rig.AnyPort)+tables)
	if err != nil {
		return rig.Cloud{}, nil, err
	}
	cloud, stop, err := s.start(ctx, file)
	if err == nil {
		s.scratch.OnClose(stop)
	}
	return cloud, stop, err
}

// Run is a cloud under one policy that waits on an empty topic.
type Run struct {
	Cloud rig.Cloud
	Kafka *Kafka
	Stop  rig.Stop
}

// Begin starts a run with every order unpaid. The one before it must have stopped.
func (s *Stage) Begin(ctx context.Context, policy string, behaviour provider.Behaviour) (run Run, err error) {
	s.runs++
	dir := s.scratch.Path(fmt.Sprint("run", s.runs))
	if err := copySynced(dir, s.scratch.Path("prepared")); err != nil {
		return run, err
	}
	if run.Kafka, err = NewKafka(); err != nil {
		return run, err
	}
	s.scratch.OnClose(run.Kafka.Close)
	if run.Cloud, run.Stop, err = s.startIn(ctx, dir, run.Kafka.Table()+fmt.Sprintf("[notify]\npolicy = %q\n", policy)); err != nil {
		return run, err
	}
	s.Provider.Unpay()
	if err := s.Provider.Behave(behaviour); err != nil {
		return run, err
	}
	return run, rig.Await(ctx, joinWithin, func() error { return run.Kafka.Joined(ctx, 1) })
}

// copySynced keeps the writing out of the copy from being charged to the run.
func copySynced(to, from string) error {
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	ledger, err := os.Open(filepath.Join(to, "cloud-data", "ledger.db"))
	if err != nil {
		return err
	}
	defer ledger.Close()
	return ledger.Sync()
}

// Pool is the cloud's view of its notify pool.
type Pool struct {
	Size         int     `json:"size"`
	LoadFactor   float64 `json:"load_factor"`
	InFlight     int     `json:"in_flight"`
	KafkaLag     int     `json:"kafka_lag"`
	OldestNotice float64 `json:"oldest_notice_seconds"`
	Destinations []struct {
		Window int `json:"window"`
		Owed   int `json:"owed"`
	} `json:"destinations"`
}

func (r Run) Pool(ctx context.Context) (Pool, error) {
	return rig.Get[Pool](ctx, r.Cloud.Client, "/notify")
}
