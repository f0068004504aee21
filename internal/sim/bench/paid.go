package bench

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/sim/incident"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	onlineGates, offlineGates = 100, 10
	// Each gate's lot gets 2 notices a second, so the online ones share 200.
	noticesPerGate = 40
	paidFor        = 20 * time.Second
)

// PaidResult times a notice from its being produced to its paid flag's being committed at the gate.
type PaidResult struct {
	P50 float64 `json:"p50_ms"`
	P99 float64 `json:"p99_ms"`
	Max float64 `json:"max_ms"`
	// CommitP50 is a bare one-Put bbolt commit on the same disk, under the same load.
	CommitP50 float64 `json:"commit_p50_ms"`
	// PerS counts the notices for online gates.
	PerS    float64 `json:"per_s"`
	Notices int     `json:"notices"`
	Gates   int     `json:"gates"`
	Offline int     `json:"offline_gates"`
	// Lost counts the payments that are missing or doubled at any gate, once the offline ones are back.
	Lost int `json:"lost"`
}

func (r PaidResult) String() string {
	return fmt.Sprintf(`notice to paid flag, %.0f a second over %d gates, with %d more offline
  p50 %.1f ms  p99 %.1f ms  max %.1f ms  bare commit %.2f ms
%d of %d lost`, r.PerS, r.Gates, r.Offline, r.P50, r.P99, r.Max, r.CommitP50, r.Lost, r.Notices)
}

type paidBench struct {
	kafka *incident.Kafka
	gates []*tappedGate

	mu           sync.Mutex
	sent, stored map[uuid.UUID]time.Time
}

// Paid sends notices by Kafka through the real cloud to production agents, each with its own store and MQTT connection.
func Paid(ctx context.Context, setup Setup) (PaidResult, error) {
	return inScratch(setup, func(scratch *rig.Scratch) (PaidResult, error) {
		r := PaidResult{Gates: onlineGates, Offline: offlineGates, Notices: (onlineGates + offlineGates) * noticesPerGate}
		b := &paidBench{sent: map[uuid.UUID]time.Time{}, stored: map[uuid.UUID]time.Time{}}
		cable, err := b.prepare(ctx, setup, scratch)
		if err != nil {
			return r, err
		}
		bare, err := openBare(scratch)
		if err != nil {
			return r, err
		}
		cable.SetCut(true)
		began := time.Now()
		var commits samples
		var load errgroup.Group
		load.Go(func() error { return b.pay(ctx, began) })
		load.Go(func() error {
			for time.Since(began) < paidFor && rig.Pause(ctx, 100*time.Millisecond) {
				took, err := bare.timeCommit()
				if commits = append(commits, took); err != nil {
					return err
				}
			}
			return nil
		})
		if err := load.Wait(); err != nil {
			return r, err
		}
		r.PerS = rate(onlineGates*noticesPerGate, time.Since(began))
		rig.Pause(ctx, time.Second)
		cable.SetCut(false)
		r.Lost, err = b.lost(ctx)
		times := b.times()
		r.P50, r.P99, r.Max, r.CommitP50 = times.ms(50), times.ms(99), times.ms(100), commits.ms(50)
		return r, err
	})
}

// prepare returns the cable of the gates that will be offline.
func (b *paidBench) prepare(ctx context.Context, setup Setup, scratch *rig.Scratch) (cable *rig.Cable, err error) {
	if b.kafka, err = incident.NewKafka(); err != nil {
		return nil, err
	}
	scratch.OnClose(b.kafka.Close)
	cloud, err := setup.startCloud(ctx, scratch, b.kafka.Table())
	if err != nil {
		return nil, err
	}
	if cable, err = rig.NewCable(cloud.Broker); err != nil {
		return nil, err
	}
	scratch.OnClose(cable.Close)
	var filling errgroup.Group
	for n := range onlineGates + offlineGates {
		broker := cloud.Broker
		if n >= onlineGates {
			broker = cable.URL()
		}
		gate, err := startTapped(ctx, scratch, cloud.Cloud, fmt.Sprintf("g%03d", n), broker, b.noteStored)
		if err != nil {
			return nil, errors.Join(err, filling.Wait())
		}
		b.gates = append(b.gates, gate)
		filling.Go(func() error { return gate.fill(ctx, cloud.Cloud, noticesPerGate) })
	}
	return cable, errors.Join(filling.Wait(), rig.Await(ctx, patience, func() error { return b.kafka.Joined(ctx, 1) }))
}

// pay keeps to its timetable whatever the cloud does, and times each notice from when it was due.
func (b *paidBench) pay(ctx context.Context, began time.Time) error {
	var producing errgroup.Group
	total := len(b.gates) * noticesPerGate
	for n := range total {
		due := began.Add(paidFor * time.Duration(n) / time.Duration(total))
		if !rig.Pause(ctx, time.Until(due)) {
			break
		}
		gate := n % len(b.gates)
		order := b.gates[gate].orders[n/len(b.gates)]
		if gate < onlineGates {
			b.mu.Lock()
			b.sent[order.Stay] = due
			b.mu.Unlock()
		}
		producing.Go(func() error { return b.kafka.Pay(ctx, order) })
	}
	return errors.Join(producing.Wait(), ctx.Err())
}

func (b *paidBench) noteStored(stay uuid.UUID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, known := b.stored[stay]; !known {
		b.stored[stay] = time.Now()
	}
}

// times counts a flag that was never confirmed as having taken until now.
func (b *paidBench) times() (times samples) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for stay, sent := range b.sent {
		stored, confirmed := b.stored[stay]
		if !confirmed {
			stored = time.Now()
		}
		times = append(times, stored.Sub(sent))
	}
	return times
}

func (b *paidBench) lost(ctx context.Context) (lost int, err error) {
	for deadline := time.Now().Add(lostAfter); ; {
		lost = 0
		for _, gate := range b.gates {
			paid, err := gate.paidOnce(ctx)
			if err != nil {
				return lost, err
			}
			lost += noticesPerGate - paid
		}
		if lost == 0 || time.Now().After(deadline) || !rig.Pause(ctx, time.Second) {
			return lost, ctx.Err()
		}
	}
}
