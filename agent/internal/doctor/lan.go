package doctor

import (
	"context"
	"sync"

	"github.com/boomgate/boomgate/agent/internal/identity"
	"github.com/boomgate/boomgate/agent/internal/lanlink"
	"github.com/boomgate/boomgate/config"
)

// checkLAN shakes hands with each neighbour as the agent would. No facts move.
func checkLAN(ctx context.Context, gate *config.Gate, stopped bool) (findings []Finding) {
	if gate.LAN == nil {
		return nil
	}
	if stopped && gate.LAN.Listen != "" {
		findings = append(findings, checkListen(topic{"listen", "neighbours"}, gate.LAN.Listen))
	}
	circle := identity.NewCircle(gate)
	if circle.Refresh("") != nil {
		return findings // The check of the files has said why.
	}
	probed := make([]Finding, len(gate.LAN.Neighbours))
	var probing sync.WaitGroup
	for i, address := range gate.LAN.Neighbours {
		probing.Go(func() { probed[i] = checkNeighbour(ctx, circle, address) })
	}
	probing.Wait()
	return append(findings, probed...)
}

// checkNeighbour only warns, since the address may be the gate's own, or that of a gate which dials this one.
func checkNeighbour(ctx context.Context, circle *identity.Circle, address string) Finding {
	t := topic{"neighbour", address}
	gate, err := probe(ctx, circle, address)
	if err != nil {
		return t.warn(err.Error(), "start that gate, check its lan.listen and any firewall, and give both gates certificates from one authority for one lot")
	}
	return t.ok("gate %s answers, and each accepts the other's certificate", gate)
}

func probe(ctx context.Context, circle *identity.Circle, address string) (gate string, err error) {
	settings, err := circle.TLS()
	if err != nil {
		return "", err
	}
	conn, err := lanlink.Probe(ctx, lanlink.TCP{}, address, settings)
	if err != nil {
		return "", err
	}
	return circle.Admit(conn.Certificate)
}
