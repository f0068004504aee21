//go:build services

package test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/money"
	"github.com/boomgate/boomgate/internal/parking/plate"
	"github.com/boomgate/boomgate/internal/sim/rig"
)

func TestConsoleKeepsALotsMoneyAndPasses(t *testing.T) {
	t.Parallel()
	m := newStripeMerchant(t)
	m.start()
	m.putLot(rig.Lot{Keys: fmt.Sprintf("name = 'Central Car Park'\npay_url = %q\n[[validation]]\nid = 'cinema'\nname = 'Cinema'\ntime = '1h'", m.URL)})
	moneyPast(m.site)
	g := m.newGate(rig.Wiring{Gate: "north"})
	film := g.startWithPictures()
	g.awaitVersion(1)
	film("in", "沪A12345", redPaint)
	g.awaitCar("in", "沪A12345", "admitted")
	m.payAt(m.checkoutPage("沪A12345"))
	m.passOn()

	c := openAsAdmin(m.site, "/lots/central/stays")
	c.see("#stays", "沪A12345")
	c.lookInBoth("stays")
	c.refundAPayment(m)
	c.readAHistory()
	c.settleExceptions(m.site)
	c.keepPasses(g)
	c.visit("/lots/central/reports")
	c.see("#takings", "Cash", "Online")
	c.await("#takings svg", `(e) => e.querySelectorAll("rect").length > 20`)
	c.await("#export", `(e) => (fetch(e.href).then((r) => r.text()).then((csv) => (e.title = csv)), e.title.includes("central"))`)
	c.lookInBoth("reports")
	c.mendDeliveries(m.site)

	// The last is for the pictures of the gate that is offline.
	c.wantQuietConsole(http.StatusConflict, http.StatusUnprocessableEntity, http.StatusBadGateway)
}

// moneyPast is four weeks at a gate that is offline now. The car OWE777 has had a bad day, and VAL555 is inside.
func moneyPast(s *site) {
	s.register("south")
	past, err := rig.NewHistory("south", s.lot)
	must(s.t, err)
	now := time.Now()
	for n := range 120 {
		at, hours := now.Add(-6*time.Hour-time.Duration(n*n)*170*time.Second), 1+n%4
		car, left := past.Enter(plate.Plate(fmt.Sprintf("浙B%05d", n*7919%100_000)), at), at.Add(time.Duration(hours)*time.Hour-time.Minute)
		past.PayCash(car, money.Amount(500*hours), left.Add(-time.Minute), left.Add(time.Minute))
		past.Exit(car, money.Amount(500*hours), left)
	}
	past.Enter("VAL555", now.Add(-150*time.Minute))
	car := past.Enter("OWE777", now.Add(-5*time.Hour))
	past.Record(car, now.Add(-65*time.Minute), fact.Waiting{Lane: "out", Due: 2000}, fact.Personal{Read: "0WE777"})
	past.Record(car, now.Add(-64*time.Minute), fact.Waived{Amount: 500, Currency: "CNY"}, fact.Personal{By: "Wang Fang", Note: consoleMarkup})
	past.PayCash(car, 500, now.Add(-63*time.Minute), fact.NoLeave)
	past.Record(car, now.Add(-62*time.Minute), fact.Exited{Lane: "out", Reason: fact.ReasonOffline, Charged: 1500, Waived: 500, Waivers: 500}, fact.Personal{})
	past.Record(car, now.Add(-61*time.Minute), fact.Unknown{Name: "towed"}, fact.Personal{})
	must(s.t, past.Send(s.t.Context(), s.brokerURL(), patience))
}

// lookInBoth checks a page's layout in Chinese and in English.
func (c consoleTab) lookInBoth(name string) {
	c.t.Helper()
	for _, language := range []string{"zh", "en"} {
		c.press("#language")
		c.await("html", fmt.Sprintf(`(e) => e.lang === %q && document.readyState === "complete" && !document.querySelector("[data-while=coming]:not([hidden])")`, language))
		c.checkSizes("console-"+name+"-"+language, [][2]int64{{390, 1400}, {1280, 1400}})
	}
}

// closeDone reads a dialog's answer and closes it, which loads the page again.
func (c consoleTab) closeDone(text string) {
	c.t.Helper()
	c.see("[open] [data-done]", text)
	c.submit("[open] [data-done] [data-close]")
}

