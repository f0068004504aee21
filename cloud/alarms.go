package cloud

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/alarmlog"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

const reviewEvery = time.Second

// alarms keeps the cloud's own alarms current, and copies them to the ledger beside the gates'.
type alarms struct {
	*alarm.Set
	ledger *ledger.Ledger
	log    *slog.Logger
}

func newAlarms(l *ledger.Ledger, log *slog.Logger) *alarms {
	return &alarms{Set: alarm.NewSet(alarmlog.To(log)), ledger: l, log: log}
}

func (a *alarms) run(ctx context.Context) {
	tick := time.NewTicker(reviewEvery)
	defer tick.Stop()
	var stored []alarm.Alarm
	for {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
		err := a.review(ctx)
		if standing := a.List(); err == nil && (stored == nil || !slices.Equal(standing, stored)) {
			if err = a.ledger.SetAlarms(ctx, ledger.Gate{}, standing); err == nil {
				stored = standing
			}
		}
		if err != nil && ctx.Err() == nil {
			a.log.Error("cannot review the alarms", "error", err)
		}
	}
}

func (a *alarms) review(ctx context.Context) error {
	last, err := a.ledger.LastAside(ctx)
	switch {
	case err != nil:
		return err
	case last != nil && time.Since(last.At) < alarm.SetAsideStands:
		a.Raise(alarm.Alarm{Code: alarm.SetAside, Severity: alarm.Warning,
			Text: fmt.Sprintf("A %s from %s could not be used and was set aside (%.200s).", last.Kind, last.Source, last.Reason)})
	default:
		a.Clear(alarm.SetAside, "")
	}
	return nil
}
