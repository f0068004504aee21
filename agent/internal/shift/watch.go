package shift

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"

	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/version"
)

const (
	aliveFile   = "alive"
	aliveFormat = 1
	// beatEvery is how much too early a gap can be said to begin. A day's beats write about 6 MB.
	beatEvery = time.Minute
	// beatSize is within one sector, and never changes, so that a beat touches no other block of the disk.
	beatSize = 256
)

// Watch records each time that the gate was not running. It keeps its last sign of life in a file
// of its own, where that costs one block and not a transaction of the store.
type Watch struct {
	Desk *Desk
	Dir  string
	Boot func() Boot
	Log  *slog.Logger

	last, first beat
	// unsure says that a synchronised clock would still tell the gap's length.
	unsure bool
}

// ThisBoot asks the kernel. Where it gives no id, every start counts as a reboot.
func ThisBoot() Boot {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	var age unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &age) // Every kernel that Go runs on has this clock.
	return Boot{ID: strings.TrimSpace(string(id)), Age: time.Duration(age.Nano())}
}

func (w *Watch) now() beat {
	reading := w.Desk.Clock.Now()
	return beat{Wall: reading.Wall.UTC(), Trusted: reading.Trusted, Boot: w.Boot()}
}

// Begin records the gap since the last run, if there was one.
func (w *Watch) Begin(ctx context.Context) {
	w.first = w.now()
	if stored, err := os.ReadFile(filepath.Join(w.Dir, aliveFile)); !errors.Is(err, os.ErrNotExist) {
		if w.last, err = version.DecodeJSON[beat](stored, aliveFormat); errors.Is(err, version.ErrLater) {
			w.Log.Warn("when the gate was last alive is not known", "file", filepath.Join(w.Dir, aliveFile), "error", err)
		}
		gap := gapBetween(w.last, w.first)
		w.unsure = !gap.Sure && w.last.Trusted
		w.record(ctx, gap)
	}
	disk.Answers(disk.Patience, func() { w.save(w.first) })
}

// Run beats until ctx ends, and then notes a clean stop.
func (w *Watch) Run(ctx context.Context) {
	tick := time.NewTicker(beatEvery)
	defer tick.Stop()
	for stopped := false; !stopped; {
		select {
		case <-tick.C:
		case <-ctx.Done():
			stopped = true
		}
		now := w.now()
		if gap := gapBetween(w.last, w.first.seenFrom(now)); w.unsure && gap.Sure {
			w.unsure = false
			w.record(ctx, gap)
		}
		now.Stopped = stopped
		w.save(now)
	}
}

func (w *Watch) record(ctx context.Context, gap fact.Gap) {
	f, err := w.Desk.author(ctx).Fact(uuid.Nil, gap, fact.Personal{})
	if err != nil {
		w.Log.Error("cannot record that the gate was not running", "error", err)
		return
	}
	w.Desk.Journal.Keep(f)
}

func (w *Watch) save(b beat) {
	if err := writeBeat(filepath.Join(w.Dir, aliveFile), b); err != nil {
		w.Log.Warn("cannot note that the gate is alive, so its next gap will seem to begin early", "error", err)
	}
}

func writeBeat(path string, b beat) error {
	b.Format = aliveFormat
	encoded, err := json.Marshal(b)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|unix.O_DSYNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%-*s", beatSize, encoded)
	return errors.Join(err, file.Close())
}
