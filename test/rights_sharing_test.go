package test

import (
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestGateAndCloudAgreeOnAStaleStayAndOnAFlatFeeUnderAPass(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline + `
		stale_after = "6h"
		flat_fee = "30.00"
		when_no_entry = "flat_fee"`})
	g := s.startGate("north")
	s.givePass("Family", passMonth, "MISSED11", "SECOND22", "THIRD33")
	s.parkedFor(g, "MISSED11", 10*time.Hour)
	s.parkedFor(g, "SECOND22", 5*time.Hour)
	must(t, same("the flat fee", g.drive("out", "LATE44", "unpaid").Due, 3000))
	visits := []visit{{Plate: "LATE44", Due: 3000}, {Plate: "MISSED11"}, {Plate: "SECOND22", Due: fee}}
	s.awaitAgreement(visits, g)

	// The next car takes its place at the arm, so its stay remains open for the cloud to price.
	g.drive("out", "SECOND22", "unpaid")
	s.givePass("Late", passMonth, "LATE44")
	visits[0].Due = 0
	s.awaitAgreement(visits, g)
	g.drive("out", "LATE44", "pass")

	g.drive("out", "THIRD33", "unpaid")
	g.awaitPage("/", "Pass in use by another car", "Inside on this pass: SECOND22")
}
