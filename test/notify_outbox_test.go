package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"syscall"
	"testing"

	"github.com/boomgate/boomgate/internal/signing"
	"github.com/boomgate/boomgate/internal/sim/incident"
	"github.com/boomgate/boomgate/internal/sim/provider"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

// oneAtATime makes the order of calls plain, and leaves most of a backlog in the ledger.
const oneAtATime = "[notify]\nmax = 1\nqueue_limit = 4\nmax_active = '5m'\n"

func TestWaitingCarsOvertakeABacklogThatIsStillInTheLedger(t *testing.T) {
	t.Parallel()
	for _, restart := range []bool{false, true} {
		t.Run(fmt.Sprint("restart ", restart), func(t *testing.T) {
			t.Parallel()
			m := startMall(t, oneAtATime)
			orders, waitsFirst, paysFirst := m.orderAll(20), incident.Plate(18), incident.Plate(19)
			arrived, release := m.holdNotices()
			m.payAll(orders[0])
			m.awaitCalls(arrived, 1)
			m.report(provider.Waiting, waitsFirst)
			m.payAll(orders[1:]...)
			m.report(provider.Waiting, paysFirst)
			m.awaitMetric("notify_queued", 3+2)
			if restart {
				m.Kill()
				m.resume()
				m.awaitCalls(arrived, 2)
			}
			release()
			m.awaitPaid(len(orders))
			// The first car's call was already in flight.
			paid := slices.DeleteFunc(slices.Clone(m.fake.PaidVisits()), func(plate string) bool { return plate == incident.Plate(0) })
			must(t, same("the next two", slices.Sorted(slices.Values(paid[:2])), []string{waitsFirst, paysFirst}))
			must(t, same("whether the rest kept their order", slices.IsSorted(paid[2:]), true))
		})
	}
}

func TestSIGTERMFinishesCallsInFlightAndCommitsOffsets(t *testing.T) {
	t.Parallel()
	kafka := startKafka(t)
	m := startMall(t, kafka.Table()+"[notify]\nmax = 4\nmax_active = '5m'\ndrain_within = '5m'\n")
	arrived, release := m.holdNotices()
	must(t, kafka.Pay(t.Context(), m.orderAll(12)...))
	m.awaitMetric(`notices_total{outcome="paid"}`, 12)
	m.awaitCalls(arrived, 4)

	stopped := make(chan error, 1)
	go func() { stopped <- m.StopBy(syscall.SIGTERM) }()
	eventually(t, func() error { return contains("the log", m.Log(), "finishing the calls in flight") })
	release()
	must(t, <-stopped)
	committed, err := kafka.Committed(t.Context())
	must(t, err)
	must(t, same("offsets committed", committed, 12))
	if paid := m.fake.Stats().Paid; paid < 4 {
		t.Fatalf("%d of the 4 calls in flight finished", paid)
	}

	m.resume()
	m.awaitPaid(12)
	must(t, same("notices that came again", m.fake.Stats().Repeats, 0))
}

func TestCallThatOutlastsDrainWithinIsMadeAgain(t *testing.T) {
	t.Parallel()
	m := startMall(t, oneAtATime+"drain_within = '100ms'\n")
	arrived, _ := m.holdNotices()
	m.payAll(m.orderAll(3)...)
	m.awaitCalls(arrived, 1)
	must(t, m.Stop())
	must(t, contains("the log", m.Log(), "will be made again"))

	m.on("/notices", nil)
	m.resume()
	m.awaitPaid(3)
}

func TestDeadProviderDelaysNeitherAHealthyOneNorAGate(t *testing.T) {
	t.Parallel()
	m := startMall(t, "[notify]\nmax_active = '5m'\nqueue_limit = 40\n")
	arrived, _ := m.holdNotices()
	m.payAll(m.orderAll(50)...)
	m.awaitCalls(arrived, 32)

	healthy := provider.New(signing.NewSecret())
	healthy.ID, healthy.Lot = "bolt", "bolt-mall"
	server := httptest.NewServer(healthy.Handler())
	t.Cleanup(server.Close)
	must(t, healthy.Join(t.Context(), m.Client, server.URL))
	orders, err := incident.OrderAll(t.Context(), healthy, m.Cloud, 5)
	must(t, err)
	m.payAll(orders...)
	m.awaitMetric("notice_to_provider_seconds_count", 5)

	m.putLot(rig.Lot{Keys: holdOffline})
	g := m.startGate("north")
	g.enter("AB123")
	g.drive("out", "AB123", "unpaid")
	m.pay("AB123")
	g.awaitCar("out", "AB123", "paid")
	// This counts only flags that went through the pool, and not those that the feed brought.
	m.awaitMetric("notice_to_flag_seconds_count", 1)

	for series, want := range map[string]float64{
		`deliveries_owed{destination="provider/acme"}`: 50, `notify_window{destination="provider/acme"}`: 32,
		`deliveries_owed{destination="provider/bolt"}`: 0, `notices_total{outcome="paid"}`: 56,
		"notify_in_flight": 32, "notify_queued": 8, "ledger_up": 1, "gates_online": 1,
	} {
		m.awaitMetric(series, want)
	}
	for _, series := range []string{"notify_pool_size", "notify_queue_age_seconds", "oldest_notice_seconds"} {
		must(t, same("whether "+series+" is above 0", m.metric(series) > 0, true))
	}
	must(t, same("whether there is a load factor", m.metric("notify_load_factor") >= 0, true))
	call(t, m.Client, http.MethodDelete, "/api/v1/providers/acme", "").wantProblem(http.StatusConflict, "still runs lot")
}
