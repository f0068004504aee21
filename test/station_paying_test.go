package test

import (
	"net/http"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func startStationSite(t *testing.T, lotKeys string) (s *site, g *gate, lobby, roof payStation) {
	t.Helper()
	s = startSite(t, rig.Lot{Keys: lotKeys})
	g = s.newGate(rig.Wiring{Gate: "north"})
	lobby, roof = g.wireStations("")
	g.start()
	g.awaitVersion(1)
	lobby.awaitGate()
	return s, g, lobby, roof
}

func TestAStationTakesPaymentOfflineAndTheCloudCountsItOnce(t *testing.T) {
	t.Parallel()
	s, g, lobby, roof := startStationSite(t, holdOffline+`
name = "Central Car Park"
receipt = ["Central Parking Ltd", "VAT 123"]
tax = { name = "VAT", percent = 25, included = true }`)
	g.cut()
	g.enter("KLM481", "ZTE907")

	quote := lobby.quote("klm 481")
	must(t, same("the quote", []int{quote.Amount, quote.Lines[0].Amount}, []int{fee, fee}))
	g.crash()
	lobby.awaitGate()
	first := lobby.paid(quote, "0001", "cash", fee).stationReceipt()
	must(t, same("the receipt", first, stationReceipt{
		Lot: "Central Car Park", Heading: []string{"Central Parking Ltd", "VAT 123"}, Station: "lobby", Reference: "0001", Method: "cash",
		Currency: "CNY", Amount: 500, Net: 400, Tax: 100, TaxName: first.TaxName, PaidAt: first.PaidAt, LeaveBy: new(first.PaidAt.Add(15 * time.Minute)),
	}))
	must(t, contains("the tax's name", first.TaxName, "VAT", "25"))
	g.crash()
	lobby.awaitGate()
	must(t, same("the receipt again", lobby.paid(quote, "0001", "cash", fee).stationReceipt(), first))
	must(t, same("due once it is paid", lobby.quote("KLM481").Amount, 0))
	g.drive("out", "KLM481", "paid")
	must(t, same("the receipt once it has left", lobby.paid(quote, "0001", "cash", fee).stationReceipt(), first))

	g.drive("out", "ZTE907", "unpaid")
	other := roof.quote("ZTE907")
	lobby.paid(other, "0001", "cash", fee).wantProblem(http.StatusConflict, "another payment")
	lobby.paid(quote, "0001", "card", fee).wantProblem(http.StatusConflict, "another payment")
	lobby.paid(quote, "0001", "cash", fee+1).wantProblem(http.StatusConflict, "another payment")
	must(t, same("leave_by after a part", roof.paid(other, "0001", "cash", 200).stationReceipt().LeaveBy, nil))
	eventually(t, func() error { return same("due at the exit", g.lane("out").Car.Due, 300) })
	g.wantPulses(2, 1)
	roof.paid(other, "0002", "card", 300).want(http.StatusOK)
	g.awaitCar("out", "ZTE907", "paid")
	g.awaitPage("/", "Paid 3.00 CNY (pay station, card)")

	g.mend()
	roof.paid(other, "0002", "card", 300).want(http.StatusOK)
	g.awaitSynced()
	s.awaitAgreement([]visit{{Plate: "KLM481", Exit: "paid", Paid: fee}, {Plate: "ZTE907", Exit: "paid", Paid: fee}}, g)
	g.wantPulses(2, 2)
}

func TestAStationFindsCarsAndDebtsAndKeepsMoneyThatWasNotNeeded(t *testing.T) {
	t.Parallel()
	s, g, lobby, _ := startStationSite(t, releaseOffline)
	g.enter("京A12345", "京B12399", "ZTE907", "X1")

	quote := lobby.quote("ZTE907")
	s.pay("ZTE907")
	g.drive("out", "ZTE907", "paid")
	lobby.paid(quote, "twice", "card", fee).want(http.StatusOK)
	must(t, sameVisits(g.stays("ZTE907"), []visit{{Plate: "ZTE907", Exit: "paid", Paid: 2 * fee}}))
	g.cut()
	g.drive("out", "京B12399", "released")

	for text, want := range map[string][]visit{
		"A123":     {{Plate: "京A12345", Due: fee}},
		"京AI2345":  {{Plate: "京A12345", Due: fee}},
		"京b·12399": {{Plate: "京B12399", Exit: "offline", Due: fee}},
		"x1":       {{Plate: "X1", Due: fee}},
		"12399":    nil,
		"ZTE907":   nil,
	} {
		if err := sameVisits(lobby.find(text), want); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	lobby.search("12").wantProblem(http.StatusUnprocessableEntity, "at least 3 characters")
	lobby.search("").wantProblem(http.StatusUnprocessableEntity, "plate")

	must(t, same("leave_by of a debt", lobby.paid(lobby.quote("京B12399"), "debt", "cash", fee).stationReceipt().LeaveBy, nil))
	must(t, sameVisits(g.stays("京B12399"), []visit{{Plate: "京B12399", Exit: "offline", Paid: fee}}))
}

func TestAStationsMistakesAreNamedAndRecordNothing(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t)
	lobby, _ := g.wireStations("")
	g.start()
	lobby.awaitGate()
	g.enter("KLM481")
	quote := lobby.quote("KLM481")
	for _, id := range []string{"", quote.ID[1:], quote.ID + "AAAA", "B" + quote.ID[1:]} {
		lobby.paid(stationQuote{ID: id}, "1", "cash", fee).wantProblem(http.StatusUnprocessableEntity, "quote:")
	}
	lobby.paid(quote, "", "cash", fee).wantProblem(http.StatusUnprocessableEntity, "reference:")
	lobby.paid(quote, "1", "online", fee).wantProblem(http.StatusUnprocessableEntity, "method:")
	lobby.paid(quote, "1", "cash", 0).wantProblem(http.StatusUnprocessableEntity, "amount:")
	call(t, lobby.Client, http.MethodPost, "/api/v1/payments", `{"amount":5.00}`).wantProblem(http.StatusBadRequest, "amount")
	call(t, lobby.Client, http.MethodPost, "/api/v1/quotes", `{"stay":"00000000-0000-7000-8000-000000000001"}`).wantProblem(http.StatusNotFound, "no such stay")
	awaitVisits(t, g, visit{Plate: "KLM481", Due: fee})
}

func TestAStationFindsAStayCodeByItsDigits(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t)
	g.wire("in", input("code_button", codeLine))
	lobby, _ := g.wireStations("")
	g.start()
	lobby.awaitGate()
	g.pressButton(codeLine)
	code, digits := g.awaitCode("in", "admitted")
	g.enter("KL" + digits)
	must(t, sameVisits(lobby.find(digits), []visit{{Plate: code, Due: fee}}))
}
