//go:build services

package test

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"

	"github.com/google/uuid"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

// replica starts another cloud from the same file. This one must have its broker by then, or it would give up the lead.
func (s *site) replica() *site {
	s.t.Helper()
	eventually(s.t, func() error { return contains("the log", s.Log(), "connected to the broker") })
	other := *s
	other.start()
	return &other
}

// at is the same replica, dealing with another lot.
func (s *site) at(lot string) *site {
	there := *s
	there.lot = rig.Lot{ID: lot, Keys: holdOffline}
	return &there
}

// Of two replicas, the first owns one of these lots and the second the other.
const firstLot, secondLot = "harbour", "central"

func TestAnyReplicaTakesAnyRequestAndOneMayDie(t *testing.T) {
	t.Parallel()
	first := newSite(t)
	first.start()
	second := first.replica()
	hooks := newReceiver(t)
	second.putWebhook("stays", hooks.url, hooks.secret, `,"events":["entered","paid","exited"]`)
	// Each gate is registered with the replica that does not own it.
	north, south := first.at(secondLot).startGate("north"), second.at(firstLot).startGate("south")
	for _, s := range []*site{first, second} {
		s.awaitMetric("gates_owned", 1)
		s.awaitMetric("gates_online", 2)
	}
	first.awaitMetric("replica_leads", 1)
	second.awaitMetric("replica_leads", 0)

	for i, s := range []*site{first.at(secondLot), second.at(secondLot)} {
		paid, opened := fmt.Sprint("PAID", i), []string{"KW550", "ZTE97"}[i]
		north.enter(paid, opened)
		north.drive("out", paid, "unpaid")
		s.pay(paid)
		north.awaitCar("out", paid, "paid")
		north.drive("out", opened, "unpaid")
		seen := s.remoteAwaitExit(func(l wire.LiveLane) bool { return l.Car != nil && l.Car.Plate == opened })
		id := uuid.New()
		s.remoteOpen(id, seen.Turn, "opened")
		first.remoteOpen(id, seen.Turn, "opened")
		s.putLot(rig.Lot{ID: secondLot, Version: 2 + i, Keys: holdOffline})
		north.awaitVersion(2 + i)
		hooks.await(paid, "entered central "+paid, "paid central "+paid+" online 500", "exited central "+paid)
	}
	north.wantPulses(4, 4)

	hooks.down.Store(true)
	south.enter("BEFORE1")
	second.at(firstLot).pay("BEFORE1")
	eventually(t, func() error {
		return contains("the follower's view", get(t, second.Client, "/api/v1/notify"), "last_error", "answered 500")
	})
	first.Kill()
	hooks.down.Store(false)
	south.enter("AFTER22")
	second.at(firstLot).pay("AFTER22")
	second.at(firstLot).awaitAgreement([]visit{{Plate: "AFTER22", Paid: fee}, {Plate: "BEFORE1", Paid: fee}}, south)
	hooks.await("BEFORE1", "entered harbour BEFORE1", "paid harbour BEFORE1 online 500")
	second.awaitMetric("gates_owned", 2)

	first.start()
	first.awaitMetric("gates_owned", 1)
	second.awaitMetric("gates_owned", 1)
	call(t, first.Client, http.MethodDelete, "/api/v1/lots/central/gates/north", "").want(http.StatusNoContent)
	second.awaitMetric("gates", 1)
}

func TestAPausedReplicaComesBackAndDoesNoHarm(t *testing.T) {
	t.Parallel()
	kafka := startKafka(t)
	m := startMall(t, kafka.Table()+"\n[notify]\nmin = 4\nmax = 4\nmax_active = '5m'\n")
	paused := *m.site
	g := m.at(firstLot).startGate("south")
	m.site = m.replica()
	must(t, m.fake.Join(t.Context(), m.Client, m.url))
	paused.awaitMetric("replicas", 2)
	paused.awaitMetric("gates_owned", 1)
	orders := m.orderAll(60)

	// The leader falls asleep with a few calls in flight, and many more in its pool.
	arrived, release := m.holdNotices()
	must(t, kafka.Pay(t.Context(), orders[:30]...))
	eventually(t, func() error {
		// A call that is begun and not yet sent would go out on waking.
		queued, begun := paused.metric("notify_queued"), int(paused.metric("notify_in_flight"))
		return same("whether calls are queued behind those that have arrived", queued > 20 && begun > 0 && len(arrived) >= begun, true)
	})
	must(t, paused.Suspend())
	release()
	must(t, kafka.Pay(t.Context(), orders[30:]...))
	g.enter("AB123")
	file := rig.Lot{ID: firstLot, Version: 2, Keys: holdOffline}.Text()
	must(t, same("the version of a file that was published meanwhile", m.deskPublish(firstLot, false, file).Version, 2))
	m.at(firstLot).pay("AB123")
	g.drive("out", "AB123", "paid")
	m.awaitPaid(60)
	m.awaitMetric("replicas", 1)

	late, _ := m.holdNotices()
	paused.Signal(syscall.SIGCONT)
	m.awaitMetric("gates_owned", 0)
	paused.awaitMetric("notify_queued", 0)
	g.enter("CD456")
	paused.at(firstLot).pay("CD456")
	m.at(firstLot).awaitAgreement([]visit{{Plate: "AB123", Exit: "paid", Paid: fee}, {Plate: "CD456", Paid: fee}}, g)
	must(t, same("calls after waking", len(late), 0))
	m.awaitPaid(60)
	awaitCommitted(t, kafka, 60)
	paused.awaitMetric("replica_leads", 0)
	g.wantPulses(2, 1)
}

func TestAReplicaWithoutItsBrokerLeavesTheWorkToOthers(t *testing.T) {
	t.Parallel()
	deaf := newSite(t)
	cable, err := rig.NewCable(deaf.brokerURL())
	must(t, err)
	t.Cleanup(func() { cable.Close() })
	direct := deaf.mosquitto.URL
	deaf.mosquitto.URL = cable.URL()
	deaf.start()
	deaf.mosquitto.URL = direct
	other := deaf.replica().at(firstLot)
	g := other.startGate("south")
	deaf.awaitMetric("gates_owned", 1)
	other.awaitMetric("gates_owned", 0)
	other.awaitMetric("replica_leads", 0)

	cable.SetCut(true)
	other.awaitMetric("replica_leads", 1)
	call(t, deaf.Client, http.MethodGet, "/healthz", "").want(http.StatusServiceUnavailable)
	call(t, other.Client, http.MethodGet, "/healthz", "").want(http.StatusOK)
	g.enter("AB123")
	deaf.at(firstLot).pay("AB123")
	deaf.putLot(rig.Lot{ID: firstLot, Version: 2})
	g.awaitVersion(2)
	other.awaitAgreement([]visit{{Plate: "AB123", Paid: fee}}, g)
}

func TestEnrolledReplicasEachKeepTheirPlaceOnMosquitto(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	enrollment := func() string { return fmt.Sprintf("[enrollment]\nhost = '127.0.0.1'\nlisten = %q\n", fixedAddress(t)) }
	s.tables = enrollment()
	apply := s.trustBroker()
	s.start()
	apply()
	s.tables = enrollment()
	other := s.replica()
	eventually(t, func() error {
		return contains("Mosquitto's log", s.mosquitto.Log(), "u'boomgate-cloud'", "u'boomgate-cloud-2'")
	})
	s.at(firstLot).register("south")
	s.at(secondLot).register("north")
	s.awaitMetric("gates_owned", 1)
	other.awaitMetric("gates_owned", 1)
}
