package test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// sums is a row of a report, less what depends on the time of day.
type sums struct {
	Lot, Currency                                                    string
	Charged, Paid, Discounted, Waived, Owed, Overpaid, Refunded, Tax int

	Takings     map[string]int
	Validations map[string]int
	Raised      int `json:"debts_raised"`
	Cleared     int `json:"debts_cleared"`
	Outstanding int `json:"debts_outstanding"`
	Entries     int
	Exits       int
	Manual      int `json:"manual_openings"`
}

type report struct{ Rows, Totals []sums }

// aboutNow is a query for a period that holds the whole test, in any zone and across any midnight.
func aboutNow() string {
	now := time.Now()
	return fmt.Sprintf("from=%s&to=%s&by=period", now.AddDate(0, 0, -2).Format(time.DateOnly), now.AddDate(0, 0, 2).Format(time.DateOnly))
}

func (s *site) report(query string) report {
	s.t.Helper()
	return decode[report](s.t, get(s.t, s.Client, "/api/v1/reports?"+query))
}

func (s *site) debtors(query string) (plates []string, last string, more bool) {
	s.t.Helper()
	list := decode[struct {
		Stays []struct{ ID, Plate string }
		More  bool
	}](s.t, get(s.t, s.Client, "/api/v1/lots/central/debts?"+query))
	for _, debt := range list.Stays {
		plates, last = append(plates, debt.Plate), debt.ID
	}
	return plates, last, list.More
}

func TestTheBooksAccountForADay(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: releaseOffline + `
tax = { name = "VAT", percent = 25, included = true }
validation = [{ id = "cafe", amount = "2.00" }]`})
	g := s.startGate("north")
	g.enter("PHONE1", "CASH22", "FRIEND333", "DEBT4444", "SLOW55555", "LATE666666")
	g.awaitSynced()

	order := s.order("PHONE1")
	s.notify(order.Paid())
	again := order.Paid()
	again.ID += "-again"
	must(t, same("a second payment", s.notify(again).Exception, "paid_twice"))
	g.drive("out", "PHONE1", "paid")

	s.validate("CASH22", "cafe").want(http.StatusOK)
	eventually(t, func() error { return same("due at the gate", int(g.stays("CASH22")[0].Due), 300) })
	g.takeCash("CASH22", 300).want(http.StatusOK)
	g.drive("out", "CASH22", "paid")

	g.drive("out", "FRIEND333", "unpaid")
	g.openExit("the owner's guest").want(http.StatusNoContent)

	g.cut()
	for _, plate := range []string{"DEBT4444", "SLOW55555", "LATE666666"} {
		g.drive("out", plate, "released")
	}
	g.mend()
	s.pay("LATE666666")

	want := sums{
		Lot: "central", Currency: "CNY", Charged: 3000, Paid: 1800, Discounted: 200, Waived: 500, Owed: 1000, Overpaid: 500, Tax: 260,
		Takings: map[string]int{"online": 1500, "cash": 300}, Validations: map[string]int{"cafe": 1},
		Raised: 1500, Cleared: 500, Outstanding: 1000, Entries: 6, Exits: 6, Manual: 1,
	}
	total := want
	total.Lot = ""
	must(t, same("the report", s.report("lot=central&"+aboutNow()), report{[]sums{want}, []sums{total}}))

	first, last, more := s.debtors("limit=1")
	rest, _, stillMore := s.debtors("before=" + last)
	must(t, same("the debts", fmt.Sprint(first, more, rest, stillMore), "[SLOW55555] true [DEBT4444] false"))

	file := call(t, s.Client, http.MethodGet, "/api/v1/reports/export?"+aboutNow(), "").want(http.StatusOK)
	must(t, same("Content-Type", file.header.Get("Content-Type"), "text/csv; charset=utf-8"))
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file.body, "\ufeff"))).ReadAll()
	must(t, err)
	must(t, same("rows", len(rows), 2))
	var cells string
	for i, column := range rows[0] {
		cells += column + "=" + rows[1][i] + " "
	}
	must(t, contains("the file", cells, "lot=central ", "charged=30.00 paid=18.00 discounted=2.00 waived=5.00 owed=10.00 overpaid=5.00 ",
		"takings_online=15.00 takings_cash=3.00 ", "tax=2.60 ", "debts_outstanding=10.00 ", "validations=1 entries=6 exits=6 "))

	// A gate that starts again from nothing takes every fact back and echoes it.
	g.Kill()
	g.emptyStore()
	g.start()
	eventually(t, func() error { return same("stays at the gate, against the cloud's", g.stays(""), s.stays("")) })
	g.awaitSynced()
	must(t, same("the report after the echo", s.report("lot=central&"+aboutNow()).Rows, []sums{want}))
}

func TestAReportOfAllLotsKeepsCurrenciesApartAndHoldsStrayMoney(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	g := s.startGate("north")
	g.enter("AB123")
	s.pay("AB123")
	must(t, s.SetUp(t.Context(), rig.Lot{ID: "east"}))
	s.notify(rig.Notice{ID: "stray", Order: "NOSUCHORDER", Amount: 700, Currency: "JPY"})

	all, lines := s.report(aboutNow()), []string{}
	for _, row := range append(all.Rows, all.Totals...) {
		lines = append(lines, fmt.Sprint(row.Lot, " ", row.Currency, " ", row.Charged, row.Paid, row.Overpaid))
	}
	must(t, same("lot, currency, charged, paid and overpaid", lines,
		[]string{"central CNY 500 500 0", "east CNY 0 0 0", " JPY 0 700 700", " CNY 500 500 0", " JPY 0 700 700"}))

	must(t, same("days in February", len(s.report("lot=east&from=2024-02-01&to=2024-02-29").Rows), 29))
	must(t, same("months", len(s.report("lot=east&from=2024-01-15&to=2024-03-01&by=month").Rows), 3))
	for query, mention := range map[string]string{
		"from=01/02/2026":               "is not a date",
		"from=2026-02-30":               "is not a date",
		"from=2026-02-02&to=2026-02-01": "is before",
		"from=2020-01-01&to=2026-01-01": "limit of 732 days",
		"from=2026-01-01&by=week":       "by",
		"from=2026-01-01&lots=east":     "lots",
		"to=2026-01-01":                 "from",
	} {
		call(t, s.Client, http.MethodGet, "/api/v1/reports?"+query, "").wantProblem(http.StatusUnprocessableEntity, mention)
	}
	call(t, s.Client, http.MethodGet, "/api/v1/reports?from=2026-01-01&lot=west", "").wantProblem(http.StatusNotFound, "west")
}
