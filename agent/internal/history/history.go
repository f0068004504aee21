// Package history keeps a gate's store from growing: it trims what the gate can do without, and compacts the file.
//
// Like retention, it goes by the time that the gate has run, which the warden counts, and never by the date.
package history

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/wake"
)

const (
	// TrimEvery spares the disk, since each search reads all that is old and still in force.
	TrimEvery = 24 * time.Hour
	// pictureMargin lets the warden, which finds old pictures by their stays, be first.
	pictureMargin = 24 * time.Hour
)

// Keeper is run by one goroutine.
type Keeper struct {
	Journal *journal.Journal
	Policy  func() *policy.Policy
	Space   func() disk.Space
	Log     *slog.Logger
	// Heard rings when the cloud has said what it holds. It is nil for a gate with no cloud.
	Heard wake.Bell
}

// Run works until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	look := time.NewTicker(retention.Every)
	defer look.Stop()
	for trimmed := time.Now().Add(-TrimEvery); ; {
		select {
		case <-look.C:
		case <-ctx.Done():
			return
		}
		var err error
		if time.Since(trimmed) >= TrimEvery && k.hearCloud(ctx) {
			trimmed, err = time.Now(), k.Trim(ctx, retention.Rest)
		}
		if err = errors.Join(err, k.Compact(ctx)); err != nil && ctx.Err() == nil {
			k.Log.Error("cannot keep the store small; trying again later", "error", err)
		}
	}
}

// hearCloud waits for a fresh word, since a cloud may have been restored from a backup after its last.
func (k *Keeper) hearCloud(ctx context.Context) bool {
	if k.Heard == nil {
		return true
	}
	select {
	case <-k.Heard:
	default:
	}
	select {
	case <-k.Heard:
		return true
	case <-time.After(time.Minute):
	case <-ctx.Done():
	}
	return false
}

// Trim drops all that is spent, in small commits with a rest after each.
func (k *Keeper) Trim(ctx context.Context, rest time.Duration) (err error) {
	for step := (store.Trimming{}); !step.Done && ctx.Err() == nil; {
		var trims bool
		if step.Terms, trims = k.terms(); !trims {
			return nil
		}
		if step, err = k.Journal.Store.SearchHistory(step); err != nil {
			return err
		}
		if len(step.Spent) == store.TrimStep || step.Done && len(step.Spent) > 0 {
			if err := k.Journal.Write(store.Batch{Trimming: new(step)}); err != nil {
				return err
			}
			if step.Spent = nil; !step.Done {
				time.Sleep(rest)
			}
		}
	}
	return ctx.Err()
}

// terms trims nothing at a gate that holds the only record and has not been told how long to keep it.
func (k *Keeper) terms() (terms store.Terms, trims bool) {
	lot := k.Policy()
	if terms.Covered = k.Heard != nil; !terms.Covered {
		terms.AtLeast = lot.Retention.Plates()
	}
	if pictures := lot.Retention.Pictures(); pictures > 0 {
		terms.AtLeast = max(terms.AtLeast, pictures+pictureMargin)
	}
	for _, class := range lot.Classes {
		terms.Tariffs = append(terms.Tariffs, class.Hash)
	}
	return terms, terms.Covered || lot.Retention.Plates() > 0
}

// Compact gives the disk back what trimming has freed, if that is much.
func (k *Keeper) Compact(ctx context.Context) error {
	done, err := k.Journal.Store.Compact(ctx, k.Space().Free)
	if done {
		k.Log.Info("compacted the store")
	}
	return err
}