// submit presses a button that leads to a new page, and waits for that.
func (c consoleTab) submit(selector string) {
	c.t.Helper()
	c.script(`window.old = true;`)
	c.press(selector)
	c.await("html", `() => !window.old && document.readyState === "complete"`)
}

// setDate does what a date picker does, whose keys differ from one locale to the next.
func (c consoleTab) setDate(name, date string) {
	c.t.Helper()
	c.await("[open] [name="+name+"]", fmt.Sprintf(`(e) => Boolean(e.value = %q)`, date))
}

func (c consoleTab) refundAPayment(m *merchant) {
	c.fill("[name=plate]", "a123")
	c.submit("[role=search] button")
	c.submit("#stays a")
	c.see("#story", "Entered", "north", "Paid", "Online")
	c.await("#picture-entry img", `(e) => e.naturalWidth === 640`)

	c.press("[data-dialog=refund]")
	c.fill("[open] [name=reason]", consoleMarkup)
	for typed, refusal := range map[string]string{"two": "Write the amount as a number", "6": "only 5.00 CNY"} {
		c.fill("[open] [name=amount_text]", typed+kb.Enter)
		c.see("[open] .refusal", refusal)
	}
	c.look("refund")

	// The first try reaches the cloud, and its answer is lost.
	c.fill("[open] [name=amount_text]", "¥1,50")
	c.script(`{ const real = fetch; window.fetch = (...request) => real(...request).then(() => Promise.reject(void (window.fetch = real))); }`)
	c.doubleTap("[open] .primary")
	c.see("[open] .refusal", "There was no answer")
	c.doubleTap("[open] .primary")
	c.closeDone("The refund is made")
	c.see("#money", "Refunded 1.50 CNY", "mei", consoleMarkup)
	c.see("#story", "Money was given back", "mei")
	must(c.t, same("refunds at the bank", len(m.bank.Refunds()), 1))
	c.lookInBoth("stay-paid")
	c.visit("/lots/central/payments")
	c.see("#payments", "沪A12345", "1.50 CNY")
	c.lookInBoth("payments")
}

func (c consoleTab) readAHistory() {
	c.visit("/lots/central/debts")
	c.see("#stays", "OWE777", "10.00 CNY")
	c.submit("#stays a")
	c.see("#story", "the camera read 0WE777", "Staff waived a fee", "Wang Fang", consoleMarkup, "a part payment", "released while offline", "towed")
	c.see("#fee", "4 × 1\u00a0h at 5.00", "10.00 CNY")
	c.see("#picture-exit", "The gate is offline")
	c.lookInBoth("stay-owing")

	c.visit("/lots/central/stays?plate=VAL555")
	c.submit("#stays a")
	c.submit("#validate button")
	c.see("#fee", "Validation: Cinema", "10.00 CNY")
	c.see("#story", "Was given a validation", "mei")
	c.seeNo("#validate")
}

func (c consoleTab) settleExceptions(s *site) {
	short := s.order("VAL555").Paid()
	short.Amount = 100
	s.notify(short)
	s.notify(rig.Notice{ID: consoleMarkup, Order: "UNKNOWN", Amount: 700, Currency: "CNY", PaidAt: time.Now()})
	c.visit("/exceptions")
	c.see("#exceptions", "No known stay", consoleMarkup, "VAL555", "Paid less than the order")
	c.lookInBoth("exceptions")
	c.press("[data-dialog=dismiss]")
	c.fill("[open] [name=note]", "The canteen's")
	c.submit("[open] .primary")

	c.press("[data-dialog=refund]")
	c.fill("[open] [name=reason]", "Paid short"+kb.Enter)
	c.see("[open] .refusal", "tick the box")
	c.press("[open] [name=outside]")
	c.press("[open] .primary")
	c.closeDone("The refund is made")
	c.see("main", "No payment needs looking at")
	c.visit("/lots/central/refunds")
	c.see("#refunds", "VAL555", "1.00 CNY", "handed back another way", consoleMarkup)
	c.lookInBoth("refunds")
}

