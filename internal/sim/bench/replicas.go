package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/services"
)

// mostReplicas is what the benchmarks' PostgreSQL has connections for, and the most that a cloud allows.
const mostReplicas = 16

func checkReplicas(count int) error {
	if count < 1 || count > mostReplicas {
		return fmt.Errorf("--replicas must be from 1 to %d", mostReplicas)
	}
	return nil
}

// startPostgres also returns the table of a cloud file that keeps its ledger there.
func startPostgres(ctx context.Context, scratch *rig.Scratch) (server *services.Postgres, table string, err error) {
	if server, err = services.StartPostgres(ctx); err != nil {
		return nil, "", err
	}
	scratch.OnClose(server.Close)
	url, err := server.NewDatabase(ctx)
	return server, fmt.Sprintf("[database]\nurl = %q\n", url), err
}

// startMosquitto also returns the table of a cloud file that uses it.
func startMosquitto(ctx context.Context, scratch *rig.Scratch) (server *services.Mosquitto, table string, err error) {
	if server, err = services.StartMosquitto(ctx, services.MosquittoOptions{}); err != nil {
		return nil, "", err
	}
	scratch.OnClose(server.Close)
	return server, fmt.Sprintf("[mqtt]\nbroker = %q\n", server.URL), nil
}

// replicas are clouds that run from one file. The first to start leads.
type replicas struct {
	program rig.Program
	file    string
	all     []*rig.CloudProcess
}

func (s Setup) startReplicas(ctx context.Context, scratch *rig.Scratch, count int, tables string) (r *replicas, err error) {
	r = &replicas{program: s.Cloud}
	scratch.OnClose(func() error {
		for _, cloud := range r.all {
			cloud.Kill()
		}
		return nil
	})
	r.file, err = rig.WriteCloudFile(scratch.Path("cloud"), tables)
	for err == nil && len(r.all) < count {
		err = r.add(ctx)
	}
	return r, err
}

// add starts one more.
func (r *replicas) add(ctx context.Context) error {
	cloud, err := rig.StartCloud(ctx, r.program, r.file)
	if err != nil {
		return err
	}
	r.all = append(r.all, cloud)
	return r.awaitRoll(ctx)
}

// awaitRoll waits until each of them sees all the others.
func (r *replicas) awaitRoll(ctx context.Context) error {
	for _, cloud := range r.all {
		err := rig.Await(ctx, patience, func() error {
			metrics, err := cloud.Metrics(ctx)
			if seen := int(metrics.Value("replicas")); err == nil && seen != len(r.all) {
				// With a large fleet, to ask without a pause would be a load of its own.
				rig.Pause(ctx, 500*time.Millisecond)
				err = fmt.Errorf("a replica sees %d of %d", seen, len(r.all))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *replicas) urls() (urls []string) {
	for _, cloud := range r.all {
		urls = append(urls, cloud.URL)
	}
	return urls
}

// cpu is the processor time of them all.
func (r *replicas) cpu() (total time.Duration, err error) {
	for _, cloud := range r.all {
		used, unread := cloud.CPU()
		total, err = total+used, errors.Join(err, unread)
	}
	return total, err
}
