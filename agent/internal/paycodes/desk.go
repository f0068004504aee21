// Package paycodes keeps what a gate needs to check pay codes with no network: its key, the tickets that it has shown,
// and a count of wrong codes. It goes by elapsed time alone, so the booth's clock may say anything.
package paycodes

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"github.com/boomgate/boomgate/internal/parking/paycode"
	"github.com/boomgate/boomgate/internal/pki"
	"github.com/boomgate/boomgate/internal/version"
	"github.com/boomgate/boomgate/internal/wake"
)

// FileName is apart from the store, so that codes still work when that is ruined or restored, and no backup holds the key.
const FileName = "paycodes.json"

const (
	format     = 1
	retryEvery = 10 * time.Second
	// rereadEvery is how soon a new enrollment is noticed.
	rereadEvery = 5 * time.Second
)

// Desk is safe for concurrent use. None of its methods but Run and Take waits for the disk.
type Desk struct {
	gate, path string
	identity   func() pki.Fingerprint
	log        *slog.Logger
	changed    wake.Bell
	began      time.Time

	mu sync.Mutex
	kept
	asking asking
	// outdated says that the gate has been enrolled since it got its key, so the cloud has another.
	outdated bool
}

// kept outlives a restart. Its times count from when the Desk began, and in the file from when that was written.
type kept struct {
	Format uint64       `json:"format"`
	Key    *paycode.Key `json:"key"`
	// Holder is what the gate was enrolled with when it got Key, if anything.
	Holder pki.Fingerprint `json:"holder,omitempty"`
	Shown  []showing       `json:"shown"`
	// Forgiven is when each place's wrong codes will all have been.
	Forgiven map[Place]time.Duration `json:"forgiven_ns"`
}

// Open takes up where the last run left off. Time spent stopped does not count, since no clock can be trusted to tell it.
// Identity reads the key that the gate is enrolled with, and gives "" if it finds none.
func Open(dir, gate string, identity func() pki.Fingerprint, log *slog.Logger) *Desk {
	d := &Desk{gate: gate, path: filepath.Join(dir, FileName), identity: identity, log: log, changed: wake.NewBell(), began: time.Now()}
	text, err := os.ReadFile(d.path)
	if err == nil {
		d.kept, err = version.DecodeJSON[kept](text, format)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Warn("there will be no pay codes until the cloud has been reached", "file", d.path, "error", err)
	}
	d.kept = d.from(0)
	d.checkHolder()
	return d
}

func (d *Desk) now() time.Duration { return time.Since(d.began) }

// from returns a copy whose times count from now.
func (k kept) from(now time.Duration) kept {
	moved := kept{Format: format, Key: k.Key, Holder: k.Holder, Forgiven: map[Place]time.Duration{}}
	for _, s := range k.Shown {
		s.Last -= now
		moved.Shown = append(moved.Shown, s)
	}
	for place, at := range k.Forgiven {
		if at > now {
			moved.Forgiven[place] = min(at-now, guessesAtOnce*GuessEvery)
		}
	}
	return moved
}

// Run saves each change, and watches for a new enrollment, until ctx ends.
func (d *Desk) Run(ctx context.Context) {
	var retry <-chan time.Time
	reread := time.NewTicker(rereadEvery)
	defer reread.Stop()
	for {
		select {
		case <-d.changed:
		case <-retry:
		case <-reread.C:
			d.checkHolder()
			continue
		case <-ctx.Done():
			// The tickets have aged since the last change.
			d.save()
			return
		}
		if retry = nil; !d.save() {
			retry = time.After(retryEvery)
		}
	}
}

func (d *Desk) save() bool {
	d.mu.Lock()
	now := d.from(d.now())
	d.mu.Unlock()
	if now.Key == nil {
		return true
	}
	text, err := json.Marshal(now)
	if err == nil {
		err = renameio.WriteFile(d.path, text, 0o600)
	}
	if err != nil {
		d.log.Error("pay codes may not outlast a restart", "error", err)
	}
	return err == nil
}