func (c consoleTab) keepPasses(g *gate) {
	c.visit("/lots/central/passes")
	c.press("[data-dialog=new]")
	c.fill("[open] [name=plates]", "val 555, 沪C-888")
	c.fill("[open] [name=holder]", consoleMarkup)
	c.fill("[open] [name=hours]", "mon-fri 07:00-19:00")
	c.setDate("valid_until", "2100-01-31")
	c.look("new-pass")
	c.press("[open] .primary")
	c.closeDone("VAL555")
	c.see("#passes", "VAL555", "沪C888", consoleMarkup, "2100-01-31", "mon-fri")
	c.press("[data-dialog=renew]")
	c.setDate("valid_until", "2100-02-28")
	c.submit("[open] .primary")
	c.press("[data-dialog=passback]")
	c.press("[open] .primary")
	c.closeDone("counts as inside")
	must(c.t, same("the exit", c.cloud.stays("VAL555")[0].ExitReason, fact.ReasonMissed))

	check := func(text string) {
		file := filepath.Join(c.t.TempDir(), "passes.csv")
		writeFile(c.t, file, text)
		c.do(chromedp.SetUploadFiles("[open] [type=file]", []string{file}))
		c.seeNo("#import-check *")
		c.press("[open] [data-into]")
	}
	c.press("[data-dialog=import]")
	check("plate,holder,valid_until\n京A00001,张伟,2100-12-31\n京A00002,Ann,soon\n")
	c.see("#import-check", "Nothing was imported", "line 3")
	c.look("import-faults")
	check("plate,holder,valid_until,colour\n京A00001,张伟,2100-12-31,red\n京A00002,Ann,never,blue\n")
	c.see("#import-check", "Nothing has changed yet", "colour")
	c.look("import-sound")
	c.press("#import-check button")
	c.closeDone("The file is imported")
	c.see("#passes", "张伟", "No end", "2100-02-28")
	eventually(c.t, func() error { return same("passes at the gate", g.status().Passes, 3) })
	c.lookInBoth("passes")

	c.press("[data-dialog=edit]")
	c.fill("[open] [name=holder]", kb.Backspace)
	c.fill("[open] [name=hours]", kb.Backspace)
	c.submit("[open] .primary")
	c.await("#passes", `(e) => !/img|mon-fri/.test(e.innerText) && /沪C888[^]*2100-02-28/.test(e.innerText)`)
	c.press("[data-dialog=end]")
	c.submit("[open] .primary")
	c.see("#passes tbody tr", "Ended")

	c.visit("/lots/central/blocklist")
	c.press("[data-dialog=new]")
	c.fill("[open] [name=plate]", "owe-777")
	c.fill("[open] [name=reason]", consoleMarkup)
	c.submit("[open] .primary")
	c.see("#blocklist", "OWE777", consoleMarkup)
	c.lookInBoth("blocklist")
	c.press("[data-dialog=unblock]")
	c.submit("[open] .primary")
	c.seeNo("#blocklist")
}

func (c consoleTab) mendDeliveries(s *site) {
	var mended atomic.Bool
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			http.Error(w, consoleMarkup, http.StatusGone)
		}
	}))
	c.t.Cleanup(hook.Close)
	c.visit("/notify")
	c.see("#destinations", "None is set up")
	call(c.t, s.Client, http.MethodPut, "/api/v1/webhooks/accounts", fmt.Sprintf(`{"url":%q,"events":["paid"]}`, hook.URL)).want(http.StatusOK)
	s.pay("OWE777")
	_, _ = s.Notify(c.t.Context(), []byte(consoleMarkup)) // It is refused, and set aside.
	c.see("#failed", "webhook/accounts")
	c.see("#aside", consoleMarkup)
	c.lookInBoth("notify")

	mended.Store(true)
	c.press("[data-dialog=delivery]")
	c.see("[open]", "OWE777")
	c.submit("[open] .primary")
	c.seeNo("#failed table")
	eventually(c.t, func() error {
		return same("deliveries", append(s.deliveries("owed"), s.deliveries("failed")...), []delivery{})
	})
	c.press("[data-dialog=replay]")
	c.fill("[open] textarea", `{"id":"mended","order":"UNKNOWN","amount":1,"currency":"CNY"}`)
	c.submit("[open] .primary")
	c.seeNo("#aside table")
	must(c.t, contains("the exceptions", get(c.t, s.Client, "/api/v1/exceptions"), "mended"))
}
