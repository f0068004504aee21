package agent

import (
	"cmp"
	"fmt"

	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/lanlink"
	"github.com/boomgate/boomgate/agent/internal/neighbours"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/sync/link"
)

// meetNeighbours ties the uplink and the neighbours together, since each carries for the other.
func (g *gate) meetNeighbours() {
	if g.Gate.LAN == nil {
		return
	}
	g.neighbours = neighbours.New(neighbours.Options{
		Gate: g.Gate, Network: cmp.Or[link.Network](g.LAN, lanlink.TCP{}), Cloud: g.uplink,
		Journal: g.journal, LotFile: g.lotFile, Alarms: g.alarms, Log: g.Logger, Landed: &g.landed, Shown: &g.shown,
	})
	g.uplink.Neighbours = g.neighbours
}

// checkLAN reports what would keep a gate from its neighbours.
func checkLAN(gate *config.Gate) error {
	if gate.LAN == nil {
		return nil
	}
	var lot string
	if file, err := configfile.Load(gate.LotFile, policy.Parse); err == nil {
		lot = file.ID
	}
	if err := identity.NewCircle(gate).Refresh(lot); err != nil {
		return fmt.Errorf("lan.identity_file: %w", err)
	}
	return nil
}
