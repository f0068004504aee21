package agent

import (
	"cmp"
	"io"
	"net/http"

	"github.com/VictoriaMetrics/metrics"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/agent/internal/metric"
	"github.com/boomgate/boomgate/sync/wire"
)

func serveMetrics(status func() wire.GateStatus, lanes *control.Metrics) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		writeStatus(w, status())
		lanes.Write(w)
		metrics.WriteProcessMetrics(w)
	}
}

func writeStatus(w io.Writer, status wire.GateStatus) {
	gauge := func(name, help string, labels ...string) (show func(float64, ...string)) {
		family := metric.New(metric.Gauge, name, help, labels...)
		family.Write(w)
		return func(value float64, values ...string) { metrics.WriteGaugeFloat64(w, family.Series(values...), value) }
	}
	truth := map[bool]float64{true: 1}
	gauge("online", "1 while the cloud is answering.")(truth[status.Online])
	gauge("relayed", "1 while the gate reaches the cloud only through a neighbour.")(truth[status.Via != ""])
	gauge("clock_trusted", "1 while the clock is synchronised.")(truth[status.ClockTrusted])
	gauge("disk_free_bytes", "Room in the data directory.")(float64(status.DiskFree))
	gauge("unsent_facts", "Facts that the cloud has not confirmed.")(float64(status.Unsent))
	gauge("cars_inside", "Open stays in the lot.")(float64(status.Inside))
	gauge("passes", "Passes that the gate holds, good now or not.")(float64(status.Passes))
	gauge("config_version", "The version of the lot file in force.")(float64(status.ConfigVersion))
	if status.Free != nil {
		gauge("spaces_free", "Free spaces, where the lot has a capacity.")(float64(*status.Free))
	}

	connected := gauge("neighbour_connected", "1 for each neighbour that is connected over the LAN.", "neighbour")
	for _, n := range status.Neighbours {
		connected(truth[n.Connected], cmp.Or(n.Gate, n.Address))
	}
	unsent := gauge("neighbour_unsent_facts", "Facts that a neighbour has not confirmed.", "neighbour")
	for _, n := range status.Neighbours {
		unsent(float64(n.Unsent), cmp.Or(n.Gate, n.Address))
	}
	alarm := gauge("alarm", "1 for each alarm that stands.", "code", "severity", "subject")
	for _, a := range status.Alarms {
		alarm(1, a.Code, a.Severity, a.Subject)
	}
}
