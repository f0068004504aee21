package test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func lanTool(t *testing.T, says string, args ...string) {
	t.Helper()
	output, _ := trustRun("boomgate", "", args...) // The words say whether it worked.
	must(t, contains(strings.Join(args, " "), output, says))
}

// lanWire gives the gate file its [lan] table. keys is the folder of the lot's own certificates, if it has those.
func (g *gate) lanWire(listen string, neighbours []string, keys string) {
	table := fmt.Sprintf("\n[lan]\nlisten = %q\nneighbours = ['%s']\n", listen, strings.Join(neighbours, "', '"))
	if keys != "" {
		table += fmt.Sprintf("identity_file = %q\n", filepath.Join(keys, g.id+".pem"))
	}
	writeFile(g.t, g.GateFile, readFile(g.t, g.GateFile)+table)
}

// lanAwait waits until just these other gates are connected, and have all of this gate's facts.
func (g *gate) lanAwait(neighbours ...*gate) {
	g.t.Helper()
	want := map[string]uint64{}
	for _, n := range neighbours {
		if n != g {
			want[n.id] = 0
		}
	}
	eventually(g.t, func() error {
		unsent := map[string]uint64{}
		for _, n := range g.status().Neighbours {
			if n.Connected {
				unsent[n.Gate] = n.Unsent
			}
		}
		return same("the neighbours of "+g.id+", and the facts that they lack", unsent, want)
	})
}

// lanAwaitVia takes the neighbour through which the gate reaches the cloud, or "" for none.
func (g *gate) lanAwaitVia(neighbour string) {
	g.t.Helper()
	eventually(g.t, func() error { return same("the way from "+g.id+" to the cloud", g.status().Via, neighbour) })
}

func TestThreeGatesWorkAsOneLotWithTheUplinkCut(t *testing.T) {
	t.Parallel()
	s, keys := startSite(t, rig.Lot{}), filepath.Join(t.TempDir(), "keys")
	addresses := []string{fixedAddress(t), fixedAddress(t), fixedAddress(t)}
	lanTool(t, "south.pem", "lan", "init", "--dir", keys, "--lot", "central", "north", "south")
	var gates []*gate
	for i, id := range []string{"north", "south", "east"} {
		g := s.newGate(rig.Wiring{Gate: id, Lot: &rig.Lot{}})
		g.lanWire(addresses[i], addresses, keys)
		g.cable.SetCut(true)
		gates = append(gates, g)
	}
	north, south, east := gates[0], gates[1], gates[2]
	lanTool(t, "lan.identity_file: open", "check", "--config", east.GateFile)
	lanTool(t, "east.pem", "lan", "add", "--dir", keys, "east")
	lanTool(t, "no faults", "check", "--config", east.GateFile)

	// Apart: a car leaves by a gate that never saw it enter.
	north.start()
	north.enter("APART1")
	north.Kill()
	east.start()
	east.drive("out", "APART1", "no_entry")
	east.openExit("Lost ticket").want(http.StatusNoContent)
	north.start()
	south.start()
	for _, g := range gates {
		g.lanAwait(gates...)
		g.lanAwaitVia("")
	}
	lanTool(t, "gate south answers", "doctor", "--config", north.GateFile)
	must(t, contains("metrics", get(t, north.Client, "/metrics"), `boomgate_neighbour_connected{neighbour="south"} 1`))

	// In at one booth, cash at another, and out by the third, which opens by itself.
	north.enter("CASH1", "PHONE1")
	north.lanAwait(south, east)
	east.drive("out", "CASH1", "unpaid")
	south.takeCash("CASH1", fee).want(http.StatusOK)
	east.awaitCar("out", "CASH1", "paid")
	visits := []visit{{Plate: "APART1", Exit: "staff"}, {Plate: "CASH1", Exit: "paid", Paid: fee}, {Plate: "PHONE1", Due: fee}}
	awaitVisits(t, south, visits...)

	// One uplink serves all three.
	south.mend()
	east.lanAwaitVia("south")
	east.lanAwait(north, south)
	east.drive("out", "PHONE1", "unpaid")
	s.pay("PHONE1")
	east.awaitCar("out", "PHONE1", "paid")
	visits[2] = visit{Plate: "PHONE1", Exit: "paid", Paid: fee}
	s.awaitAgreement(visits, gates...)
	east.awaitSynced()
	east.wantPulses(0, 3)
	north.wantPulses(3, 0)

	lanTool(t, "revoked", "lan", "revoke", "--dir", keys, "north")
	writeFile(t, filepath.Join(east.Dir, "gate-data", "revoked.txt"), readFile(t, filepath.Join(keys, "revoked.txt")))
	south.lanAwait(east)
	north.lanAwait()
	north.lanAwaitVia("")
}

func TestTwoGatesWorkAsOneLotWithNoCloudAtAll(t *testing.T) {
	t.Parallel()
	keys, addresses := filepath.Join(t.TempDir(), "keys"), []string{fixedAddress(t), fixedAddress(t)}
	lanTool(t, "south.pem", "lan", "init", "--dir", keys, "--lot", "central", "north", "south")
	north, south := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}}), newGate(t, rig.Wiring{Gate: "south", Lot: &rig.Lot{}})
	north.lanWire(addresses[0], addresses, keys)
	south.lanWire(addresses[1], addresses, keys)

	north.start()
	north.enter("APART1", "CASH22")
	north.Kill()
	south.start()
	south.drive("out", "APART1", "no_entry")
	south.openExit("Lost ticket").want(http.StatusNoContent)
	north.start()
	awaitVisits(t, south, visit{Plate: "APART1", Exit: "staff"}, visit{Plate: "CASH22", Due: fee})

	south.drive("out", "CASH22", "unpaid")
	north.takeCash("CASH22", fee).want(http.StatusOK)
	south.awaitCar("out", "CASH22", "paid")
	for _, g := range []*gate{north, south} {
		awaitVisits(t, g, visit{Plate: "APART1", Exit: "staff"}, visit{Plate: "CASH22", Exit: "paid", Paid: fee})
	}
	north.wantPulses(2, 0)
	south.wantPulses(0, 2)
}
