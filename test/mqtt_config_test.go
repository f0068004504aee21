package test

import (
	"errors"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

// startUnsyncedGate starts a gate that has a broker but no cloud.
func startUnsyncedGate(t *testing.T, brokerURL string, lot rig.Lot) *gate {
	t.Helper()
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &lot, Uplink: rig.Uplink(brokerURL) + "sync = false\n"})
	g.start()
	g.awaitSynced()
	return g
}

// hasConfig checks a status for a version in force, and for a refusal that mentions some words or for none.
func hasConfig(version int64, refusal ...string) func(wire.GateStatus) error {
	return func(status wire.GateStatus) error {
		return errors.Join(
			same("config_version", status.ConfigVersion, version),
			same("whether there is a config_error", status.ConfigError != "", len(refusal) > 0),
			contains("config_error", status.ConfigError, refusal...),
		)
	}
}

func isOnline(online bool) func(wire.GateStatus) error {
	return func(status wire.GateStatus) error { return same("online", status.Online, online) }
}

func TestLotFileOverMQTTPricesNewStaysWithNoRestart(t *testing.T) {
	t.Parallel()
	broker := startLoneBroker(t)
	g := startUnsyncedGate(t, broker, rig.Lot{})
	g.enter("EARLIER")
	publish(t, broker, gateTopic("north", "config"), true, rig.Lot{Version: 2, Price: "7.50"}.Text())
	g.awaitRetainedStatus(broker, hasConfig(2))
	g.enter("LATER")
	awaitVisits(t, g, visit{Plate: "EARLIER", Due: fee}, visit{Plate: "LATER", Due: 750})
}

func TestBadLotFileIsRefusedAndTheLastGoodOneOutlivesRestarts(t *testing.T) {
	t.Parallel()
	broker := startLoneBroker(t)
	g := startUnsyncedGate(t, broker, rig.Lot{})
	push := func(text []byte) { publish(t, broker, gateTopic("north", "config"), true, text) }
	push(rig.Lot{Version: 5, Price: "7.50"}.Text())
	g.awaitRetainedStatus(broker, hasConfig(5))

	for _, bad := range []struct {
		text     []byte
		mentions []string
	}{
		{rig.Lot{Version: 4}.Text(), []string{"version", "4", "5"}},
		{rig.Lot{Version: 6, Price: "1.005"}.Text(), []string{"price", "decimal"}},
		{rig.Lot{Version: 5}.Text(), []string{"version", "5"}},
		{rig.Lot{Version: 6, ID: "airport"}.Text(), []string{"lot", "airport", "central"}},
		{[]byte(`{"version": 6}`), []string{"lot file:1"}},
		{rig.Lot{Version: 6, Keys: `when_ofline = "hold"`}.Text(), []string{"when_ofline", "when_offline"}},
	} {
		push(bad.text)
		g.awaitRetainedStatus(broker, hasConfig(5, bad.mentions...))
	}

	// The file on disk is version 1 and the broker retains a bad one, so only the store has version 5.
	g.crash()
	must(t, same("config_version", g.status().ConfigVersion, 5))
	must(t, contains("the alarm", g.awaitAlarms("config_refused"), "when_ofline"))
	g.enter("AB123")
	awaitVisits(t, g, visit{Plate: "AB123", Due: 750})

	push(rig.Lot{Version: 6}.Text())
	g.awaitRetainedStatus(broker, hasConfig(6))
	g.awaitAlarms()
}

func TestGateWithABrokerButNoCloudSendsNoFactsAndHoldsUnpaidCars(t *testing.T) {
	t.Parallel()
	broker := startLoneBroker(t)
	heard := subscribe(t, dial(t, broker), gateTopic("north", "+"))
	g := startUnsyncedGate(t, broker, rig.Lot{Keys: releaseOffline})
	g.enter("AB123")
	g.drive("out", "AB123", "unpaid")
	outlastRelease(t)
	g.wantPulses(1, 0)
	must(t, g.Synced(t.Context()))

	// The will is the last that the broker has from the gate.
	g.Kill()
	eventually(t, func() error {
		for len(heard) > 0 {
			m := <-heard
			must(t, same("topic", m.Topic(), gateTopic("north", "status")))
			if strings.Contains(string(m.Payload()), `"online":false`) {
				return nil
			}
		}
		return errors.New("the will has not come")
	})
}

func TestRetainedStatusFollowsTheGateThroughKillAndStop(t *testing.T) {
	t.Parallel()
	broker := startLoneBroker(t)
	g := startUnsyncedGate(t, broker, rig.Lot{})
	g.awaitRetainedStatus(broker, isOnline(true))
	g.Kill()
	g.awaitRetainedStatus(broker, isOnline(false))
	g.start()
	g.awaitRetainedStatus(broker, isOnline(true))
	must(t, g.Stop())
	g.awaitRetainedStatus(broker, isOnline(false))
}

func TestLotFileStoredWhileTheBrokerWasLostReachesTheGate(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	g.cut()
	s.putLot(rig.Lot{Version: 2, Price: "7.50"})
	s.killBroker()
	s.restartBroker()
	g.mend()
	g.awaitRetainedStatus(s.brokerURL(), hasConfig(2))
	g.enter("AB123")
	s.awaitAgreement([]visit{{Plate: "AB123", Due: 750}}, g)
}
