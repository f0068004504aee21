package monitor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

// countEvery spares the ledger a look through all its exceptions at each review.
const countEvery = 5 * time.Second

// reviewVerdicts keeps the alarms that the cloud raises about its gates and lots.
func (m *Monitor) reviewVerdicts(ctx context.Context, now time.Time, all []ledger.Standing) error {
	if now.Sub(m.countedAt) >= countEvery {
		exceptions, err := m.Ledger.OpenExceptions(ctx)
		if err != nil {
			return err
		}
		m.exceptions, m.countedAt = exceptions, now
	}
	stood := map[ledger.AlarmKey]ledger.Standing{}
	for _, a := range all {
		if a.IsVerdict() {
			stood[a.Key()] = a
		}
	}
	due := m.roll.take(call{at: now, gates: m.Gates(), linked: !m.Alarms.Stands(alarm.Offline, ""), stood: stood, limits: m.Limits})
	for _, open := range m.exceptions {
		due = append(due, ledger.Standing{Lot: open.Lot, Alarm: alarm.Alarm{Code: alarm.Exceptions, Subject: open.Lot, Severity: alarm.Warning,
			Text: fmt.Sprintf("Payments need a person (%d). Refund or dismiss each exception.", open.Count)}})
	}
	if len(due) == len(stood) && !slices.ContainsFunc(due, func(a ledger.Standing) bool { return stood[a.Key()].Alarm != a.Alarm }) {
		return nil
	}
	return m.Ledger.SetVerdicts(ctx, due)
}
