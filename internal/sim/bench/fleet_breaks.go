package bench

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// settleFor lets each gate greet once, after a replica has come back.
const settleFor = greetEvery + factEvery

func (b *fleetBench) breakThings(ctx context.Context, r *FleetResult) (err error) {
	r.Reconnect = Recovery{Gates: len(b.gates)}
	b.hangUp()
	cut := time.Now()
	rig.Pause(ctx, b.lull)
	back := time.Now()
	b.dial(ctx, 0)
	b.timeRecovery(ctx, &r.Reconnect, cut, back)
	if err = errors.Join(ctx.Err(), b.noteMemory(r)); err != nil || r.Replicas == 1 {
		return err
	}

	r.Killed, err = b.loseLeader(ctx, syscall.SIGKILL, func(leader int) error {
		b.clouds.all[leader].Kill()
		b.clouds.all = slices.Delete(b.clouds.all, leader, leader+1)
		return b.clouds.add(ctx)
	})
	if err != nil {
		return err
	}
	r.Paused, err = b.loseLeader(ctx, syscall.SIGSTOP, func(leader int) error {
		b.clouds.all[leader].Signal(syscall.SIGCONT)
		return nil
	})
	return errors.Join(err, b.noteMemory(r))
}

// loseLeader signals the replica that leads, waits until the others have its gates, and brings it back.
func (b *fleetBench) loseLeader(ctx context.Context, signal syscall.Signal, bringBack func(leader int) error) (*Recovery, error) {
	leader, gates, err := b.findLeader(ctx)
	if err != nil {
		return nil, err
	}
	r, broke := &Recovery{Gates: gates}, time.Now()
	b.clouds.all[leader].Signal(signal)
	b.timeRecovery(ctx, r, time.Now(), broke)
	back := time.Now()
	if err := bringBack(leader); err != nil {
		return r, err
	}
	err = b.clouds.awaitRoll(ctx)
	rig.Pause(ctx, settleFor)
	r.ReturnMS = b.dueBetween(ctx, back, time.Now()).times(time.Now()).ms(100)
	return r, errors.Join(err, ctx.Err())
}

func (b *fleetBench) findLeader(ctx context.Context) (leader, gates int, err error) {
	for i, cloud := range b.clouds.all {
		metrics, err := cloud.Metrics(ctx)
		if err != nil {
			return 0, 0, err
		}
		if gates := int(metrics.Value("gates_owned")); metrics.Value("replica_leads") == 1 && gates > 0 {
			return i, gates, nil
		}
	}
	return 0, 0, errors.New("no replica both leads and has a gate, so there would be nothing to move; try more gates")
}

// timeRecovery counts from one time, and only facts that were written after another.
func (b *fleetBench) timeRecovery(ctx context.Context, r *Recovery, writtenAfter, from time.Time) {
	// Those that do not are counted below.
	_ = b.awaitEach(ctx, lostAfter, func(g *fleetGate) bool {
		_, ever := g.facts().caughtUp(writtenAfter)
		return ever
	})
	for _, g := range b.gates {
		log := g.facts()
		r.Resumed = max(r.Resumed, round(cmp.Or(log.resumed(writtenAfter), time.Now()).Sub(from).Seconds()))
		at, ever := log.caughtUp(writtenAfter)
		if !ever {
			at, r.Behind = time.Now(), r.Behind+1
		}
		r.CaughtUp = max(r.CaughtUp, round(at.Sub(from).Seconds()))
	}
}
