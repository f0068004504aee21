package test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/hardware"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func timeFromNow(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }

// setRight calls a route of the lot in the cloud.
func (s *site) setRight(method, path, format string, values ...any) {
	s.t.Helper()
	call(s.t, s.Client, method, "/api/v1/lots/"+s.lot.Name()+path, fmt.Sprintf(format, values...)).want(http.StatusOK)
}

// givePass makes one that began a day ago.
func (s *site) givePass(holder string, left time.Duration, plates ...string) {
	s.t.Helper()
	s.setRight(http.MethodPost, "/passes", `{"plates":["%s"],"holder":%q,"valid_from":%q,"valid_until":%q}`,
		strings.Join(plates, `","`), holder, timeFromNow(-24*time.Hour), timeFromNow(left))
}

// parkedFor imports a car, and waits for a gate to have it, and so all that the cloud was given before.
func (s *site) parkedFor(g *gate, plate string, age time.Duration) {
	s.t.Helper()
	s.setRight(http.MethodPost, "/inside/import", "plate,entered_at\n%s,%s\n", plate, timeFromNow(-age))
	eventually(s.t, func() error { return same("stays of "+plate, len(g.stays(plate)), 1) })
}

const passMonth = 30 * 24 * time.Hour

func TestPassesWorkAtAGateThatIsCutOffAndRestarted(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline + "\ncapacity = 5"})
	g := s.startGate("north")
	s.givePass("Family", passMonth, "FIRST11", "SECOND22")
	s.givePass("Lapsed", -30*time.Minute, "LAPSED33")
	s.givePass("Resident", passMonth, "HOME44")
	s.givePass("Unseen", passMonth, "UNSEEN55")
	s.givePass("Muddy", passMonth, "KLM481")
	s.parkedFor(g, "FIRST11", 5*time.Hour)
	s.parkedFor(g, "SECOND22", 2*time.Hour)
	s.parkedFor(g, "LAPSED33", 4*time.Hour)
	s.parkedFor(g, "VISITOR66", 150*time.Minute)
	g.cut()
	g.crash()
	must(t, same("passes", g.status().Passes, 5))
	entered := g.stays("VISITOR66")[0].EnteredAt.In(time.FixedZone("", 8*60*60))
	g.awaitPage("/?plate=VISITOR66", "Imported as inside", entered.Format("15:04")+" → Inside")

	g.enter("KLM4B1")
	g.drive("in", "STRANGER7", "full")
	g.enter("HOME44")
	g.awaitPage("/display/in", "Pass holder")
	g.drive("out", "HOME44", "pass")
	g.drive("out", "UNSEEN55", "pass")
	g.read("out", "KLM481")
	g.awaitCar("out", "KLM4B1", "pass")
	for _, owing := range []struct {
		plate, says string
		due         int
	}{{"SECOND22", "Pass in use by another car", 2 * fee}, {"LAPSED33", "Pass expired", fee}, {"VISITOR66", "Owes 15.00 CNY", 3 * fee}} {
		must(t, same("due from "+owing.plate, g.drive("out", owing.plate, "unpaid").Due, owing.due))
		g.awaitPage("/?plate="+owing.plate, owing.says)
		g.takeCash(owing.plate, owing.due).want(http.StatusOK)
		g.awaitCar("out", owing.plate, "paid")
	}
	g.drive("out", "FIRST11", "pass")
	g.wantPulses(2, 7)

	g.mend()
	s.awaitAgreement([]visit{
		{Plate: "FIRST11", Exit: "pass"}, {Plate: "HOME44", Exit: "pass"}, {Plate: "KLM4B1", Exit: "pass"},
		{Plate: "LAPSED33", Exit: "paid", Paid: fee}, {Plate: "SECOND22", Exit: "paid", Paid: 2 * fee},
		{Plate: "UNSEEN55", Exit: "pass", NoEntry: true}, {Plate: "VISITOR66", Exit: "paid", Paid: 3 * fee},
	}, g)
}

