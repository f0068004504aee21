package bench

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/internal/sim/services"
)

// readEvery is how often a camera reports a car that stands before it.
const readEvery = 500 * time.Millisecond

var (
	chaosLot   = rig.Lot{Keys: `when_offline = "hold"`}
	chaosGates = []string{"north", "south"}
)

// chaosSite is one lot with two booths, a broker and a cloud, each in a process of its own.
type chaosSite struct {
	Setup
	broker    *services.Mosquitto
	cloudFile string
	cloud     atomic.Pointer[rig.CloudProcess]
	booths    []*chaosBooth
}

type chaosBooth struct {
	*rig.Booth
	gate    atomic.Pointer[rig.GateProcess]
	in, out arm
}

// victim is a program that can be killed and started again.
type victim struct {
	kind  string
	kill  func()
	start func(context.Context) error
}

func openChaosSite(ctx context.Context, setup Setup, scratch *rig.Scratch) (s *chaosSite, err error) {
	s = &chaosSite{Setup: setup}
	if s.broker, err = services.StartMosquitto(ctx, services.MosquittoOptions{}); err != nil {
		return nil, fmt.Errorf("this benchmark kills a real broker: %w", err)
	}
	scratch.OnClose(s.broker.Close)
	if s.cloudFile, err = rig.WriteCloudFile(scratch.Path("cloud"), fmt.Sprintf("[mqtt]\nbroker = %q\n", s.broker.URL)); err != nil {
		return nil, err
	}
	if err := s.startCloud(ctx); err != nil {
		return nil, err
	}
	scratch.OnClose(func() error { s.cloud.Load().Kill(); return nil })
	if err := s.cloud.Load().SetUp(ctx, chaosLot, chaosGates...); err != nil {
		return nil, err
	}
	for _, gate := range chaosGates {
		if err := s.addBooth(ctx, scratch, gate); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *chaosSite) addBooth(ctx context.Context, scratch *rig.Scratch, gate string) error {
	booth, err := rig.NewBooth(scratch.Path(gate), rig.Wiring{Gate: gate, Lot: &chaosLot, Uplink: rig.Uplink(s.broker.URL)})
	if err != nil {
		return err
	}
	scratch.OnClose(booth.Close)
	b := &chaosBooth{Booth: booth, in: arm{place: place{gate, "in"}, camera: booth.In}, out: arm{place: place{gate, "out"}, camera: booth.Out}}
	arms := map[int]*arm{rig.EntryRelay: &b.in, rig.ExitRelay: &b.out}
	booth.Board.OnPulse(func(line int) {
		if a, wired := arms[line]; wired {
			a.pulsed()
		} else {
			b.in.noteStray()
		}
	})
	if err := b.start(ctx, s.Agent); err != nil {
		return err
	}
	scratch.OnClose(func() error { b.gate.Load().Kill(); return nil })
	s.booths = append(s.booths, b)
	return nil
}

func (s *chaosSite) startCloud(ctx context.Context) error {
	cloud, err := rig.StartCloud(ctx, s.Cloud, s.cloudFile)
	if err == nil {
		s.cloud.Store(cloud)
	}
	return err
}

func (b *chaosBooth) start(ctx context.Context, agent rig.Program) error {
	gate, err := rig.StartGate(ctx, agent, b.GateFile)
	if err == nil {
		b.gate.Store(gate)
	}
	return err
}

func (s *chaosSite) victims() []victim {
	all := []victim{{"cloud", func() { s.cloud.Load().Kill() }, s.startCloud}, {"broker", s.broker.Kill, s.broker.Restart}}
	for _, b := range s.booths {
		all = append(all, victim{"gate", func() { b.gate.Load().Kill() }, func(ctx context.Context) error { return b.start(ctx, s.Agent) }})
	}
	return all
}

// arm is a lane as its hardware sees it: one car at a time, which drives on at the first pulse.
type arm struct {
	place  place
	camera *hardware.Camera
	queue  sync.Mutex

	mu sync.Mutex
	// lifted is closed for the car at the arm. It is nil while there is none.
	lifted chan struct{}
	// strays counts the pulses that came with no car there.
	strays int
}

func (a *arm) pulsed() {
	if waiting := a.stand(nil); waiting != nil {
		close(waiting)
	} else {
		a.noteStray()
	}
}

func (a *arm) noteStray() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.strays++
}

func (a *arm) strayPulses() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.strays
}

// stand puts a car at the arm, or none, and returns the one that was there.
func (a *arm) stand(lifted chan struct{}) (before chan struct{}) {
	a.mu.Lock()
	defer a.mu.Unlock()
	before, a.lifted = a.lifted, lifted
	return before
}

// pass shows a plate until the arm lifts, and reports whether it did.
func (a *arm) pass(ctx context.Context, plate string) bool {
	a.queue.Lock()
	defer a.queue.Unlock()
	lifted := make(chan struct{})
	a.stand(lifted)
	for ctx.Err() == nil {
		_ = a.camera.Send(plate) // A read that nobody takes is repeated like any other.
		select {
		case <-lifted:
			return true
		case <-time.After(readEvery):
		case <-ctx.Done():
		}
	}
	return a.stand(nil) == nil
}
