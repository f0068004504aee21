package agent

import (
	"github.com/boomgate/boomgate/agent/internal/shift"
	"github.com/boomgate/boomgate/agent/internal/timekeeper"
)

func (g *gate) timekeeper() *timekeeper.Keeper {
	return &timekeeper.Keeper{
		Gate: g.Gate.ID, Dir: g.Gate.DataDir, Clock: g.clock, Journal: g.journal, Policy: g.lotFile.Policy, Boot: g.boot, Alarms: g.alarms, Log: g.Logger,
	}
}

// boot does not ask the kernel about a clock that is not the kernel's.
func (g *gate) boot() shift.Boot {
	if g.Clock != nil {
		return shift.Boot{Age: g.clock.Now().Uptime}
	}
	return shift.ThisBoot()
}
