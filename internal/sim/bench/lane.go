package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	laneFacts  = 100_000
	laneInside = 5_000
	// laneReads are timed with the cloud up, and as many again with it down.
	laneReads = 1_000
	readGap   = 5 * time.Millisecond
)

// LaneResult times a plate's last byte to the relay board's command.
type LaneResult struct {
	P50 float64 `json:"p50_ms"`
	P99 float64 `json:"p99_ms"`
	// CommitP50 is a bare one-Put bbolt commit on the same disk, timed between the reads.
	CommitP50 float64 `json:"commit_p50_ms"`
	Ratio     float64 `json:"p50_in_commits"`

	CloudDownP50       float64 `json:"cloud_down_p50_ms"`
	CloudDownP99       float64 `json:"cloud_down_p99_ms"`
	CloudDownCommitP50 float64 `json:"cloud_down_commit_p50_ms"`

	// RSS is the most anonymous memory that the agent was seen to use, seeding included.
	RSS      float64 `json:"rss_mb"`
	Program  string  `json:"program"`
	BinaryMB float64 `json:"binary_mb"`
	Reads    int     `json:"reads"`
	Facts    int     `json:"facts"`
	Inside   int     `json:"inside"`
}

func (r LaneResult) String() string {
	return fmt.Sprintf(`plate to command, %d reads, %d facts stored, %d cars inside
  cloud up    p50 %.2f ms  p99 %.2f ms  bare commit %.2f ms  (%.1f commits)
  cloud down  p50 %.2f ms  p99 %.2f ms  bare commit %.2f ms
  a 9600-baud Modbus frame adds about 8 ms on real wire
%s: %.1f MB on disk, at most %.1f MB of anonymous memory`,
		r.Reads, r.Facts, r.Inside, r.P50, r.P99, r.CommitP50, r.Ratio,
		r.CloudDownP50, r.CloudDownP99, r.CloudDownCommitP50, r.Program, r.BinaryMB, r.RSS)
}

type laneBench struct {
	result LaneResult
	booth  *rig.Booth
	gate   *rig.GateProcess
	bare   bareStore
	pulses chan time.Time
	reads  int
}

// Lane measures a real agent with a full store, entries and paid exits in turn.
func Lane(ctx context.Context, setup Setup) (LaneResult, error) {
	return inScratch(setup, func(scratch *rig.Scratch) (LaneResult, error) {
		b := &laneBench{pulses: make(chan time.Time, 1), result: LaneResult{Program: filepath.Base(setup.Agent[0]), Reads: laneReads}}
		binary, err := os.Stat(setup.Agent[0])
		if err != nil {
			return b.result, err
		}
		b.result.BinaryMB = round(float64(binary.Size()) / 1e6)
		cloud, err := setup.startCloud(ctx, scratch, "")
		if err != nil {
			return b.result, err
		}
		if err := b.prepare(ctx, setup, scratch, cloud); err != nil {
			return b.result, err
		}
		up, upCommits, err := b.measure(ctx)
		if err != nil {
			return b.result, err
		}
		cloud.Kill()
		down, downCommits, err := b.measure(ctx)
		r := b.result
		r.P50, r.P99, r.CommitP50 = up.ms(50), up.ms(99), upCommits.ms(50)
		r.CloudDownP50, r.CloudDownP99, r.CloudDownCommitP50 = down.ms(50), down.ms(99), downCommits.ms(50)
		r.Ratio = round(r.P50 / r.CommitP50)
		return r, err
	})
}

// scattered spreads numbered cars over the whole index of plates, as real ones are.
func scattered(group string, n int) plate.Plate {
	return plate.Plate(fmt.Sprintf("%07d%s", n*7_654_321%10_000_000, group))
}

func laneHistory(lot rig.Lot) (*rig.History, error) {
	history, err := rig.NewHistory("past", lot)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	for n := 0; history.Len() < laneFacts-2*laneInside; n++ {
		at := now.Add(-24*time.Hour + time.Duration(n)*time.Second)
		car := history.Enter(scattered("G", n), at)
		history.PayCash(car, 500, at.Add(time.Minute), at.Add(16*time.Minute))
		history.Exit(car, 500, at.Add(2*time.Minute))
	}
	for n := range laneInside {
		history.PayCash(history.Enter(scattered("P", n), now.Add(-time.Minute)), 500, now, now.Add(time.Hour))
	}
	return history, nil
}

func (b *laneBench) prepare(ctx context.Context, setup Setup, scratch *rig.Scratch, cloud *rig.CloudProcess) error {
	var lot rig.Lot
	history, err := laneHistory(lot)
	if err != nil {
		return err
	}
	if err := cloud.SetUp(ctx, lot, "north", "past"); err != nil {
		return err
	}
	if b.booth, err = rig.NewBooth(scratch.Path("gate"), rig.Wiring{Gate: "north", Lot: &lot, Uplink: rig.Uplink(cloud.Broker)}); err != nil {
		return err
	}
	scratch.OnClose(b.booth.Close)
	b.booth.Board.OnPulse(func(int) { b.pulses <- time.Now() })
	if b.gate, err = rig.StartGate(ctx, setup.Agent, b.booth.GateFile); err != nil {
		return err
	}
	scratch.OnClose(b.gate.Stop)
	if b.bare, err = openBare(scratch); err != nil {
		return err
	}

	sent := make(chan error, 1)
	go func() { sent <- history.Send(ctx, cloud.Broker, patience) }()
	b.result.Facts = history.Len()
	err = rig.Await(ctx, patience, func() error {
		status, err := b.gate.Status(ctx)
		if b.result.Inside = status.Inside; err == nil && status.Inside < laneInside {
			err = fmt.Errorf("the gate knows of %d of %d cars", status.Inside, laneInside)
		}
		return errors.Join(err, b.noteMemory(), b.gate.Synced(ctx))
	})
	return errors.Join(err, <-sent)
}

func (b *laneBench) noteMemory() error {
	used, err := b.gate.MemoryMB()
	b.result.RSS = max(b.result.RSS, round(used))
	return err
}

func (b *laneBench) measure(ctx context.Context) (reads, commits samples, err error) {
	for range laneReads {
		camera, car := b.booth.In, scattered("N", b.reads/2)
		if b.reads%2 == 1 {
			camera, car = b.booth.Out, scattered("P", b.reads/2)
		}
		b.reads++
		read, readErr := b.timeRead(ctx, camera, car)
		time.Sleep(readGap)
		commit, commitErr := b.bare.timeCommit()
		if err := errors.Join(readErr, commitErr, b.noteMemory()); err != nil {
			return nil, nil, err
		}
		reads, commits = append(reads, read), append(commits, commit)
	}
	return reads, commits, nil
}

func (b *laneBench) timeRead(ctx context.Context, camera *hardware.Camera, car plate.Plate) (time.Duration, error) {
	time.Sleep(readGap)
	sent := time.Now()
	if err := camera.Send(string(car)); err != nil {
		return 0, err
	}
	select {
	case pulsed := <-b.pulses:
		return pulsed.Sub(sent), nil
	case <-time.After(10 * time.Second):
		return 0, fmt.Errorf("no pulse for %s", car)
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}
