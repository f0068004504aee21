package monitor

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/intake"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/notify"
	"github.com/boomgate/boomgate/internal/parking/alarm"
)

func names(alarms []alarm.Alarm) (list []string) {
	for _, a := range alarms {
		list = append(list, fmt.Sprintf("%s %s %s", a.Severity, a.Code, a.Subject))
	}
	return list
}

func TestWhichAlarmsASnapshotCallsFor(t *testing.T) {
	const limit, over = 10 * time.Second, 10*time.Second + 1
	now, provider, webhook := time.Now(), ledger.ProviderName("acme"), ledger.WebhookName("ops")
	backlog := func(to ledger.Name, owed, failed int, age, failing time.Duration) Snapshot {
		b := ledger.Backlog{Destination: to, Owed: owed, Failed: failed, Oldest: now.Add(-age)}
		return Snapshot{Backlogs: []Backlog{{Backlog: b, FailingFor: failing, LastError: errors.New("down")}}}
	}
	for name, c := range map[string]struct {
		snapshot Snapshot
		want     []string
	}{
		"idle":                       {},
		"10 s in Kafka":              {Snapshot{Lag: intake.Lag{Oldest: limit}}, nil},
		"longer in Kafka":            {Snapshot{Lag: intake.Lag{Oldest: over}}, []string{"critical notices_late "}},
		"Kafka away":                 {Snapshot{Lag: intake.Lag{Trouble: errors.New("away")}}, []string{"critical kafka "}},
		"10 s for a provider":        {backlog(provider, 1, 0, limit, limit), nil},
		"longer for a provider":      {backlog(provider, 1, 0, over, 0), []string{"critical notices_late "}},
		"a failing provider":         {backlog(provider, 1, 0, over, over), []string{"critical notices_late ", "critical unreachable provider/acme"}},
		"a provider owed nothing":    {backlog(provider, 0, 0, over, over), nil},
		"a refusal":                  {backlog(provider, 0, 1, 0, 0), []string{"critical undelivered provider/acme"}},
		"a webhook holds no car":     {backlog(webhook, 1, 1, over, over), []string{"warning unreachable webhook/ops", "warning undelivered webhook/ops"}},
		"set aside lately":           {Snapshot{Aside: &ledger.Aside{At: now.Add(-time.Hour)}}, []string{"warning set_aside "}},
		"set aside before yesterday": {Snapshot{Aside: &ledger.Aside{At: now.Add(-25 * time.Hour)}}, nil},
	} {
		c.snapshot.At = now
		if got := names(c.snapshot.alarms(limit)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALedgerThatIsAwayRaisesAnAlarmAndClearsNone(t *testing.T) {
	open := func() *ledger.Ledger {
		l, err := ledger.Open(t.Context(), ledger.Options{Dir: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		return l
	}
	pool, err := notify.New(notify.Options{})
	m := &Monitor{Ledger: open(), Pool: pool, Gates: func() []fleet.GateView { return nil }, Alarms: alarm.NewSet(func(alarm.Alarm, bool) {})}
	if err := errors.Join(err, m.Ledger.SetAside(t.Context(), ledger.Aside{}), m.review(t.Context()), m.Ledger.Close()); err != nil {
		t.Fatal(err)
	}
	if err := m.review(t.Context()); err == nil || !slices.Equal(names(m.Alarms.List()), []string{"critical store ", "warning set_aside "}) {
		t.Fatalf("got %v and %v", err, m.Alarms.List())
	}
	m.Ledger = open()
	defer m.Ledger.Close()
	if err := m.review(t.Context()); err != nil || len(m.Alarms.List()) > 0 {
		t.Fatalf("with a ledger again, got %v and %v", err, m.Alarms.List())
	}
}
