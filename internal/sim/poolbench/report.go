package poolbench

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/boomgate/boomgate/cloud/notify"
)

// Report holds the figures of every scenario under every policy.
type Report struct {
	Seeds int `json:"seeds"`
	// Met says whether the adaptive policy, in rotation, met every target on every seed. The baselines do not count.
	Met       bool       `json:"met"`
	Scenarios []Scenario `json:"scenarios"`
}

type Scenario struct {
	Name     string   `json:"name"`
	About    string   `json:"about"`
	Policies []Result `json:"policies"`
}

// Contender is a way to run the pool. Only the adaptive policy has a pick.
type Contender struct {
	Policy notify.Policy `json:"policy"`
	Pick   notify.Pick   `json:"pick,omitempty"`
}

func (c Contender) label() string {
	if c.Pick == notify.Random {
		return fmt.Sprintf("%s, %s", c.Policy, c.Pick)
	}
	return string(c.Policy)
}

// Result is one contender's figures in one scenario.
type Result struct {
	Contender
	Figures []Figure `json:"figures"`
}

// Bound says on which side of its target a figure should be.
type Bound string

const (
	AtLeast Bound = "at_least"
	AtMost  Bound = "at_most"
)

// Figure is one measure over all the seeds. The name gives the unit: _s is seconds and _pct is percent.
type Figure struct {
	Name   string  `json:"name"`
	Median float64 `json:"median"`
	Worst  float64 `json:"worst"`
	// CutOff says that a trial ended before the value was reached, so that the true one is higher.
	CutOff bool    `json:"cut_off"`
	Bound  Bound   `json:"bound"`
	Target float64 `json:"target"`
	// Met judges the worst seed.
	Met bool `json:"met"`
}

// String returns a table for each scenario, and the verdict.
func (r Report) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, s := range r.Scenarios {
		fmt.Fprintf(table, "%s: %s\n  policy\tfigure\tmedian\tworst\ttarget\tresult\n", s.Name, s.About)
		for _, p := range s.Policies {
			for _, f := range p.Figures {
				fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s %g\t%s\n", p.label(), f.Name, f.format(f.Median), f.format(f.Worst),
					strings.ReplaceAll(string(f.Bound), "_", " "), f.Target, verdict(f.Met))
			}
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintf(table, "Targets of the adaptive policy, on the worst of %d seeds in virtual time: %s\n", r.Seeds, verdict(r.Met))
	_ = table.Flush() // a strings.Builder cannot fail
	return out.String()
}

func (f Figure) format(value float64) string {
	if f.CutOff {
		return fmt.Sprintf("%.4g+", value)
	}
	return fmt.Sprintf("%.4g", value)
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "missed"
}
