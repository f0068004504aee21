package control

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/boomgate/boomgate/agent/internal/lane"
)

// Metrics counts what the lanes do.
type Metrics struct {
	reads, pulses *prometheus.CounterVec
	latency       *prometheus.HistogramVec
}

func NewMetrics(registry prometheus.Registerer) *Metrics {
	factory := promauto.With(registry)
	return &Metrics{
		reads: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "boomgate_reads_total", Help: "Camera reads, by whether they gave a plate.",
		}, []string{"lane", "plate"}),
		pulses: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "boomgate_pulses_total", Help: "Pulses, by their reason and how they went.",
		}, []string{"lane", "verdict", "arm"}),
		latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "boomgate_open_seconds", Help: "From a read or a paid flag to the board's taking the pulse.",
			Buckets: prometheus.ExponentialBuckets(0.001, 4, 7),
		}, []string{"lane"}),
	}
}

func (m *Metrics) read(laneID string, read lane.Read) {
	m.reads.WithLabelValues(laneID, strconv.FormatBool(read.Plate != "")).Inc()
}

func (m *Metrics) pulsed(laneID string, car lane.Car, took time.Duration) {
	m.pulses.WithLabelValues(laneID, string(car.Verdict), string(car.Arm)).Inc()
	m.latency.WithLabelValues(laneID).Observe(took.Seconds())
}
