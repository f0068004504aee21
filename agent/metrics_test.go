package agent

import (
	"net/http/httptest"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/boomgate/boomgate/agent/internal/control"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestPrometheusReadsTheMetricsWhateverALabelHolds(t *testing.T) {
	const subject = "a\"} 2\n\\ 东门"
	status := wire.GateStatus{Inside: 1_000_000, Alarms: []wire.Alarm{{Code: "help", Subject: subject}, {Code: "help", Subject: "\xff"}}}
	answer := httptest.NewRecorder()
	serveMetrics(func() wire.GateStatus { return status }, control.NewMetrics())(answer, nil)

	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(answer.Body)
	if err != nil {
		t.Fatal(err)
	}
	if alarms := families["boomgate_alarm"].GetMetric(); len(alarms) != 2 || alarms[0].GetLabel()[2].GetValue() != subject {
		t.Errorf("the alarms are %v", alarms)
	}
	if inside := families["boomgate_cars_inside"]; inside.GetHelp() == "" || inside.GetMetric()[0].GetGauge().GetValue() != 1_000_000 {
		t.Errorf("the cars inside are %v", inside)
	}
}
