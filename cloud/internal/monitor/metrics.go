package monitor

import (
	"context"
	"fmt"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/cloud/internal/fleet"
	"github.com/boomgate/boomgate/cloud/internal/ledger"
	"github.com/boomgate/boomgate/cloud/notify"
)

// Describe leaves the collector unchecked, since destinations come and go.
func (*Monitor) Describe(chan<- *prometheus.Desc) {}

// Collect gives what it can while the ledger is away, which is when it is most wanted.
func (m *Monitor) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), lookWithin)
	defer cancel()
	s, err := m.Look(ctx)
	e := emitter(out)
	e.gauge("ledger_up", "1 while the database answers.", truth(err == nil), nil)
	e.gauge("replicas", "The replicas that this one sees, itself among them.", float64(m.Ledger.Cluster.Size()), nil)
	e.gauge("replica_leads", "1 on the replica that makes the outside calls.", truth(m.Ledger.Cluster.Leads()), nil)
	oldest, _ := s.OldestNotice()
	e.gauge("oldest_notice_seconds", "The age of the oldest notice that waits in Kafka or for a provider.", oldest.Seconds(), nil)
	for partition, records := range s.Lag.Records {
		e.gauge("kafka_lag_records", "Records that are not stored yet.", float64(records), prometheus.Labels{"partition": strconv.Itoa(int(partition))})
	}
	for _, a := range m.Alarms.List() {
		e.gauge("alarm", "1 for each of the cloud's own alarms that stands.", 1,
			prometheus.Labels{"code": string(a.Code), "subject": a.Subject, "severity": string(a.Severity)})
	}
	if space := m.space(); space.Size > 0 {
		e.gauge("disk_free_bytes", "Room in the data directory.", float64(space.Free), nil)
	}
	if err == nil {
		all, _ := m.Ledger.Alarms(ctx) // A ledger that stays away shows in ledger_up.
		e.fleetAlarms(all)
	}
	e.gates(m.Gates())
	e.pool(s.Pool)
	for _, d := range s.Destinations() {
		labels := prometheus.Labels{"destination": d.Name}
		e.gauge("notify_window", "The most calls that may be in flight to a destination.", float64(d.Window), labels)
		e.gauge("notify_destination_in_flight", "Calls in flight to a destination.", float64(d.InFlight), labels)
		e.gauge("notify_breaker_open", "1 while a destination gets only probes.", truth(d.Breaker != notify.BreakerClosed), labels)
		e.gauge("deliveries_owed", "Deliveries still being tried.", float64(d.Owed), labels)
		e.gauge("deliveries_failed", "Deliveries that were refused or given up.", float64(d.Failed), labels)
		e.gauge("deliveries_oldest_seconds", "The age of the oldest delivery still being tried.", d.OldestSeconds, labels)
	}
}

type emitter chan<- prometheus.Metric

func (e emitter) emit(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	e <- prometheus.MustNewConstMetric(prometheus.NewDesc("boomgate_"+name, help, nil, labels), kind, value)
}

func (e emitter) gauge(name, help string, value float64, labels prometheus.Labels) {
	e.emit(prometheus.GaugeValue, name, help, value, labels)
}

func (e emitter) fleetAlarms(all []ledger.Standing) {
	for _, a := range all {
		if a.Gate != "" || a.IsVerdict() {
			e.gauge("fleet_alarm", "1 for each alarm that stands at a gate, or about a gate or a lot.", 1,
				prometheus.Labels{"lot": a.Lot, "gate": a.Gate, "code": string(a.Code), "subject": a.Subject, "severity": string(a.Severity)})
		}
	}
}

// gates gives no figures for a gate that is offline, since its last ones would pass for the present.
func (e emitter) gates(gates []fleet.GateView) {
	for _, g := range gates {
		labels := prometheus.Labels{"lot": g.Lot, "gate": g.ID}
		e.gauge("gate_online", "1 while a gate is heard from.", truth(g.Online), labels)
		if !g.Online || g.Status == nil {
			continue
		}
		e.gauge("gate_unsent_facts", "A gate's facts that the cloud has not confirmed.", float64(g.Status.Unsent), labels)
		e.gauge("gate_cars_inside", "Open stays in a gate's lot.", float64(g.Status.Inside), labels)
		e.gauge("gate_config_version", "The version of the lot file in force at a gate.", float64(g.Status.ConfigVersion), labels)
		e.gauge("gate_disk_free_bytes", "Room in a gate's data directory.", float64(g.Status.DiskFree), labels)
		e.gauge("gate_clock_trusted", "1 while a gate's clock is synchronised.", truth(g.Status.ClockTrusted), labels)
		if skew, known := g.Skew(); known {
			e.gauge("gate_clock_skew_seconds", "How far a gate's clock is ahead of the cloud's.", skew.Seconds(), labels)
		}
		e.gauge("gate_info", "1, with a gate's program version.", 1,
			prometheus.Labels{"lot": g.Lot, "gate": g.ID, "version": fmt.Sprintf("%.64s", g.Status.Version)})
	}
}

func (e emitter) pool(stats notify.Stats) {
	e.gauge("notify_pool_size", "The pool's slots.", float64(stats.Size), nil)
	e.gauge("notify_load_factor", "The load factor, from 0 to 1.", stats.LoadFactor, nil)
	e.gauge("notify_in_flight", "Calls in flight.", float64(stats.InFlight), nil)
	e.gauge("notify_queued", "Deliveries that wait in the pool.", float64(stats.Queued), nil)
	e.gauge("notify_queue_age_seconds", "How long the oldest delivery has been in the pool.", stats.OldestAge.Seconds(), nil)
	totals := stats.Totals
	e.emit(prometheus.CounterValue, "notify_calls_total", "Calls begun.", float64(totals.Calls), nil)
	e.emit(prometheus.CounterValue, "notify_retries_total", "Calls that failed and were tried again.", float64(totals.Retries), nil)
	for outcome, n := range map[notify.Outcome]uint64{
		notify.Delivered: totals.Delivered, notify.Refused: totals.Refused, notify.GaveUp: totals.GaveUp, notify.Dropped: totals.Dropped,
	} {
		e.emit(prometheus.CounterValue, "notify_deliveries_total", "Deliveries ended.", float64(n), prometheus.Labels{"outcome": string(outcome)})
	}
}

func truth(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
