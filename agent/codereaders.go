package agent

import (
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/codereader"
)

// codeReaders gives each lane's keypad and scanner a driver.
func codeReaders(gate *config.Gate) map[string]map[string]drivers.CodeReader {
	byLane := map[string]map[string]drivers.CodeReader{}
	for _, lane := range gate.Lanes {
		byLane[lane.ID] = map[string]drivers.CodeReader{}
		for name, settings := range lane.CodeReaders() {
			byLane[lane.ID][name] = codereader.New(*settings)
		}
	}
	return byLane
}
