package monitor

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/alarm"
	"github.com/boomgate/boomgate/sync/wire"
)

// watch calls a roll once a second, and notes each alarm that begins or ends, as a webhook would.
type watch struct {
	t *testing.T
	call
	roll roll
	told []string
}

// newWatch has a gate in each lot, all online and on time.
func newWatch(t *testing.T, lots int) *watch {
	w := &watch{t: t, call: call{at: time.Unix(1e9, 0), linked: true,
		limits: config.Alerts{GateSilentAfter: 2 * time.Minute, ClockSkew: 30 * time.Second, ClockUnsynchronisedAfter: time.Hour}}}
	for i := range lots {
		w.gates = append(w.gates, fleet.GateView{ID: fmt.Sprint("g", i), Lot: fmt.Sprint("lot", i), Online: true})
		w.publish(i, 0, true)
	}
	w.expect(2 * time.Second)
	return w
}

func (w *watch) publish(gate int, skew time.Duration, trusted bool) {
	w.gates[gate].Status, w.gates[gate].StatusAt = &wire.GateStatus{Online: true, Time: w.at.Add(skew), ClockTrusted: trusted}, w.at
}

func (w *watch) setOnline(online bool) {
	for i := range w.gates {
		w.gates[i].Online = online
	}
}

// restart leaves the cloud with its ledger, and with statuses that the broker has kept.
func (w *watch) restart() {
	w.roll = roll{}
	for i := range w.gates {
		w.gates[i].Online, w.gates[i].StatusAt = false, time.Time{}
	}
}

func (w *watch) expect(within time.Duration, want ...string) {
	w.t.Helper()
	for end := w.at.Add(within); w.at.Before(end); w.at = w.at.Add(time.Second) {
		stands := map[ledger.AlarmKey]ledger.Standing{}
		for _, a := range w.roll.take(w.call) {
			stands[a.Key()] = a
		}
		w.note("+", stands, w.stood)
		w.note("-", w.stood, stands)
		w.stood = stands
	}
	if !slices.Equal(w.told, want) {
		w.t.Fatalf("told %q, want %q", w.told, want)
	}
	w.told = nil
}

func (w *watch) note(sign string, in, notIn map[ledger.AlarmKey]ledger.Standing) {
	for key := range maps.Keys(in) {
		if _, both := notIn[key]; !both {
			w.told = append(w.told, sign+strings.TrimSpace(fmt.Sprintf("%s %s %s", key.Gate, key.Code, key.Subject)))
		}
	}
}

func TestASilentGateIsReportedOnceThroughARestart(t *testing.T) {
	w := newWatch(t, 2)
	w.gates[0].Online = false
	w.expect(2 * time.Minute)
	w.expect(time.Second, "+g0 gate_silent")
	w.restart()
	w.expect(10 * time.Second)
	w.gates[1].Online = true
	w.expect(time.Hour)
	w.gates[0].Online = true
	w.expect(time.Second, "-g0 gate_silent")
}

func TestNoGateIsBlamedForTheCloudsOwnDeafness(t *testing.T) {
	w := newWatch(t, 200)
	w.linked = false
	w.setOnline(false)
	w.expect(10 * time.Minute)
	w.linked = true
	w.expect(20 * time.Second)
	w.setOnline(true)
	w.expect(time.Second)

	// The broker is there, but no gate can reach it.
	w.setOnline(false)
	w.expect(10*time.Minute, "+gate_silent all")
	w.restart()
	w.expect(5 * time.Minute)
	w.setOnline(true)
	w.gates[7].Online = false
	w.expect(2*time.Minute, "-gate_silent all")
	w.expect(time.Second, "+g7 gate_silent")
}

func TestAfterAStartGatesHaveTimeToConnectWhateverTheLimit(t *testing.T) {
	w := newWatch(t, 1)
	w.limits.GateSilentAfter = time.Second
	w.restart()
	w.expect(reconnectWithin)
	w.expect(2*time.Second, "+g0 gate_silent")
	w.gates = nil
	w.expect(time.Second, "-g0 gate_silent")
}

func TestOnlyAFreshStatusJudgesAClock(t *testing.T) {
	w := newWatch(t, 1)
	w.restart()
	w.setOnline(true)
	w.expect(time.Hour)
	w.publish(0, -31*time.Second, true)
	w.expect(time.Second, "+g0 clock skew")
	w.publish(0, -29*time.Second, true)
	w.expect(time.Minute)
	w.restart()
	w.setOnline(true)
	w.expect(time.Minute)
	w.publish(0, time.Second, false)
	w.expect(time.Hour, "-g0 clock skew")
	w.expect(2*time.Second, "+g0 clock unsynchronised")
	w.restart()
	w.expect(time.Minute)
	w.setOnline(true)
	w.expect(time.Minute)
	w.publish(0, 0, true)
	w.expect(time.Second, "-g0 clock unsynchronised")

	w.limits.ClockUnsynchronisedAfter = 0
	w.publish(0, 0, false)
	w.expect(2 * time.Hour)
}

func TestAnInheritedAlarmStandsUntilThisRunCanJudgeIt(t *testing.T) {
	now := time.Now()
	kafka, offline := alarm.Alarm{Code: alarm.Kafka}, alarm.Alarm{Code: alarm.Offline}
	h := inherit([]alarm.Alarm{kafka, offline, {Code: alarm.SetAside}}, now.Add(time.Minute))
	for i, step := range []struct {
		after          time.Duration
		standing, want []alarm.Alarm
	}{
		{0, nil, []alarm.Alarm{kafka, offline}},
		{time.Second, []alarm.Alarm{kafka}, []alarm.Alarm{kafka, offline}},
		{2 * time.Second, nil, []alarm.Alarm{offline}},
		{time.Minute + 1, nil, nil},
	} {
		if got := h.beside(step.standing, now.Add(step.after)); !slices.Equal(got, step.want) {
			t.Errorf("step %d: got %v, want %v", i, got, step.want)
		}
	}
}
