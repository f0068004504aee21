package control

import (
	"io"
	"strconv"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/boomgate/boomgate/agent/internal/lane"
	"github.com/boomgate/boomgate/agent/internal/metric"
)

// Metrics counts what the lanes do.
type Metrics struct{ reads, pulses, latency metric.Family }

var latencyBuckets = metrics.ExponentialBuckets(0.001, 4, 7)

func NewMetrics() *Metrics {
	return &Metrics{
		reads:   metric.New(metric.Counter, "reads_total", "Camera reads, by whether they gave a plate.", "lane", "readable"),
		pulses:  metric.New(metric.Counter, "pulses_total", "Pulses, by their reason and how they went.", "arm", "lane", "verdict"),
		latency: metric.New(metric.Histogram, "open_seconds", "From a read or a paid flag to the board's taking the pulse.", "lane"),
	}
}

// Write is in Prometheus's text format.
func (m *Metrics) Write(w io.Writer) {
	m.reads.Write(w)
	m.pulses.Write(w)
	m.latency.Write(w)
}

func (m *Metrics) read(laneID string, read lane.Read) {
	m.reads.GetOrCreateCounter(m.reads.Series(laneID, strconv.FormatBool(read.Plate != ""))).Inc()
}

func (m *Metrics) pulsed(laneID string, car lane.Car, took time.Duration) {
	m.pulses.GetOrCreateCounter(m.pulses.Series(string(car.Arm), laneID, string(car.Verdict))).Inc()
	m.latency.GetOrCreatePrometheusHistogramExt(m.latency.Series(laneID), latencyBuckets).Update(took.Seconds())
}
