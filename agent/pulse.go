package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/running"
	"github.com/boomgate/boomgate/agent/internal/staff"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/internal/capture/tty"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

const boardWithin = 10 * time.Second

// Pulse tests a lane's output: it records the reason, and only then pulses it, once.
// If the gate is running, it asks the gate to do both.
func Pulse(ctx context.Context, options Options, laneID, reason string) error {
	if err := options.chooseDrivers(); err != nil {
		return err
	}
	gate := options.Gate
	i := slices.IndexFunc(gate.Lanes, func(l config.Lane) bool { return l.ID == laneID })
	if i < 0 {
		return fmt.Errorf("gate %s has no lane %.70q", gate.ID, laneID)
	}
	reason, err := control.Reason(reason)
	if err != nil {
		return err
	}
	switch agent, err := running.Find(ctx, gate); {
	case err != nil:
		return fmt.Errorf("nothing was pulsed: %w", err)
	case agent == nil:
		return pulseAlone(ctx, options, gate.Lanes[i], reason)
	default:
		if err := agent.Pulse(ctx, laneID, reason); err != nil {
			return fmt.Errorf("the running agent did not confirm the pulse: %w", err)
		}
		return nil
	}
}

// pulseAlone holds the store throughout, which keeps an agent from starting on the same board.
func pulseAlone(ctx context.Context, options Options, lane config.Lane, reason string) error {
	gate := options.Gate
	if err := cmp.Or(checkStoreOwner(gate.DataDir), tty.CheckFree(gate.Boards[lane.Open.Board].Port)); err != nil {
		return fmt.Errorf("nothing was pulsed: %w", err)
	}
	stored, err := store.Open(gate.DataDir, gate.ID)
	if err != nil {
		return fmt.Errorf("nothing was pulsed, since it could not be recorded: %w", err)
	}
	defer stored.Close()

	board := options.Boards[lane.Open.Board]
	release, err := holdOutput(ctx, board, lane.Open)
	defer release()
	if err != nil {
		return fmt.Errorf("nothing was pulsed: io.%s: %w", lane.Open.Board, err)
	}
	author := journal.Author{Gate: gate.ID, Lot: lotOf(gate, stored), Clock: clock.New(clock.Source(options.Clock), stored.Tally().Trusted).Now()}
	opened, err := author.Fact(uuid.Nil, fact.Opened{Lane: lane.ID, Reason: fact.ReasonTest}, fact.Personal{Note: reason, By: staff.Installer(staff.Account()).Name})
	if err == nil {
		err = stored.Commit(store.Batch{Facts: []fact.Fact{opened}})
	}
	if err != nil {
		return fmt.Errorf("nothing was pulsed, since it could not be recorded: %w", err)
	}
	if err := board.Pulse(ctx, lane.Open); err != nil {
		return fmt.Errorf("the test is recorded, but its pulse failed: %w", err)
	}
	// A board that is released cuts a long pulse short.
	select {
	case <-time.After(lane.Open.Pulse):
	case <-ctx.Done():
	}
	return nil
}

// holdOutput runs a board with one line wired, and waits for its first word on health.
func holdOutput(ctx context.Context, board drivers.Board, output config.Output) (release func(), err error) {
	ctx, stop := context.WithCancel(ctx)
	health := make(chan error, 1)
	var once sync.Once
	var held sync.WaitGroup
	held.Go(func() {
		board.Run(ctx, drivers.Wiring{Outputs: []config.Output{output}}, drivers.BoardEvents{
			Input:  func(int, bool) {},
			Health: func(err error) { once.Do(func() { health <- err }) },
		})
	})
	select {
	case err = <-health:
	case <-time.After(boardWithin):
		err = errors.New("it did not answer")
	case <-ctx.Done():
		err = ctx.Err()
	}
	return func() { stop(); held.Wait() }, err
}

// checkStoreOwner keeps root from creating a store that the agent's user could not open.
func checkStoreOwner(dir string) error {
	_, missing := os.Stat(filepath.Join(dir, store.FileName))
	var info syscall.Stat_t
	if missing != nil && os.Geteuid() == 0 && syscall.Stat(dir, &info) == nil && info.Uid != 0 {
		return fmt.Errorf("root would own the new store; run this as the owner of %s, usually with sudo -u boomgate", dir)
	}
	return nil
}

// lotOf prefers the stored lot file to the gate's own. A gate with neither can still be tested.
func lotOf(gate *config.Gate, stored *store.Store) string {
	file, _ := stored.LotFile() // A damaged one is empty, and does not parse.
	if lot, err := policy.Parse("the stored lot file", file.Text); err == nil {
		return lot.ID
	}
	if lot, err := configfile.Load(gate.LotFile, policy.Parse); err == nil {
		return lot.ID
	}
	return ""
}
