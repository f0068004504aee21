// Package monitor watches the gates and the path that notices take, and turns what it sees into alarms and metrics.
package monitor

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/internal/outbox"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/disk"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

const (
	reviewEvery = time.Second
	lookWithin  = 5 * time.Second
)

// Monitor keeps the cloud's own alarms current, and copies them to the ledger beside the gates'.
type Monitor struct {
	Ledger *ledger.Ledger
	Pool   *notify.Pool
	Outbox *outbox.Outbox
	// Kafka is nil where notices come only over HTTP.
	Kafka  *intake.Consumer
	Alarms *alarm.Set
	Log    *slog.Logger
	// Gates lists the fleet as it is now.
	Gates   func() []fleet.GateView
	Limits  config.Alerts
	DataDir string

	// raised are the alarms of the last review, and stored those in the ledger, which are nil before the first.
	raised, stored []alarm.Alarm
	heritage       *heritage
	roll           roll
	exceptions     []ledger.ExceptionCount
	countedAt      time.Time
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
	within, cancel := context.WithTimeout(ctx, lookWithin)
	defer cancel()
	snapshot, err := m.Look(within)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	due := snapshot.alarms(m.Limits.NoticesLateAfter)
	if err != nil {
		due = append(due, alarm.Alarm{Code: alarm.Store, Severity: alarm.Critical, Text: "The ledger cannot be read, so no payment can be taken."})
		// What only the ledger can show to be over still stands.
		for _, a := range m.raised {
			if a.Code != alarm.Kafka && !among(due, a) {
				due = append(due, a)
			}
		}
	}
	for _, a := range m.raised {
		if !among(due, a) {
			m.Alarms.Clear(a.Code, a.Subject)
		}
	}
	for _, a := range due {
		m.Alarms.Raise(a)
	}
	m.raised = due
	if m.Ledger.Cluster.Follows() {
		m.follow()
	}
	if err != nil || !m.Ledger.Cluster.Leads() {
		return err
	}
	return m.store(within, snapshot.At)
}

// ofTheLeader are the alarms that only the leader's jobs bring to an end.
var ofTheLeader = []alarm.Code{alarm.Checkout, alarm.Refund, alarm.Unreconciled}

// follow leaves the ledger's alarms to the leader. If this replica comes to lead, it begins as a cloud does that has just started.
func (m *Monitor) follow() {
	m.stored, m.heritage, m.roll = nil, nil, roll{}
	for _, a := range m.Alarms.List() {
		if slices.Contains(ofTheLeader, a.Code) {
			m.Alarms.Clear(a.Code, a.Subject)
		}
	}
}

// store brings the ledger's alarms up to date, which is what tells webhooks.
func (m *Monitor) store(ctx context.Context, now time.Time) error {
	all, err := m.Ledger.Alarms(ctx)
	if err != nil {
		return err
	}
	stored := own(all)
	if m.heritage == nil {
		m.heritage = inherit(stored, now.Add(m.Limits.NoticesLateAfter+relearnWithin))
	}
	low, due := m.space().Alarm(m.Limits.LowDiskMB, among(stored, alarm.Alarm{Code: alarm.Disk}))
	m.Alarms.Set(due, low)
	standing := m.heritage.beside(m.Alarms.List(), now)
	if m.stored == nil || !slices.Equal(standing, m.stored) {
		if err := m.Ledger.SetAlarms(ctx, ledger.Gate{}, standing); err != nil {
			return err
		}
		m.stored = standing
	}
	return m.reviewVerdicts(ctx, now, all)
}

// space is zero where there is no data directory, which a cloud with an outside database and broker does without.
func (m *Monitor) space() disk.Space {
	space, _ := disk.Measure(m.DataDir)
	return space
}

func among(alarms []alarm.Alarm, a alarm.Alarm) bool {
	return slices.ContainsFunc(alarms, func(other alarm.Alarm) bool { return other.Code == a.Code && other.Subject == a.Subject })
}
