// Package lotfile keeps the last good lot file in force, whether it came from disk or over MQTT.
package lotfile

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
)

// The subjects of the alarm for a refused file.
const (
	fromDisk = "file"
	fromMQTT = "mqtt"
)

// maxRefusal is in characters. The refusal travels in the gate's will, which MQTT limits to 64 KiB.
const maxRefusal = 2000

// Keeper is safe for concurrent use, but Load and Offer are called by one goroutine at a time.
type Keeper struct {
	Gate    string
	Journal *journal.Journal
	Clock   *clock.Clock
	Alarms  *alarm.Set
	Log     *slog.Logger
	// Changed is called when another file comes into force.
	Changed func()

	current atomic.Pointer[policy.Policy]
	refusal atomic.Pointer[string]
}

// Policy returns the rules in force.
func (k *Keeper) Policy() *policy.Policy { return k.current.Load() }

// Refusal says why the last file offered was refused. It is empty if it was not.
func (k *Keeper) Refusal() string { return *k.refusal.Load() }

// Load chooses between the stored file and the one at path, which may be empty.
// It fails only where the gate is told to use a file and has no good one.
func (k *Keeper) Load(path string) error {
	k.refusal.Store(new(""))
	k.current.Store(policy.None())
	stored, storedErr := k.loadStored()
	if storedErr != nil {
		k.Log.Error("the stored lot file cannot be used", "error", storedErr)
	}
	if path != "" {
		if err := k.loadLocal(path, stored); err != nil && k.Policy().ID == "" {
			return err
		} else if err != nil {
			k.raise(fromDisk, err)
		}
	}
	// A rebuilt store may have kept its lot file and lost the tariffs, which new entries will name.
	if batch, err := k.batchFor(k.Policy(), false); err == nil && len(batch.Facts) > 0 && k.Journal.Held() == 0 {
		k.Journal.Keep(batch.Facts...)
	}
	if k.Policy().ID == "" {
		k.Alarms.Raise(alarm.Alarm{Code: alarm.NoLotFile, Severity: alarm.Critical,
			Text: "This gate has no prices yet. Cars that enter now park for free."})
	}
	return nil
}

func (k *Keeper) loadStored() (store.LotFile, error) {
	stored, err := k.Journal.Store.LotFile()
	if err != nil || stored.Text == nil {
		return stored, err
	}
	p, err := policy.Parse("stored lot file", stored.Text)
	if err == nil {
		k.current.Store(p)
	}
	return stored, err
}

func (k *Keeper) loadLocal(path string, stored store.LotFile) error {
	local, err := configfile.Load(path, policy.Parse)
	if err != nil {
		return err
	}
	current := k.Policy()
	switch sameLot := local.ID == current.ID; {
	case sameLot && !stored.Local && local.Version <= current.Version, current.Same(local):
		return nil
	case sameLot && local.Version == current.Version:
		// An installer who edits the file and restarts expects it to apply.
	default:
		if err := current.CheckNext(local); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	batch, err := k.batchFor(local, true)
	if err != nil {
		return err
	}
	if k.Journal.Write(batch) != nil {
		// The file will still be there at the next start, and cars must be able to leave meanwhile.
		k.Journal.Keep(batch.Facts...)
	}
	k.enforce(local)
	return nil
}

// Offer applies a file that came over MQTT, or refuses it. An empty one is how a retained message is withdrawn.
func (k *Keeper) Offer(text []byte) {
	var err error
	if len(text) > 0 {
		err = k.apply(text)
	}
	if err != nil {
		k.refusal.Store(new(fmt.Sprintf("%.*s", maxRefusal, oneLine(err))))
		k.raise(fromMQTT, err)
		return
	}
	k.refusal.Store(new(""))
	k.Alarms.Clear(alarm.ConfigRefused, fromMQTT)
}

func (k *Keeper) apply(text []byte) error {
	next, err := policy.Parse("lot file", text)
	if err != nil {
		return err
	}
	if err := k.Policy().CheckNext(next); err != nil || k.Policy().Same(next) {
		return err
	}
	batch, err := k.batchFor(next, false)
	if err == nil {
		err = k.Journal.Write(batch)
	}
	if err != nil {
		return errors.Join(errors.New("the file is good but cannot be saved"), err)
	}
	k.enforce(next)
	k.Alarms.Clear(alarm.ConfigRefused, fromDisk)
	return nil
}

// batchFor stores a file together with its tariffs, so that no entry can name a tariff that is not in the feed.
func (k *Keeper) batchFor(p *policy.Policy, local bool) (store.Batch, error) {
	batch := store.Batch{LotFile: &store.LotFile{Text: p.Text, Local: local}}
	author := journal.Author{Gate: k.Gate, Lot: p.ID, Clock: k.Clock.Now()}
	for _, class := range p.Classes {
		if held, _ := k.Journal.Store.HasTariff(class.Hash); held {
			continue
		}
		f, err := author.Fact(uuid.Nil, fact.Tariff{Rules: class.Rules}, fact.Personal{})
		if err != nil {
			return batch, err
		}
		batch.Facts = append(batch.Facts, f)
	}
	return batch, nil
}

func (k *Keeper) enforce(p *policy.Policy) {
	k.current.Store(p)
	k.Log.Info("lot file in force", "lot", p.ID, "version", p.Version)
	k.Alarms.Clear(alarm.NoLotFile, "")
	k.Changed()
}

func (k *Keeper) raise(subject string, cause error) {
	k.Alarms.Raise(alarm.Alarm{Code: alarm.ConfigRefused, Subject: subject, Severity: alarm.Warning,
		Text: fmt.Sprintf("New settings were refused, and the old ones still apply (%.300s).", oneLine(cause))})
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }
