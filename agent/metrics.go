package agent

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/sync/wire"
)

var (
	onlineMetric  = prometheus.NewDesc("boomgate_online", "1 while the cloud is answering.", nil, nil)
	unsentMetric  = prometheus.NewDesc("boomgate_unsent_facts", "Facts that the cloud has not confirmed.", nil, nil)
	insideMetric  = prometheus.NewDesc("boomgate_cars_inside", "Open stays in the lot.", nil, nil)
	freeMetric    = prometheus.NewDesc("boomgate_spaces_free", "Free spaces, where the lot has a capacity.", nil, nil)
	passesMetric  = prometheus.NewDesc("boomgate_passes", "Passes that the gate holds, good now or not.", nil, nil)
	versionMetric = prometheus.NewDesc("boomgate_config_version", "The version of the lot file in force.", nil, nil)
	clockMetric   = prometheus.NewDesc("boomgate_clock_trusted", "1 while the clock is synchronised.", nil, nil)
	diskMetric    = prometheus.NewDesc("boomgate_disk_free_bytes", "Room in the data directory.", nil, nil)
	alarmMetric   = prometheus.NewDesc("boomgate_alarm", "1 for each alarm that stands.", []string{"code", "subject", "severity"}, nil)
)

// statusCollector shows the gate's status as metrics.
type statusCollector struct{ status func() wire.GateStatus }

func (statusCollector) Describe(chan<- *prometheus.Desc) {}

func (c statusCollector) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	status, truth := c.status(), map[bool]float64{true: 1}
	gauge(onlineMetric, truth[status.Online])
	gauge(clockMetric, truth[status.ClockTrusted])
	gauge(diskMetric, float64(status.DiskFree))
	gauge(unsentMetric, float64(status.Unsent))
	gauge(insideMetric, float64(status.Inside))
	if status.Free != nil {
		gauge(freeMetric, float64(*status.Free))
	}
	collectNeighbours(status, gauge)
	gauge(passesMetric, float64(status.Passes))
	gauge(versionMetric, float64(status.ConfigVersion))
	for _, a := range status.Alarms {
		gauge(alarmMetric, 1, a.Code, a.Subject, a.Severity)
	}
}
