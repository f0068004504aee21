// Package monitor watches the path that notices take, and turns what it sees into alarms and metrics.
package monitor

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/outbox"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

const reviewEvery = time.Second

// Monitor keeps the cloud's own alarms current, and copies them to the ledger beside the gates'.
type Monitor struct {
	Ledger *ledger.Ledger
	Pool   *notify.Pool
	Outbox *outbox.Outbox
	// Kafka is nil where notices come only over HTTP.
	Kafka  *intake.Consumer
	Alarms *alarm.Set
	Log    *slog.Logger

	// raised are the alarms of the last review, and stored those in the ledger, which are nil before the first.
	raised, stored []alarm.Alarm
}

// Snapshot is the notice path at one moment.
type Snapshot struct {
	At       time.Time
	Pool     notify.Stats
	Lag      intake.Lag
	Backlogs []Backlog
	// Aside is the latest unusable record, or nil.
	Aside *ledger.Aside
}

// Backlog is what a destination is owed, and whether it is answering.
type Backlog struct {
	ledger.Backlog
	FailingFor time.Duration
	LastError  error
}

// Look takes a snapshot. After an error it lacks what the ledger knows.
func (m *Monitor) Look(ctx context.Context) (s Snapshot, err error) {
	s = Snapshot{At: time.Now(), Pool: m.Pool.Stats()}
	if m.Kafka != nil {
		s.Lag = m.Kafka.Lag()
	}
	backlogs, err := m.Ledger.Backlogs(ctx)
	if err != nil {
		return s, err
	}
	for _, b := range backlogs {
		backlog := Backlog{Backlog: b}
		backlog.FailingFor, backlog.LastError = m.Outbox.Failing(b.Destination)
		s.Backlogs = append(s.Backlogs, backlog)
	}
	s.Aside, err = m.Ledger.LastAside(ctx)
	return s, err
}

// OldestNotice is how long the oldest notice has waited, in Kafka or for its provider, and where.
func (s Snapshot) OldestNotice() (age time.Duration, where string) {
	age, where = s.Lag.Oldest, "Kafka"
	for _, b := range s.Backlogs {
		if b.Destination.IsProvider() && b.Owed > 0 && s.At.Sub(b.Oldest) > age {
			age, where = s.At.Sub(b.Oldest), string(b.Destination)
		}
	}
	return age, where
}

// Run reviews the alarms until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	tick := time.NewTicker(reviewEvery)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			if err := m.review(ctx); err != nil && ctx.Err() == nil {
				m.Log.Error("cannot review the alarms", "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (m *Monitor) review(ctx context.Context) error {
	snapshot, err := m.Look(ctx)
	if err != nil {
		return err
	}
	due := snapshot.alarms()
	for _, a := range m.raised {
		if !slices.ContainsFunc(due, func(d alarm.Alarm) bool { return d.Code == a.Code && d.Subject == a.Subject }) {
			m.Alarms.Clear(a.Code, a.Subject)
		}
	}
	for _, a := range due {
		m.Alarms.Raise(a)
	}
	m.raised = due
	standing := m.Alarms.List()
	if m.stored != nil && slices.Equal(standing, m.stored) {
		return nil
	}
	if err = m.Ledger.SetAlarms(ctx, ledger.Gate{}, standing); err == nil {
		m.stored = standing
	}
	return err
}
