package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/books"
	"github.com/boomgate/boomgate/cloud/internal/checkout"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

const (
	lookEvery = time.Minute
	// settleFor lets a day's last notices arrive before it is compared.
	settleFor = time.Hour
	// A first run goes back firstDays, and one after an outage up to catchUpDays.
	firstDays, catchUpDays = 3, 31
	recheckEvery           = time.Hour
	failingAfter           = time.Hour
)

// Daily compares each UTC day with the checkout's list, and keeps an alarm standing while one differs. It needs a Checkout.
type Daily struct {
	Reconciler

	// failingSince belongs to Run.
	failingSince time.Time
	// alarming keeps an older view of the days from setting the alarm after a newer one.
	alarming sync.Mutex
}

// Run ends with ctx. It asks only once of a payment system that keeps no list.
func (d *Daily) Run(ctx context.Context) {
	// A failure that the last run reported has lasted long enough. If the ledger is away, so will the next.
	stood, _ := d.Ledger.Alarms(ctx)
	if slices.ContainsFunc(stood, func(a ledger.Standing) bool {
		return a.Key() == ledger.AlarmKey{Code: alarm.Unreconciled, Subject: "unchecked"}
	}) {
		d.failingSince = d.Checkout.Now().Add(-failingAfter - lookEvery)
	}
	tick := time.NewTicker(lookEvery)
	defer tick.Stop()
	for !errors.Is(d.Round(ctx), checkout.ErrUnsupported) {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
	}
}

// Round compares the days that are due.
func (d *Daily) Round(ctx context.Context) error {
	now := d.Checkout.Now()
	err := d.checkDue(ctx, now)
	switch {
	case err == nil, ctx.Err() != nil, errors.Is(err, checkout.ErrUnsupported):
		d.failingSince = time.Time{}
	case d.failingSince.IsZero():
		d.failingSince = now
		d.Checkout.Log.Warn("cannot compare a day with the payment system's list", "error", err)
	}
	d.Checkout.Alarms.Set(!d.failingSince.IsZero() && now.Sub(d.failingSince) > failingAfter, alarm.Alarm{
		Code: alarm.Unreconciled, Subject: "unchecked", Severity: alarm.Warning,
		Text: fmt.Sprintf("Payments have not been compared with the payment system's list for over an hour (%.200v).", err),
	})
	return err
}

func (d *Daily) checkDue(ctx context.Context, now time.Time) error {
	differing, err := d.reviewAlarm(ctx)
	if err != nil {
		return err
	}
	due, err := d.unchecked(ctx, now)
	if err != nil {
		return err
	}
	for _, r := range differing {
		if now.Sub(r.CheckedAt) >= recheckEvery {
			due = append(due, books.Date(r.Day))
		}
	}
	for _, date := range due {
		// A day whose list cannot be had must not keep the later ones from being compared.
		if _, failure := d.Check(ctx, date); failure != nil {
			if err = fmt.Errorf("%s: %w", date, failure); errors.Is(err, checkout.ErrUnsupported) {
				break
			}
		}
	}
	return err
}

// unchecked returns the days that are over and have not been compared, the earliest first.
func (d *Daily) unchecked(ctx context.Context, now time.Time) (dates []books.Date, err error) {
	checked, err := d.Ledger.Reconciliations(ctx, ledger.Page{Limit: catchUpDays + 1})
	for back := 1; back <= catchUpDays; back++ {
		date := books.DateOf(now.Add(-settleFor-time.Duration(back)*day), time.UTC)
		if back > firstDays && (len(checked) == 0 || string(date) < checked[len(checked)-1].Day) {
			break
		}
		if !slices.ContainsFunc(checked, func(r ledger.Reconciled) bool { return r.Day == string(date) }) {
			dates = append(dates, date)
		}
	}
	slices.Reverse(dates)
	return dates, err
}

// ErrNotOver refuses to record the comparison of a day to which payments may still come.
var ErrNotOver = errors.New("the day is not over")

// Check compares a well-formed UTC day now, and records what it found.
func (d *Daily) Check(ctx context.Context, date books.Date) (Result, error) {
	period := Period{date.Start(time.UTC), date.End(time.UTC)}
	if d.Checkout.Now().Before(period.Until) {
		return Result{}, ErrNotOver
	}
	result, err := d.WithCheckout(ctx, period)
	if err == nil {
		err = d.Ledger.SaveReconciliation(ctx, string(date), len(result.Differences))
	}
	if err == nil {
		_, err = d.reviewAlarm(ctx)
	}
	return result, err
}

// Accept notes why a day's differences need no more attention.
func (d *Daily) Accept(ctx context.Context, date books.Date, note string) error {
	err := d.Ledger.AcceptReconciliation(ctx, string(date), note)
	if err == nil {
		_, err = d.reviewAlarm(ctx)
	}
	return err
}

func (d *Daily) reviewAlarm(ctx context.Context) (differing []ledger.Reconciled, err error) {
	d.alarming.Lock()
	defer d.alarming.Unlock()
	if differing, err = d.Ledger.Unreconciled(ctx); err != nil {
		return nil, err
	}
	if len(differing) == 0 {
		d.Checkout.Alarms.Clear(alarm.Unreconciled, "differences")
		return nil, nil
	}
	var differences int
	for _, r := range differing {
		differences += r.Differences
	}
	d.Checkout.Alarms.Raise(alarm.Alarm{
		Code: alarm.Unreconciled, Subject: "differences", Severity: alarm.Warning,
		Text: fmt.Sprintf("The ledger and the payment system differ (%d), first on %s. Mend the differences or accept them.", differences, differing[0].Day),
	})
	return differing, nil
}
