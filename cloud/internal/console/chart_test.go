package console

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAChartStacksItsBarsUnderARoundAxis(t *testing.T) {
	c := chart{Series: []string{"cash", "card"}, Rows: []chartRow{{Label: "a", Values: []float64{10, 15}}, {Label: "b", Values: []float64{-3, 30}}}}.draw(1, plainNumber)
	want := chart{
		Ticks: []mark{{222, "0"}, {152, "10"}, {82, "20"}, {12, "30"}},
		Parts: []barPart{{176, 152, 60, 70, 0, "a · cash · 10"}, {176, 47, 60, 105, 1, "a · card · 15"}, {444, 12, 60, 210, 1, "b · card · 30"}},
	}
	if diff := cmp.Diff(want, chart{Ticks: c.Ticks, Parts: c.Parts}); diff != "" {
		t.Error(diff)
	}
	empty := chart{Series: []string{"cars"}, Rows: []chartRow{{Values: []float64{0}}}}.draw(1, plainNumber)
	if diff := cmp.Diff([]mark{{222, "0"}, {12, "1"}}, empty.Ticks); diff != "" || len(empty.Parts) > 0 {
		t.Errorf("with nothing to show, it has the bars %v and the axis\n%s", empty.Parts, diff)
	}
}
