package test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// trustRun returns what a command printed on standard output or, if it failed, all that it printed.
func trustRun(name, input string, args ...string) (string, error) {
	command := program(name).Command(args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	if failure, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Output does not wrap it.
		output = append(output, failure.Stderr...)
	}
	return string(output), err
}

func (s *site) trustManage(args ...string) string {
	s.t.Helper()
	output, err := trustRun("boomgate-cloud", "", append(args, "--url", s.URL, "--token-file", filepath.Join(s.dir, "admin.token"))...)
	if err != nil {
		s.t.Fatalf("%q: %v: %s", args, err, output)
	}
	return output
}

func TestAGateEnrollsIsRevokedAndComesBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.tables = fmt.Sprintf("[enrollment]\nhost = '127.0.0.1'\nlisten = %q\n", fixedAddress(t))
	apply := s.trustBroker()
	s.start()
	s.putLot(rig.Lot{})
	apply()

	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}, Uplink: "[cloud]\n"})
	tool := func(name, input string, fails bool, says ...string) {
		t.Helper()
		output, err := trustRun("boomgate", input, name, "--config", g.GateFile)
		must(t, contains(name, output, says...))
		must(t, same("whether "+name+" failed: "+output, err != nil, fails))
	}
	tool("check", "", true, "cloud.broker", "boomgate enroll")
	g.start()
	g.enter("BEFORE1")

	token := s.trustManage("gate", "add", "north", "--lot", "central")
	tool("enroll", token, false, "enrolled in lot central")
	tool("enroll", token, true, "has been used")
	tool("check", "", false, "no faults")
	apply()
	g.awaitSynced()
	s.pay("BEFORE1")
	s.awaitAgreement([]visit{{Plate: "BEFORE1", Paid: fee}}, g)
	s.trustSetPrices(g)

	s.trustManage("gate", "revoke", "north", "--lot", "central")
	apply()
	g.awaitOffline()
	must(t, g.Stop())
	firstLog := g.Log()
	tool("doctor", "", true, "is revoked", "gate token")
	g.start()
	must(t, contains("the alarms", g.awaitAlarms("certificate", "offline"), "must be enrolled again"))
	g.enter("BETWEEN1")

	again := s.trustManage("gate", "token", "north", "--lot", "central")
	tool("enroll", again, false, "enrolled")
	apply()
	g.awaitAlarms()
	s.awaitAgreement([]visit{{Plate: "BEFORE1", Paid: fee}, {Plate: "BETWEEN1", Due: fee}}, g)

	must(t, g.Stop())
	report, _ := trustRun("boomgate", "", "doctor", "--config", g.GateFile) // This computer's clock and disk decide how it ends.
	must(t, contains("doctor", report, "the gate north of lot central is known to", "lets this gate connect and subscribe"))
	for _, secret := range append(strings.Fields(token+again), "PRIVATE KEY") {
		must(t, same("whether a log holds a secret", strings.Contains(s.Log()+firstLog+g.Log()+report, secret), false))
	}
}
