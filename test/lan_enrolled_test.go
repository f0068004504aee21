package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// lanNewEnrolling makes a gate that has no certificate yet. Its cable is to the broker: the cloud's enrollment port stays in reach.
func (s *site) lanNewEnrolling(id, listen string, neighbours []string) *gate {
	s.t.Helper()
	cable, err := rig.NewCable(strings.Replace(s.brokerURL(), "tls://", "tcp://", 1))
	must(s.t, err)
	s.t.Cleanup(func() { cable.Close() })
	g := newGate(s.t, rig.Wiring{Gate: id, Uplink: rig.Uplink(strings.Replace(cable.URL(), "tcp://", "tls://", 1))})
	g.cable = cable
	g.lanWire(listen, neighbours, "")
	return g
}

// lanEnroll spends the token that a command of the cloud prints.
func (s *site) lanEnroll(g *gate, command string) {
	s.t.Helper()
	token := s.trustManage("gate", command, g.id, "--lot", "central")
	lanTool(s.t, "enrolled in lot central", "enroll", "--config", g.GateFile, "--token", strings.TrimSpace(token))
}

func (g *gate) codesAwaitTicket(shown bool) {
	g.t.Helper()
	eventually(g.t, func() error {
		return same("whether a ticket is shown", strings.Contains(get(g.t, g.Client, "/api/v1/lanes"), `"ticket_url"`), shown)
	})
}

func TestGatesEnrolledByTheCloudShareALANThroughARevocation(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.tables = rig.TestCheckout + fmt.Sprintf("\n[enrollment]\nhost = '127.0.0.1'\nlisten = %q\n", fixedAddress(t))
	apply := s.trustBroker()
	s.start()
	s.putLot(rig.Lot{Keys: fmt.Sprintf("pay_url = %q\n%s", s.URL, holdOffline)})
	addresses := []string{fixedAddress(t), fixedAddress(t), fixedAddress(t)}
	var gates []*gate
	for i, id := range []string{"north", "south", "east"} {
		g := s.lanNewEnrolling(id, addresses[i], addresses)
		s.lanEnroll(g, "add")
		gates = append(gates, g)
	}
	north, south, east := gates[0], gates[1], gates[2]
	apply()
	for _, g := range gates {
		g.start()
	}
	firstKey := east.codesAwaitKey()
	for _, g := range gates {
		g.awaitVersion(1)
		g.cable.SetCut(true)
	}

	// In at one booth, cash at another, and out by the third.
	north.enter("CASH1", "CODE22")
	for _, g := range gates {
		g.lanAwait(gates...)
		g.lanAwaitVia("")
	}
	east.drive("out", "CASH1", "unpaid")
	south.takeCash("CASH1", fee).want(http.StatusOK)
	east.awaitCar("out", "CASH1", "paid")

	// A gate asks who is revoked as it starts, and tells the others.
	s.trustManage("gate", "revoke", "east", "--lot", "central")
	apply()
	north.crash()
	east.lanAwait()
	south.lanAwait(north)
	east.enter("APART333")

	// Enrolled again, it is let back in with no restart, and its old key for pay codes is no use.
	s.lanEnroll(east, "token")
	apply()
	east.lanAwait(north, south)
	visits := []visit{{Plate: "APART333", Due: fee}, {Plate: "CASH1", Exit: "paid", Paid: fee}, {Plate: "CODE22", Due: fee}}
	awaitVisits(t, south, visits...)
	east.drive("out", "CODE22", "unpaid")
	east.codesAwaitTicket(false)

	east.mend()
	eventually(t, func() error { return same("whether it has a new key", east.codesAwaitKey() != firstKey, true) })
	east.cut()
	east.codesAwaitTicket(true)
	east.post("/api/v1/lanes/out/pay-code", `{"code":%q}`, s.codesBuy(codesGate{gate: east})).want(http.StatusNoContent)
	east.awaitCar("out", "CODE22", "paid")

	// The cloud hears of it from a gate that neither sold the code nor took it.
	south.mend()
	visits[2] = visit{Plate: "CODE22", Exit: "paid", Paid: fee}
	s.awaitAgreement(visits, gates...)
	east.wantPulses(1, 2)
	must(t, same("exceptions", strings.Count(get(t, s.Client, "/api/v1/exceptions"), `"exception":`), 0))
}