func TestARenewalFreesAWaitingCarAndACancellationActsOnReconnect(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.newGate(rig.Wiring{Gate: "north"})
	sign, err := hardware.NewSign(filepath.Join(g.Dir, "sign"))
	must(t, err)
	t.Cleanup(func() { sign.Close() })
	g.wire("out", `sign = { driver = "led", port = "sign" }`)
	g.start()
	g.awaitVersion(1)
	awaitSign := func(text string) {
		t.Helper()
		eventually(t, func() error { return contains("the sign", strings.Join(sign.Lines(), "\n"), text) })
	}
	s.givePass("", -time.Hour, "RENEWS1")
	s.givePass("", passMonth, "CANCELS2")
	s.parkedFor(g, "RENEWS1", 30*time.Minute)
	g.drive("out", "RENEWS1", "unpaid")
	awaitSign("Pass expired")
	s.setRight(http.MethodPost, "/passes/RENEWS1/renew", `{"valid_from":%q,"valid_until":%q}`, timeFromNow(-time.Hour), timeFromNow(60*time.Hour))
	g.awaitCar("out", "RENEWS1", "pass")
	awaitSign("Pass: 3 days left")

	g.cut()
	s.setRight(http.MethodPost, "/passes/CANCELS2/cancel", "{}")
	g.enter("CANCELS2")
	awaitVisits(t, g, visit{Plate: "CANCELS2"}, visit{Plate: "RENEWS1", Exit: "pass"})
	g.mend()
	awaitVisits(t, g, visit{Plate: "CANCELS2", Due: fee}, visit{Plate: "RENEWS1", Exit: "pass"})
	g.drive("out", "CANCELS2", "unpaid")
	g.wantPulses(1, 1)
}

func TestAntiPassbackIsSoftUnlessTheLotSaysOtherwise(t *testing.T) {
	t.Parallel()
	s, g := startLoopSite(t)
	s.givePass("", passMonth, "SOFT11")
	s.givePass("", passMonth, "HARD22")
	s.parkedFor(g, "SOFT11", 20*time.Hour)
	s.parkedFor(g, "HARD22", 20*time.Hour)
	g.park("SOFT11")

	s.putLot(rig.Lot{Version: 2, Keys: `passback = "hard"`})
	g.awaitVersion(2)
	g.pullUp("in", "HARD22", "passback")
	g.wantPulses(1, 0)
	s.setRight(http.MethodPost, "/passes/HARD22/reset-passback", "")
	g.awaitCar("in", "HARD22", "admitted")
	g.pass("in")
	s.awaitAgreement([]visit{{Plate: "HARD22"}, {Plate: "HARD22", Exit: "missed"}, {Plate: "SOFT11"}, {Plate: "SOFT11", Exit: "missed"}}, g)
}

func TestTheBlocklistKeepsCarsOutAndNoneIn(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.startGate("north")
	s.setRight(http.MethodPut, "/blocklist/out-11", `{"reason":"owes <b>three</b> stays"}`)
	s.setRight(http.MethodPut, "/blocklist/INSIDE22", "{}")
	s.parkedFor(g, "INSIDE22", time.Minute)
	s.pay("INSIDE22")
	awaitVisits(t, g, visit{Plate: "INSIDE22", Paid: fee})
	g.cut()
	g.crash()

	g.drive("in", "OUT11", "blocked")
	const reason = "owes &lt;b&gt;three&lt;/b&gt; stays"
	const listed = "On the blocklist: " + reason
	g.awaitPage("/", listed, "Refused, on the blocklist: "+reason)
	if display := get(t, g.Client, "/display/in"); !strings.Contains(display, "Not admitted") || strings.Contains(display, "three") {
		t.Errorf("the driver is shown %s", display)
	}
	g.drive("out", "INSIDE22", "paid")
	g.wantPulses(0, 1)

	g.mend()
	g.awaitPage("/", listed)
	call(t, s.Client, http.MethodDelete, "/api/v1/lots/central/blocklist/OUT11", "").want(http.StatusNoContent)
	eventually(t, func() error { return same("listed", strings.Contains(get(t, g.Client, "/"), listed), false) })
	g.enter("OUT11")
	s.awaitAgreement([]visit{{Plate: "INSIDE22", Exit: "paid", Paid: fee}, {Plate: "OUT11", Due: fee}}, g)
}
