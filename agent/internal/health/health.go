// Package health tells systemd and monitors whether the lanes are making progress.
package health

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/internal/web"
)

// stuckAfter is longer than the slowest honest step: a stalled commit and then a stalled pulse.
const stuckAfter = 8 * time.Second

// Monitor judges by the lanes alone. A restart mends a hung lane, but not a lost network or a missing camera.
type Monitor struct {
	// Stalest is how long the slowest lane has gone without a step.
	Stalest func() time.Duration
	Alarms  *alarm.Set
}

func (m Monitor) check() error {
	if stalest := m.Stalest(); stalest > stuckAfter {
		return fmt.Errorf("a lane has been stuck for %v", stalest.Round(time.Second))
	}
	return nil
}

func (m Monitor) ServeHTTP(w http.ResponseWriter, _ *http.Request) { web.Health(w, m.check()) }

// Run reports readiness, and then feeds the watchdog until ctx ends. Outside systemd it does nothing.
func (m Monitor) Run(ctx context.Context) {
	if !notify(daemon.SdNotifyReady + "\n" + m.status()) {
		return
	}
	defer notify(daemon.SdNotifyStopping)
	every := 5 * time.Second
	if period, _ := daemon.SdWatchdogEnabled(false); period > 0 {
		every = min(every, period/3)
	}
	tick := time.NewTicker(every)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			if err := m.check(); err != nil {
				notify("STATUS=" + err.Error())
			} else {
				notify(daemon.SdNotifyWatchdog + "\n" + m.status())
			}
		case <-ctx.Done():
			return
		}
	}
}

func (m Monitor) status() string {
	alarms := m.Alarms.List()
	if len(alarms) == 0 {
		return "STATUS=No alarms"
	}
	// Quoted, since a line break would begin another instruction to systemd.
	return fmt.Sprintf("STATUS=Alarms: %d, first %q", len(alarms), alarms[0].Text)
}

// notify reports whether systemd is listening. Were a message lost, systemd's own timeouts would act.
func notify(state string) bool {
	sent, err := daemon.SdNotify(false, state)
	return sent || err != nil
}
