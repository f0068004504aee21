package poolbench

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/boomgate/boomgate/cloud/notify"
)

// steady is ten notices that take exactly a second each: 1 s in all for the adaptive pool, and 10 s for serial.
func steady(target float64) []scenario {
	w := saturate(0, service{capacity: unlimited, mean: time.Second})
	w.notices = 10
	return []scenario{{"steady", "ten notices", []Contender{production, serial}, []experiment{{w, []goal{{"drain_s", seconds, AtMost, target}}}}}}
}

func TestReport(t *testing.T) {
	report, err := run(t.Context(), steady(2), 3)
	if err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal(report)
	want := `{"seeds":3,"met":true,"scenarios":[{"name":"steady","about":"ten notices","policies":[` +
		`{"policy":"adaptive","pick":"rotation","figures":[` +
		`{"name":"drain_s","median":1,"worst":1,"cut_off":false,"bound":"at_most","target":2,"met":true}]},` +
		`{"policy":"serial","figures":[` +
		`{"name":"drain_s","median":10,"worst":10,"cut_off":false,"bound":"at_most","target":2,"met":false}]}]}]}`
	if err != nil || string(got) != want {
		t.Errorf("JSON = %s, %v\nwant %s", got, err, want)
	}
	if row := "  serial    drain_s  10      10     at most 2  missed\n"; !strings.Contains(report.String(), row) {
		t.Errorf("the table lacks %q:\n%s", row, report)
	}
}

func TestAMissIsReported(t *testing.T) {
	report, err := run(t.Context(), steady(0.5), 1)
	if err != nil || report.Met || !strings.HasSuffix(report.String(), "missed\n") {
		t.Errorf("got %v and:\n%s", err, report)
	}
}

func TestTheWorstSeedDecides(t *testing.T) {
	for _, c := range []struct {
		goal
		cutOff bool
		worst  float64
		met    bool
	}{
		{goal{bound: AtLeast, target: 1}, false, 1, true},
		{goal{bound: AtLeast, target: 2}, false, 1, false},
		{goal{bound: AtMost, target: 2}, false, 3, false},
		{goal{bound: AtMost, target: 3}, false, 3, true},
		{goal{bound: AtMost, target: 3}, true, 3, false},
	} {
		f := c.judge([]reading{{3, false}, {1, c.cutOff}, {2, false}})
		if f.Median != 2 || f.Worst != c.worst || f.Met != c.met {
			t.Errorf("got %+v, want worst %g and met %t", f, c.worst, c.met)
		}
	}
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Run returned %v", err)
	}
}

// The bubble fails the test if a stopped trial leaves a coroutine behind.
func TestASeedRepeatsItsTrialAndLeavesNothingRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []Contender{production, random, fixed, serial} {
			logOf := func(seed uint64) []*notice {
				trial, err := runTrial(someDead(5, 2, 20), c, seed)
				if err != nil {
					t.Fatal(err)
				}
				return trial.log
			}
			if first := logOf(1); !reflect.DeepEqual(first, logOf(1)) || reflect.DeepEqual(first, logOf(2)) {
				t.Errorf("under %s the seed does not decide the trial", c.label())
			}
		}
	})
}

// Without a window, 32 calls at a server for 2 mostly time out, and the server still works through them.
func TestOverloadShowsAsWaste(t *testing.T) {
	trial, err := runTrial(saturate(time.Minute, usual(2)), fixed, 1)
	if err != nil {
		t.Fatal(err)
	}
	if good, wasted := goodput(trial).value, waste(trial).value; good > 10 || wasted < 90 {
		t.Errorf("goodput is %.1f%% and waste %.1f%%", good, wasted)
	}
}

func TestMeasures(t *testing.T) {
	// The server could acknowledge 2 a second for 10 s, and then 10 a second for 10 s.
	tr := &trial{workload: saturate(20*time.Second,
		service{capacity: 2, mean: time.Second}, service{capacity: 10, mean: time.Second, from: 10 * time.Second})}
	if got, want := recovery(tr), (reading{10, true}); got != want {
		t.Errorf("recovery without acknowledgements = %v, want %v", got, want)
	}
	for i := range 30 {
		ended := 13*time.Second + time.Duration(i)*125*time.Millisecond
		tr.log = append(tr.log, &notice{arrived: ended - time.Second, ended: ended, outcome: notify.Delivered})
	}
	tr.log = append(tr.log, &notice{arrived: 15 * time.Second}, &notice{destination: 1})
	for name, c := range map[string][2]reading{
		"goodput":     {goodput(tr), {value: 25}},
		"recovery":    {recovery(tr), {value: 4}},
		"gave up":     {gaveUp(tr), {value: 2}},
		"healthy p99": {healthyP99(tr), {5, true}},
	} {
		if c[0] != c[1] {
			t.Errorf("%s = %v, want %v", name, c[0], c[1])
		}
	}
}
