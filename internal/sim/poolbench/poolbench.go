// Package poolbench runs the notify pool through six scenarios in virtual time, under each policy. The pool is the
// production one; only its clock and the downstreams are simulated. docs/notify-pool.md gives the method.
package poolbench

import (
	"context"
	"fmt"
	"slices"
)

// seeds is the number of trials behind each figure. It is odd, so that the median is one of them.
const seeds = 5

// Run runs every scenario. The seeds are fixed, so the same pool gives the same report. A missed target is not an error.
func Run(ctx context.Context) (Report, error) { return run(ctx, scenarios(), seeds) }

func run(ctx context.Context, scenarios []scenario, seeds int) (Report, error) {
	report := Report{Seeds: seeds, Met: true}
	for _, s := range scenarios {
		scored := Scenario{Name: s.name, About: s.about}
		for _, c := range s.contenders {
			result := Result{Contender: c}
			for _, e := range s.experiments {
				figures, err := e.run(ctx, c, seeds)
				if err != nil {
					return Report{}, fmt.Errorf("scenario %s under %s: %w", s.name, c.label(), err)
				}
				result.Figures = append(result.Figures, figures...)
			}
			if c == production && slices.ContainsFunc(result.Figures, func(f Figure) bool { return !f.Met }) {
				report.Met = false
			}
			scored.Policies = append(scored.Policies, result)
		}
		report.Scenarios = append(report.Scenarios, scored)
	}
	return report, nil
}

// run returns a figure for each goal, from trials with the seeds from 1 up.
func (e experiment) run(ctx context.Context, c Contender, seeds int) ([]Figure, error) {
	readings := make([][]reading, len(e.goals))
	for seed := range uint64(seeds) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t, err := runTrial(e.workload, c, seed+1)
		if err != nil {
			return nil, err
		}
		for i, g := range e.goals {
			readings[i] = append(readings[i], g.measure(t))
		}
	}
	figures := make([]Figure, len(e.goals))
	for i, g := range e.goals {
		figures[i] = g.judge(readings[i])
	}
	return figures, nil
}

func (g goal) judge(readings []reading) Figure {
	slices.SortFunc(readings, byValue)
	f := Figure{
		Name: g.name, Bound: g.bound, Target: g.target,
		Median: readings[len(readings)/2].value,
		CutOff: slices.ContainsFunc(readings, func(r reading) bool { return r.cutOff }),
	}
	switch g.bound {
	case AtLeast:
		f.Worst = readings[0].value
		f.Met = f.Worst >= g.target
	case AtMost:
		f.Worst = readings[len(readings)-1].value
		f.Met = f.Worst <= g.target && !f.CutOff
	}
	return f
}
