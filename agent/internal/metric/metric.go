// Package metric gives the gate's metrics help and labels, which its metrics library leaves to the caller.
// The cloud's library has both, but would add protobuf, and 2 MB, to the gate.
package metric

import (
	"fmt"
	"io"
	"strings"

	"github.com/VictoriaMetrics/metrics"
)

// Kind is one of Prometheus's types of metric.
type Kind string

const (
	Counter   Kind = "counter"
	Gauge     Kind = "gauge"
	Histogram Kind = "histogram"
)

// Family is the series that share a name.
type Family struct {
	*metrics.Set
	kind       Kind
	name, help string
	labels     []string
}

func New(kind Kind, name, help string, labels ...string) Family {
	return Family{Set: metrics.NewSet(), kind: kind, name: "boomgate_" + name, help: help, labels: labels}
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Series names the member that has these values for the family's labels.
func (f Family) Series(values ...string) string {
	if len(values) == 0 {
		return f.name
	}
	pairs := make([]string, len(values))
	for i, value := range values {
		pairs[i] = f.labels[i] + `="` + escapes.Replace(strings.ToValidUTF8(value, "?")) + `"`
	}
	return f.name + "{" + strings.Join(pairs, ",") + "}"
}

// Write writes the family's help, and the series in its set. More may follow.
func (f Family) Write(w io.Writer) {
	fmt.Fprintf(w, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
	f.WritePrometheus(w)
}
