package agent

import (
	"cmp"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/neighbours"
	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/configfile"
	"github.com/boomgate/boomgate/internal/parking/policy"
	"github.com/boomgate/boomgate/sync/lanlink"
	"github.com/boomgate/boomgate/sync/wire"
)

var (
	neighbourMetric       = prometheus.NewDesc("boomgate_neighbour_connected", "1 for each neighbour that is connected over the LAN.", []string{"neighbour"}, nil)
	neighbourUnsentMetric = prometheus.NewDesc("boomgate_neighbour_unsent_facts", "Facts that a neighbour has not confirmed.", []string{"neighbour"}, nil)
	relayedMetric         = prometheus.NewDesc("boomgate_relayed", "1 while the gate reaches the cloud only through a neighbour.", nil, nil)
)

// meetNeighbours ties the uplink and the neighbours together, since each carries for the other.
func (g *gate) meetNeighbours() {
	if g.Gate.LAN == nil {
		return
	}
	g.neighbours = neighbours.New(neighbours.Options{
		Gate: g.Gate, Network: cmp.Or[lanlink.Network](g.LAN, lanlink.TCP{}), Cloud: g.uplink,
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

func collectNeighbours(status wire.GateStatus, gauge func(*prometheus.Desc, float64, ...string)) {
	truth := map[bool]float64{true: 1}
	gauge(relayedMetric, truth[status.Via != ""])
	for _, n := range status.Neighbours {
		name := cmp.Or(n.Gate, n.Address)
		gauge(neighbourMetric, truth[n.Connected], name)
		gauge(neighbourUnsentMetric, float64(n.Unsent), name)
	}
}
