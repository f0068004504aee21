package test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestMisreadExitIsMatchedMarkedAndCanBeUndone(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.startGate("north")
	g.enter("KB5208T", "ZZ7741")
	g.post(g.stayPath("KB5208T")+"/unmatch", "{}").wantProblem(http.StatusConflict, "did not end by a match")

	g.read("out", "K85208T")
	must(t, same("the fee", g.awaitCar("out", "KB5208T", "unpaid").Due, fee))
	shown := g.lane("out").Car
	must(t, same("the read and its match", []string{shown.Read, shown.Match}, []string{"K85208T", "near"}))
	s.pay("KB5208T")
	g.awaitCar("out", "KB5208T", "paid")
	s.awaitAgreement([]visit{{Plate: "KB5208T", Exit: "paid", Paid: fee}, {Plate: "ZZ7741", Due: fee}}, g)
	must(t, same("the cloud's mark", s.stays("KB5208T")[0].Match, "near"))

	g.post(g.stayPath("KB5208T")+"/unmatch", "{}").want(http.StatusOK)
	g.post(g.stayPath("KB5208T")+"/unmatch", "{}").want(http.StatusConflict)
	s.awaitAgreement([]visit{{Plate: "K85208T", Exit: "no_entry", NoEntry: true}, {Plate: "KB5208T", Paid: fee}, {Plate: "ZZ7741", Due: fee}}, g)
	g.wantPulses(2, 1)

	// The car that really has that plate is not taken for a repeat of the one that left.
	g.read("out", "KB5208T")
	s.awaitAgreement([]visit{{Plate: "K85208T", Exit: "no_entry", NoEntry: true}, {Plate: "KB5208T", Exit: "paid", Paid: fee}, {Plate: "ZZ7741", Due: fee}}, g)
	g.wantPulses(2, 2)
}

func TestAmbiguousExitIsSettledByOneRequest(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	g.enter("KW55013", "KW55014")
	g.takeCash("KW55014", fee).want(http.StatusOK)
	g.drive("out", "KW5501", "ambiguous")
	shown := g.lane("out")
	must(t, same("the candidates", slices.Sorted(slices.Values(shown.Car.Candidates)), []string{"KW55013", "KW55014"}))

	const route, choice = "/api/v1/lanes/out/identify", `{"plate":"KW55014","turn":%d}`
	g.post(route, choice, shown.Turn-1).wantProblem(http.StatusConflict, "lane has changed")
	g.identify("out", " - ").want(http.StatusUnprocessableEntity)
	g.identify("side", "KW55014").want(http.StatusNotFound)
	g.wantPulses(2, 0)
	g.post(route, choice, shown.Turn).want(http.StatusNoContent)
	g.post(route, choice, shown.Turn).want(http.StatusConflict)
	g.wantPulses(2, 1)
	awaitVisits(t, g, visit{Plate: "KW55013", Due: fee}, visit{Plate: "KW55014", Exit: "paid", Paid: fee})
	must(t, same("the mark", g.stays("KW55014")[0].Match, "staff"))
}

func TestCorrectedPlateReachesTheCloudAndTheWaitingCar(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.startGate("north")
	g.enter("SALE4U", "ZZ7741")
	g.drive("out", "京A12345", "no_entry")

	route := g.stayPath("SALE4U") + "/plate"
	g.post(route, `{"plate":"zz 7741"}`).wantProblem(http.StatusConflict, "ZZ7741 is inside")
	g.post(route, `{"plate":""}`).want(http.StatusUnprocessableEntity)
	g.post(route, `{"plate":"京a·12345"}`).want(http.StatusOK)
	g.awaitCar("out", "京A12345", "unpaid")
	s.pay("京A12345")
	s.awaitAgreement([]visit{{Plate: "ZZ7741", Due: fee}, {Plate: "京A12345", Exit: "paid", Paid: fee}}, g)
	g.wantPulses(2, 1)
}

func TestMissedExitGoesToReviewOnceTheCarHasPassed(t *testing.T) {
	t.Parallel()
	s, g := startLoopSite(t, `review_over = "4.00"`)
	g.park("AB123")
	route := g.stayPath("AB123") + "/review"
	g.post(route, `{"amount":0}`).wantProblem(http.StatusConflict, "does not await review")

	leaveTheView()
	g.cover("in", true, false)
	g.read("in", "AB123")
	awaitPassages(t, g, passage{"AB123", "unconfirmed", ""}, passage{"AB123", "passed", ""})
	g.pass("in")
	awaitPassages(t, s, passage{"AB123", "passed", ""}, passage{"AB123", "passed", "not_seen"})
	s.awaitAgreement([]visit{{Plate: "AB123", Due: fee}, {Plate: "AB123", Exit: "missed"}}, g)
	must(t, same("the fee for review", s.stays("AB123")[1].Review, fee))

	g.post(route, `{"amount":501}`).wantProblem(http.StatusUnprocessableEntity, "0 to 5.00")
	g.post(route, `{}`).wantProblem(http.StatusUnprocessableEntity, "amount")
	g.post(route, `{"amount":200}`).want(http.StatusOK)
	g.post(route, `{"amount":200}`).want(http.StatusConflict)
	s.awaitAgreement([]visit{{Plate: "AB123", Due: fee}, {Plate: "AB123", Exit: "missed", Due: 200}}, g)
}
