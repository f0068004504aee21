package test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// middayZone is where it is about noon, so that no quota's day or month ends during a test.
func middayZone() string { return fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12) }

// validate gives a validation through the cloud's API.
func (s *site) validate(plate, offer string) answer {
	s.t.Helper()
	return call(s.t, s.Client, http.MethodPut, "/api/v1/stays/"+s.stays(plate)[0].ID.String()+"/validations/"+offer, "")
}

func TestAValidationFromTheCloudHoldsAtAGateThatHasSinceGoneOffline(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Zone: middayZone(), Keys: holdOffline + `
validation = [{ id = "cinema", time = "2h", quota = 2 }, { id = "cafe", percent = 50 }]`})
	g := s.startGate("north")
	g.enter("WAITS1", "FILM22", "CAFE333")
	g.awaitSynced()

	g.drive("out", "WAITS1", "unpaid")
	s.validate("WAITS1", "cinema").want(http.StatusOK)
	eventually(t, func() error { return same("pulses at the exit", g.Board.Pulses(rig.ExitRelay), 1) })

	for range 2 {
		s.validate("FILM22", "cinema").want(http.StatusOK)
		s.validate("CAFE333", "cafe").want(http.StatusOK)
	}
	s.validate("CAFE333", "cinema").wantProblem(http.StatusConflict, "the quota of 2 a month is spent")
	s.validate("CAFE333", "florist").wantProblem(http.StatusNotFound, "florist")
	awaitVisits(t, g, visit{Plate: "CAFE333", Due: fee / 2}, visit{Plate: "FILM22"}, visit{Plate: "WAITS1", Exit: "free"})

	g.cut()
	g.drive("out", "FILM22", "free")
	must(t, same("due at the exit", g.drive("out", "CAFE333", "unpaid").Due, fee/2))
	g.wantPulses(3, 2)
}

func TestAValidationThatTheGateNeverHeardOfClearsTheDebt(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: releaseOffline + "\nvalidation = [{ id = \"cafe\", amount = \"2.00\" }]"})
	g := s.startGate("north")
	g.enter("AB123")
	g.awaitSynced()
	g.cut()
	s.validate("AB123", "cafe").want(http.StatusOK)
	g.drive("out", "AB123", "released")
	g.mend()

	s.awaitAgreement([]visit{{Plate: "AB123", Exit: "offline", Due: fee - 200}}, g)
	row := s.report("lot=central&" + aboutNow()).Rows[0]
	must(t, same("charged, discounted and owed", []int{row.Charged, row.Discounted, row.Owed}, []int{fee, 200, fee - 200}))
}
