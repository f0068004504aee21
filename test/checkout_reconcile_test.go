package test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestTheDailyComparisonRaisesAnAlarmUntilItsDayIsMendedOrAccepted(t *testing.T) {
	t.Parallel()
	m := newStripeMerchant(t)
	m.openUp().enter("AB123")
	order := m.order("AB123")
	// The start compares three days by itself, and would save its older finding over the one below.
	eventually(t, func() error {
		return same("whether three days are compared", strings.Count(get(t, m.Client, "/api/v1/reconciliation/days"), `"day":`) >= 3, true)
	})
	m.bank.Advance(-48 * time.Hour)
	day := m.bank.Take(order.ID, fee, "CNY").At.Format(time.DateOnly)
	m.bank.Take("GONE", 900, "JPY")
	m.bank.Advance(48 * time.Hour)

	m.postJSON("/reconciliation/days/"+day+"/check", "").wantComparison(0, "not_in_ledger", "not_in_ledger")
	m.Kill()
	m.start()
	// The list may hold the last run's alarm. The metric is this run's own.
	m.awaitMetric(`alarm{code="unreconciled",severity="warning",subject="differences"}`, 1)
	must(t, contains("the alarm", m.awaitAlarm("unreconciled", true), "(2)", day))
	must(t, contains("the days", get(t, m.Client, "/api/v1/reconciliation/days"), `{"day":"`+day+`","differences":2,`))
	must(t, contains("the file", get(t, m.Client, "/api/v1/reconciliation/export?from="+day), "not_in_ledger,payment,pi_2,,GONE,,"+day, ",900,JPY,"))

	m.postJSON("/reconciliation/take-in?from="+day, "").wantComparison(1, "not_in_ledger")
	awaitVisits(t, m, visit{Plate: "AB123", Paid: fee})
	m.postJSON("/reconciliation/days/"+day+"/accept", `{"note":"a trial"}`).want(http.StatusNoContent)
	m.awaitAlarm("unreconciled", false)
	m.postJSON("/reconciliation/days/2199-01-01/check", "").wantProblem(http.StatusConflict, "not over")
	m.postJSON("/reconciliation/days/2026-02-30/check", "").wantProblem(http.StatusUnprocessableEntity, "day")
}

func TestTheFirstStartComparesTheLastDaysByItself(t *testing.T) {
	t.Parallel()
	m, _ := newPlatformMerchant(t)
	m.bank.Advance(-48 * time.Hour)
	day := m.bank.Take("GONE", fee, "CNY").At.Format(time.DateOnly)
	m.start()
	must(t, contains("the alarm", m.awaitAlarm("unreconciled", true), day))
}

func TestAnUploadedStatementIsCompared(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{})
	now := time.Now()
	for id, at := range map[string]time.Time{"same": now, "dearer": now, "unlisted": now, "older": now.AddDate(0, -1, 0)} {
		s.notify(rig.Notice{ID: id, Order: "NONE", Amount: fee, Currency: "CNY", PaidAt: at})
	}
	s.refund(`{"key":"k","payment":"older","amount":200,"outside":true}`)
	const statement = "Statement\r\nTransaction ID;Amount\r\nsame;5,00\r\ndearer;5,50\r\nolder;5,00\r\nolder;-2,00\r\nsame;5,00\r\nnew;1,00\r\n"
	query := "?" + comparedDays() + "&time_zone=Asia/Shanghai&currency=CNY"
	s.postJSON("/reconciliation"+query, statement).wantComparison(3, "other_amount", "listed_twice", "not_in_ledger", "not_in_statement")
	s.postJSON("/reconciliation"+query+"&lot=central", statement).wantComparison(3, "other_amount", "listed_twice", "not_in_ledger")
	s.postJSON("/reconciliation"+query+"&source=stripe", "id,amount\n").wantComparison(0)
	file := s.postJSON("/reconciliation/export"+query, statement).want(http.StatusOK)
	must(t, contains("the file", file.header.Get("Content-Type")+file.body, "text/csv", "other_amount,payment,dearer,,NONE,,", ",5.00,CNY,5.50,CNY,4,"))

	s.postJSON("/reconciliation"+query, "id,amount\na,five\nb,5\n,5\n").wantProblem(http.StatusUnprocessableEntity, "line 2, amount", "line 4, id")
	s.postJSON("/reconciliation"+query+"&lot=nowhere", statement).wantProblem(http.StatusNotFound, "nowhere")
	for bad, says := range map[string]string{
		"from=2026-03-01&time_zone=Mars": "time_zone", "from=03/01/2026": "is not a date", "from=2026-01-01&to=2026-06-01": "92 days",
		"from=9999-01-01": "years", "from=2026-03-01&curency=CNY": "curency",
	} {
		s.postJSON("/reconciliation?"+bad, statement).wantProblem(http.StatusUnprocessableEntity, says)
	}
}
