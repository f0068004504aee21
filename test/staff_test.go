package test

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const staffPIN = "246810"

// staffTable runs "boomgate staff" as a script would.
func staffTable(t *testing.T, name, role string) string {
	t.Helper()
	command := program("boomgate").Command("staff", "--name", name, "--role", role)
	command.Stdin = strings.NewReader(staffPIN + "\r\n")
	table, err := command.Output()
	must(t, err)
	return string(table)
}

// staffTableTyped runs it at a terminal.
func staffTableTyped(t *testing.T, name string) string {
	t.Helper()
	keyboard, terminal, err := pty.Open()
	must(t, err)
	defer keyboard.Close()
	defer terminal.Close()
	_, err = fmt.Fprintf(keyboard, "%s\n%[1]s\n", staffPIN)
	must(t, err)
	command := program("boomgate").Command("staff", "--name", name)
	command.Stdin = terminal
	table, err := command.Output()
	must(t, err)
	return string(table)
}

// staffAt signs in, and returns a way to act as that person.
func staffAt(g *gate, name string) func(method, path, format string, values ...any) answer {
	g.t.Helper()
	cookie, _, _ := strings.Cut(g.post("/api/v1/session", `{"name":%q,"pin":%q}`, name, staffPIN).want(http.StatusOK).header.Get("Set-Cookie"), ";")
	return func(method, path, format string, values ...any) answer {
		request := newRequest(g.t, g.Client, method, path, fmt.Sprintf(format, values...))
		request.Header.Set("Cookie", cookie)
		return send(g.t, request)
	}
}

func TestStaffWorkOfflineAndTheCloudsBooksAgree(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline + staffTableTyped(t, "李安") + staffTable(t, "Sam", "supervisor")})
	g := s.newGate(rig.Wiring{Gate: "north"})
	editFile(t, g.GateFile, rig.AnyPort, fixedAddress(t))
	g.start()
	g.awaitVersion(1)
	g.enter("PART11", "WHOLE22", "HELD333", "AFTER44")
	g.cut()
	ann, sam := staffAt(g, "李安"), staffAt(g, "Sam")
	const out, post = "/api/v1/lanes/out/", http.MethodPost

	g.drive("out", "PART11", "unpaid")
	g.takeCash("PART11", fee).wantProblem(http.StatusUnauthorized, "sign in")
	sam(post, g.stayPath("PART11")+"/waive", `{"amount":200,"due":500,"reason":"queue"}`).want(http.StatusOK)
	ann(post, g.stayPath("PART11")+"/cash", `{"amount":300}`).want(http.StatusOK)
	g.awaitCar("out", "PART11", "paid")
	g.drive("out", "WHOLE22", "unpaid")
	sam(post, g.stayPath("WHOLE22")+"/waive", `{"amount":500,"due":500,"reason":"complaint"}`).want(http.StatusOK)
	g.awaitCar("out", "WHOLE22", "free")

	g.drive("out", "LOST555", "no_entry")
	ann(post, out+"entry", `{"entered_at":%q}`, time.Now().Add(-150*time.Minute).Format(time.RFC3339)).want(http.StatusNoContent)
	must(t, same("the fee", g.awaitCar("out", "LOST555", "unpaid").Due, 3*fee))
	g.mend()
	must(t, same("the cloud's fee", int(s.order("LOST555").Amount), 3*fee))
	s.pay("LOST555")
	g.awaitCar("out", "LOST555", "paid")

	// A pulse that is still running would pass for the hold.
	eventually(t, func() error { return same("the relays before the hold", g.relays(), [2]bool{}) })
	sam(http.MethodPut, out+"hold", `{"until":%q,"reason":"concert"}`, time.Now().Add(time.Hour).Format(time.RFC3339)).want(http.StatusNoContent)
	must(t, same("the relays", g.relays(), [2]bool{false, true}))
	closings := g.Board.Pulses(rig.ExitRelay)
	g.crash()
	g.awaitPage("/", "Held open until", "concert")
	must(t, errors.Join(same("the relays after a restart", g.relays(), [2]bool{}), same("closings", g.Board.Pulses(rig.ExitRelay), closings)))
	g.drive("out", "HELD333", "held_open")
	must(t, same("the relays once a car has come", g.relays(), [2]bool{false, true}))
	sam(http.MethodDelete, out+"hold", "").want(http.StatusUnauthorized)
	staffAt(g, "Sam")(http.MethodDelete, out+"hold", "").want(http.StatusNoContent)
	must(t, same("the relays after the hold", g.relays(), [2]bool{}))
	g.drive("out", "AFTER44", "unpaid")

	g.pulse("in", "new relay").want(t, 0)
	g.awaitPage("/", "new relay", "installer:")
	must(t, contains("the doctor", g.command("doctor").stdout, "it is running on"))

	s.awaitAgreement([]visit{
		{Plate: "AFTER44", Due: fee}, {Plate: "HELD333", Exit: "held"}, {Plate: "LOST555", Exit: "paid", Paid: 3 * fee},
		{Plate: "PART11", Exit: "paid", Paid: 300}, {Plate: "WHOLE22", Exit: "free"},
	}, g)
	total := s.report(aboutNow()).Totals[0]
	must(t, same("charged, paid and waived", []int{total.Charged, total.Paid, total.Waived}, []int{6 * fee, 3*fee + 300, 2*fee + 200}))
}

func TestABoothWithStaffSpeaksHTTPSAndItsToolsStillReachIt(t *testing.T) {
	t.Parallel()
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{Keys: staffTable(t, "Sam", "supervisor")}})
	editFile(t, g.GateFile, fmt.Sprintf("%q", rig.AnyPort), fmt.Sprintf("%q\nbooth = { cert_file = 'cert.pem', key_file = 'key.pem' }", fixedAddress(t)))
	must(t, contains("the check", g.command("check").want(t, 1).stderr, "booth.cert_file"))
	browser := accessCertificate(t, g.Dir)
	g.start()
	response, err := browser.Post(g.URL+"/api/v1/session", "application/json", strings.NewReader(`{"name":"Sam","pin":"`+staffPIN+`"}`))
	must(t, err)
	defer response.Body.Close()
	must(t, contains("the cookie", response.Header.Get("Set-Cookie"), "Secure"))

	g.pulse("out", "new relay").want(t, 0)
	writeFile(t, filepath.Join(g.Dir, "gate-data", "installer.token"), "")
	must(t, contains("a pulse with no token", g.pulse("out", "new relay").want(t, 1).stderr, "sudo -u boomgate"))
	must(t, same("pulses", g.Board.Pulses(rig.ExitRelay), 1))
}
