package modbus

import (
	"time"

	"github.com/boomgate/boomgate/config"
)

// loops debounces polled inputs.
type loops struct {
	inputs  []loop
	highest int
	report  func(line int, active bool)
	known   bool
}

type loop struct {
	config.Input
	active bool
	// changedAt is when a level other than the reported one was first seen, or zero.
	changedAt time.Time
}

func newLoops(inputs []config.Input, report func(line int, active bool)) *loops {
	l := &loops{report: report}
	for _, input := range inputs {
		l.inputs = append(l.inputs, loop{Input: input})
		l.highest = max(l.highest, input.Line)
	}
	return l
}

// forget has the next sample reported in full.
func (l *loops) forget() { l.known = false }

func (l *loops) sample(levels bits, now time.Time) {
	for i := range l.inputs {
		input := &l.inputs[i]
		active := levels.on(input.Line) != (input.Active == config.ActiveLow)
		if l.known && active == input.active {
			input.changedAt = time.Time{}
			continue
		}
		if input.changedAt.IsZero() {
			input.changedAt = now
		}
		if !l.known || now.Sub(input.changedAt) >= input.Debounce {
			input.active, input.changedAt = active, time.Time{}
			l.report(input.Line, active)
		}
	}
	l.known = true
}
