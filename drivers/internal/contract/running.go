// Package contract is the test suite that every driver must pass.
package contract

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/boomgate/boomgate/drivers"
)

// Eventually fails the test unless the condition comes true.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !condition(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Running is a driver under test, and what it has reported. It fails the test if
// events overlap or come after Run has returned.
type Running struct {
	// Stop ends Run and waits for it.
	Stop func()

	t              testing.TB
	busy, returned atomic.Bool

	mu     sync.Mutex
	health []error
	reads  []drivers.Read
	levels map[int][]bool
	// pictures is by track, and holds those that came after their reads.
	pictures map[string][][]byte
}

// RunCamera runs a camera until the test ends.
func RunCamera(t testing.TB, camera drivers.Camera) *Running {
	return start(t, func(ctx context.Context, r *Running) {
		camera.Run(ctx, drivers.CameraEvents{
			Read: func(read drivers.Read) { r.record(func() { r.reads = append(r.reads, read) }) },
			Picture: func(track string, jpeg []byte) {
				r.record(func() { r.pictures[track] = append(r.pictures[track], jpeg) })
			},
			Health: r.recordHealth,
		})
	})
}

// RunSign runs a sign until the test ends.
func RunSign(t testing.TB, sign drivers.Sign) *Running {
	return start(t, func(ctx context.Context, r *Running) { sign.Run(ctx, r.recordHealth) })
}

// RunBoard runs a board until the test ends.
func RunBoard(t testing.TB, board drivers.Board, wiring drivers.Wiring) *Running {
	return start(t, func(ctx context.Context, r *Running) {
		board.Run(ctx, wiring, drivers.BoardEvents{
			Input:  func(line int, active bool) { r.record(func() { r.levels[line] = append(r.levels[line], active) }) },
			Health: r.recordHealth,
		})
	})
}

func start(t testing.TB, run func(context.Context, *Running)) *Running {
	ctx, cancel := context.WithCancel(context.Background())
	r := &Running{t: t, levels: map[int][]bool{}, pictures: map[string][][]byte{}}
	r.Stop = func() {
		cancel()
		Eventually(t, "Run returns", r.returned.Load)
	}
	t.Cleanup(r.Stop)
	go func() {
		run(ctx, r)
		r.returned.Store(true)
	}()
	return r
}

func (r *Running) record(note func()) {
	if r.busy.Swap(true) || r.returned.Load() {
		r.t.Error("an event came during another, or after Run had returned")
	}
	defer r.busy.Store(false)
	r.mu.Lock()
	defer r.mu.Unlock()
	note()
}

func (r *Running) recordHealth(err error) { r.record(func() { r.health = append(r.health, err) }) }

// Health returns every report of health so far.
func (r *Running) Health() []error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.health)
}

// Reads returns every read so far.
func (r *Running) Reads() []drivers.Read {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.reads)
}

// PicturesOf returns a read's pictures, whether they came with it or after it.
func (r *Running) PicturesOf(read drivers.Read) (pictures [][]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if read.Picture != nil {
		pictures = append(pictures, read.Picture)
	}
	return append(pictures, r.pictures[read.Track]...)
}

// AwaitHealthy waits until the latest report is nil.
func (r *Running) AwaitHealthy() {
	r.t.Helper()
	Eventually(r.t, "the device is healthy", func() bool {
		health := r.Health()
		return len(health) > 0 && health[len(health)-1] == nil
	})
}

// AwaitTrouble waits until the latest report is an error that holds text.
func (r *Running) AwaitTrouble(text string) {
	r.t.Helper()
	Eventually(r.t, "the device reports trouble with "+text, func() bool {
		health := r.Health()
		return len(health) > 0 && health[len(health)-1] != nil && strings.Contains(health[len(health)-1].Error(), text)
	})
}

// ExpectPlates waits for as many reads as there are plates, and compares their texts.
func (r *Running) ExpectPlates(want ...string) {
	r.t.Helper()
	expect(r, "plates", want, func() (texts []string) {
		for _, read := range r.reads {
			texts = append(texts, read.Text)
		}
		return texts
	})
}

// ExpectLevels does the same for every state reported for an input.
func (r *Running) ExpectLevels(line int, want ...bool) {
	r.t.Helper()
	expect(r, "input states", want, func() []bool { return slices.Clone(r.levels[line]) })
}

func expect[T comparable](r *Running, what string, want []T, sofar func() []T) {
	r.t.Helper()
	var got []T
	Eventually(r.t, "enough "+what+" are reported", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		got = sofar()
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		r.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
