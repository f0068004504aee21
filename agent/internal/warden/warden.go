// Package warden rids a gate of personal data: it sees the cloud's erasures through, and applies the lot's retention periods.
package warden

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/agent/internal/clock"
	"github.com/boomgate/boomgate/agent/internal/evidence"
	"github.com/boomgate/boomgate/agent/internal/journal"
	"github.com/boomgate/boomgate/agent/internal/store"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/internal/parking/retention"
	"github.com/boomgate/boomgate/internal/wake"
)

const (
	// lookEvery keeps the look for erasures from competing with every commit.
	lookEvery = 200 * time.Millisecond
	// retryAfter paces the attempts at an erasure that fails.
	retryAfter = 10 * time.Second
	// scrubEvery spares the disk, since a scrub reads the whole store. An erasure does not wait for it.
	scrubEvery = 24 * time.Hour
	// atOnce is how many erasures are answered, or stays lose their pictures, in one go.
	atOnce = 200
)

// Warden is run by one goroutine.
type Warden struct {
	Gate     string
	Journal  *journal.Journal
	Pictures *evidence.Pictures
	Policy   func() *policy.Policy
	Clock    func() clock.Reading
	Alarms   *alarm.Set
	// Landed rings after each commit.
	Landed *wake.Bells

	// agedAt and scrubbedAt are uptimes, and scrubbed is the store's count of blanked facts at the latter.
	agedAt, scrubbedAt time.Duration
	scrubbed           *int
}

func (w *Warden) Run(ctx context.Context) {
	landed, stop := w.Landed.Listen()
	defer stop()
	aging := time.NewTicker(retention.Every)
	defer aging.Stop()
	w.agedAt = w.Clock().Uptime
	for landed.Ring(); ; {
		pause := lookEvery
		select {
		case <-landed:
			if w.report(ctx, "erasure", w.wipe(ctx)) {
				pause = retryAfter
				landed.Ring()
			}
		case <-aging.C:
			w.report(ctx, "retention", w.age(ctx))
		case <-ctx.Done():
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

func (w *Warden) report(ctx context.Context, subject string, err error) (failed bool) {
	failed = err != nil && ctx.Err() == nil
	w.Alarms.Set(failed, alarm.Alarm{Code: alarm.Privacy, Subject: subject, Severity: alarm.Warning,
		Text: fmt.Sprintf("Plates or pictures that should be gone are still on this computer (%v).", err)})
	return failed
}

// wipe does what is left of erasures once their commit has blanked the records, and then tells the cloud.
func (w *Warden) wipe(ctx context.Context) error {
	erasures, err := w.Journal.Store.Unwiped(atOnce)
	if len(erasures) == 0 {
		return err
	}
	var batch store.Batch
	author := journal.Author{Gate: w.Gate, Lot: w.Policy().ID, Clock: w.Clock()}
	for _, f := range erasures {
		// The id is the same each time, so a gate that does it again adds nothing to the feed.
		answer, err := author.FactWithID(uuid.NewSHA1(f.ID, []byte(w.Gate)), uuid.Nil, fact.Wiped{Of: f.ID}, fact.Personal{})
		if err := errors.Join(err, w.Pictures.Drop(ctx, f.Body.(fact.Erased).Stays)); err != nil {
			return err
		}
		batch.Facts, batch.Wiped = append(batch.Facts, answer), append(batch.Wiped, f.ID)
	}
	if err := w.scrub(ctx); err != nil {
		return err
	}
	return w.Journal.Write(batch)
}

func (w *Warden) scrub(ctx context.Context) error {
	blanked := w.Journal.Store.Tally().Blanked
	err := w.Journal.Store.Scrub(ctx)
	if err == nil {
		w.scrubbed, w.scrubbedAt = &blanked, w.Clock().Uptime
	}
	return err
}

// age counts the time that has run, and lets go of what is due.
func (w *Warden) age(ctx context.Context) error {
	stored, uptime := w.Journal.Store, w.Clock().Uptime
	// A calendar that is damaged starts afresh, which only delays things.
	calendar, err := stored.Calendar()
	if err != nil && !errors.Is(err, store.ErrDamaged) {
		return err
	}
	// Time that fails to be stored is dropped: counting it twice could blank a plate early.
	calendar, w.agedAt = calendar.Advance(uptime-w.agedAt, stored.Tally().Head.N), uptime
	for more := true; more && ctx.Err() == nil; time.Sleep(retention.Rest) {
		var sweep retention.Sweep
		sweep, calendar = calendar.Next(&w.Policy().Lot)
		if err := w.Journal.Write(store.Batch{Aging: &store.Aging{Calendar: calendar, Sweep: sweep}}); err != nil {
			return err
		}
		more = sweep.From < sweep.To
	}
	lot := w.Policy()
	err = errors.Join(w.expireBookings(ctx, calendar, lot.Retention.Plates()), w.dropPictures(ctx, calendar.Horizons(lot.Retention.Pictures(), lot.StaleAfter)))
	// An earlier run may have stopped between blanking and scrubbing.
	if w.scrubbed == nil && calendar.Swept > 0 || w.scrubbed != nil && *w.scrubbed < stored.Tally().Blanked && uptime-w.scrubbedAt >= scrubEvery {
		err = errors.Join(err, w.scrub(ctx))
	}
	return err
}

func (w *Warden) expireBookings(ctx context.Context, calendar retention.Calendar, period time.Duration) error {
	due, err := w.Journal.Store.ExpiredBookings(calendar, period)
	for some := range slices.Chunk(due, retention.Step) {
		if err != nil || ctx.Err() != nil {
			break
		}
		err = w.Journal.Write(store.Batch{Aging: &store.Aging{Calendar: calendar, Bookings: some}})
		time.Sleep(retention.Rest)
	}
	return err
}

func (w *Warden) dropPictures(ctx context.Context, by retention.Horizons) error {
	if by.Over == 0 {
		return nil
	}
	stays, err := w.Pictures.Stays(ctx)
	var old, strays []uuid.UUID
	for _, id := range stays {
		switch w.Journal.Store.AgeOf(id, by) {
		case store.Unknown:
			strays = append(strays, id)
		case store.Old:
			// A picture of no known stay is at least as old as those that were saved after it.
			old, strays = append(append(old, strays...), id), nil
		case store.Young:
		}
	}
	for some := range slices.Chunk(old, atOnce) {
		err = errors.Join(err, w.Pictures.Drop(ctx, some))
	}
	return err
}
