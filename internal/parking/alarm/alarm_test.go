package alarm_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/parking/alarm"
)

func TestASetReportsChangesOnly(t *testing.T) {
	var changes []string
	set := alarm.NewSet(func(a alarm.Alarm, raised bool) { changes = append(changes, fmt.Sprint(a.Text, " ", raised)) })
	warning := alarm.Alarm{Code: alarm.Offline, Severity: alarm.Warning, Text: "offline"}
	critical := alarm.Alarm{Code: alarm.Pulse, Subject: "in", Severity: alarm.Critical, Text: "stuck"}
	set.Raise(warning)
	set.Raise(warning)
	warning.Text = "reworded"
	set.Raise(warning)
	set.Raise(critical)
	set.Clear(alarm.Pulse, "out")
	if got := set.List(); !slices.Equal(got, []alarm.Alarm{critical, warning}) {
		t.Errorf("standing: %v", got)
	}
	set.Clear(alarm.Pulse, "in")
	if want := []string{"offline true", "reworded true", "stuck true", "stuck false"}; !slices.Equal(changes, want) {
		t.Errorf("got %q, want %q", changes, want)
	}
}
