package console_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

func TestTheFleetPutsTroubleFirst(t *testing.T) {
	t.Parallel()
	o := openOffice(t)
	o.must(o.SetUp(t.Context(), rig.Lot{ID: "a-bare"}))
	o.must(o.SetUp(t.Context(), rig.Lot{ID: "z", Version: 2, Keys: `name = "虹桥 P9"`}, "behind", "critical", "gone", "never", "warned"))
	var calm []string
	for i := range 50 {
		calm = append(calm, fmt.Sprintf("calm-%02d", i))
	}
	o.must(o.SetUp(t.Context(), rig.Lot{ID: "b"}, calm...))
	for _, gate := range calm {
		o.report(wire.GateStatus{Gate: gate, ConfigVersion: 1, Version: "1.2.0", Unsent: 2, ClockTrusted: true, Time: time.Now()})
	}
	o.report(wire.GateStatus{Gate: "calm-07", ConfigVersion: 1, Version: "1.1.9", Unsent: 4321, ClockTrusted: true})
	o.report(wire.GateStatus{Gate: "behind", ConfigVersion: 1})
	o.report(wire.GateStatus{Gate: "critical", ConfigVersion: 2, Alarms: []wire.Alarm{{Code: "arm", Severity: "critical"}}})
	o.report(wire.GateStatus{Gate: "warned", ConfigVersion: 2, Time: time.Now().Add(-61 * time.Minute), Alarms: []wire.Alarm{{Code: "of_a_later_version", Severity: "warning"}}})
	o.report(wire.GateStatus{Gate: "gone", ConfigVersion: 2})
	o.lose("gone")

	r := o.root()
	r.sees("/console/", "Arm stuck", "of_a_later_version", "1 h 1 min slow", "1, not 2", "4321", "Never connected", "No gates yet", "program is (devel).", `rel="next"`)
	for query, want := range map[string][]string{
		"":                  slices.Concat([]string{"critical", "gone", "warned", "behind", "calm-07", "never", ""}, calm[:7], calm[8:44]),
		"page=2":            calm[44:],
		"page=99":           calm[44:],
		"show=offline":      {"gone", "never"},
		"show=alarms":       {"critical", "warned"},
		"show=backlog":      {"calm-07"},
		"show=behind":       {"behind"},
		"q=1.1.9":           {"calm-07"},
		"q=+p9&show=alarms": {"critical", "warned"},
		"q=nowhere":         nil,
	} {
		var gates []string
		for _, row := range regexp.MustCompile(`id="row-[^.]+\.([^"]*)"`).FindAllStringSubmatch(r.sees("/console/?"+query), -1) {
			gates = append(gates, row[1])
		}
		if diff := cmp.Diff(want, gates); diff != "" {
			t.Errorf("the gates of ?%s:\n%s", query, diff)
		}
	}
}
