package test

import (
	"net/http"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const boothOffers = `
validation = [
	{ id = "cinema", name = "Riverside Cinema", time = "2h", quota = 1, per = "day" },
	{ id = "cafe", name = "Corner Café", percent = 12.5 },
	{ id = "florist", name = "Florist", amount = "2.00", quota = 40 },
]`

func (g *gate) validate(plate, offer string) answer {
	g.t.Helper()
	return call(g.t, g.Client, http.MethodPut, g.stayPath(plate)+"/validations/"+offer, "")
}

func TestValidationsAreGivenAtAGateThatIsCutOff(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Zone: middayZone(), Keys: holdOffline + boothOffers})
	g := s.startGate("north")
	s.parkedFor(g, "FILM11", 90*time.Minute)
	s.parkedFor(g, "SHOPS22", 210*time.Minute)
	g.cut()

	g.drive("out", "FILM11", "unpaid")
	for range 2 {
		g.validate("FILM11", "cinema").want(http.StatusOK)
	}
	g.awaitCar("out", "FILM11", "free")
	g.validate("FILM11", "cafe").wantProblem(http.StatusConflict, "not inside")
	g.wantPulses(0, 1)

	g.crash()
	g.validate("SHOPS22", "cinema").wantProblem(http.StatusConflict, "Riverside Cinema has used its quota of 1 a day")
	g.validate("SHOPS22", "baker").wantProblem(http.StatusNotFound, "no such validation")
	call(t, g.Client, http.MethodPut, "/api/v1/stays/7/validations/cafe", "").wantProblem(http.StatusNotFound, "no such stay")
	g.validate("SHOPS22", "florist").want(http.StatusOK)
	g.validate("SHOPS22", "cafe").want(http.StatusOK)
	must(t, contains("the list", get(t, g.Client, "/api/v1/validations"),
		`"gives":"2 h free","quota":1,"per":"day","left":0`, `"gives":"12.5% off","quota":0,"per":"month","left":null`, `"gives":"2.00 CNY off","quota":40,"per":"month","left":39`))

	g.mend()
	s.awaitAgreement([]visit{{Plate: "FILM11", Exit: "free"}, {Plate: "SHOPS22", Due: 1550}}, g)
	call(t, s.Client, http.MethodPut, g.stayPath("SHOPS22")+"/validations/cinema", "").wantProblem(http.StatusConflict, "quota")
}
