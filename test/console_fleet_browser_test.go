//go:build services

package test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/sync/errgroup"

	"github.com/boomgate/boomgate/internal/sim/rig"
	"github.com/boomgate/boomgate/sync/wire"
)

const (
	consolePassword = "a long enough password"
	consoleMarkup   = `<img src=x onerror="console.error(1)">`
)

// consoleTab is a browser on a cloud's console.
type consoleTab struct {
	*browser
	cloud *site
}

// openAsAdmin makes mei an admin of all lots, and signs in on the way to a page.
func openAsAdmin(s *site, path string) consoleTab {
	s.t.Helper()
	const name = "mei"
	must(s.t, s.PutAccount(s.t.Context(), name, consolePassword, "admin"))
	c := consoleTab{openBrowser(s.t, s.URL+"/console"+path), s}
	c.signIn(name, consolePassword)
	c.see("#account", name)
	return c
}

func (c consoleTab) signIn(name, password string) {
	c.t.Helper()
	c.fill("[autocomplete=username][name]", name)
	c.fill("[name=password]", password+kb.Enter)
}

func (c consoleTab) visit(path string) {
	c.t.Helper()
	c.do(chromedp.Navigate(c.cloud.URL + "/console" + path))
}

// fill types over what a field holds.
func (c consoleTab) fill(selector, text string) {
	c.t.Helper()
	c.await(selector, `(e) => document.readyState === "complete" && (e.focus(), e.select(), true)`)
	c.do(chromedp.KeyEvent(text))
}

// await waits until a function of an element gives true.
func (c consoleTab) await(selector, function string) {
	c.t.Helper()
	eventually(c.t, func() error {
		is, err := evaluate[bool](c.browser, selector, function)
		if err != nil {
			return err
		}
		return same(function+" of "+selector, is, true)
	})
}

// edit replaces some of the lot file in the editor, as pasting would.
func (c consoleTab) edit(old, replacement string) {
	c.t.Helper()
	c.await("textarea", fmt.Sprintf(`(e) => {
		const at = e.value.indexOf(%[1]q);
		if (at < 0 || document.readyState !== "complete") return false;
		e.focus();
		e.setSelectionRange(at, at + %[1]q.length);
		return document.execCommand("insertText", false, %[2]q);
	}`, old, replacement))
}

func (c consoleTab) look(name string) {
	c.t.Helper()
	c.checkSizes("console-"+name, [][2]int64{{390, 844}, {1280, 900}})
}

func TestConsoleHelpsADriverAndChangesATariff(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: `name = "Central Car Park"` + "\n" + holdOffline})
	g := s.newGate(rig.Wiring{Gate: "north"})
	g.wire("out", input("help_button", helpLine))
	film := g.startWithPictures()
	g.awaitVersion(1)
	c := openAsAdmin(s, "/lots/central/config")
	c.see("#running", "north", "runs version 1")

	// A call comes in the middle of an edit.
	c.script(`window.tones = 0; OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => window.tones++;`)
	c.press("textarea")
	c.edit(`"5.00"`, `"six"`)
	film("in", "沪A12345", redPaint)
	g.awaitCar("in", "沪A12345", "admitted")
	film("out", "沪A12345", redPaint)
	g.awaitCar("out", "沪A12345", "unpaid")
	g.pressButton(helpLine)
	c.see("#calls", "Central Car Park", "lane out")
	c.await("#calls", `() => window.tones > 0 && document.title.startsWith("🔔")`)
	c.press("#calls a")
	c.see("#lane-north-out", "沪A12345", "Unpaid 5.00 CNY", "Help call")
	c.await("#lane-north-out img", "(e) => e.naturalWidth > 0")
	c.look("lanes")
	c.press("#language")
	c.see("#lane-north-out", "未缴费")
	c.look("lanes-zh")
	c.press("#language")

	// The keyboard keeps its place through an update.
	c.see("#open-north-out", "Open the arm")
	c.await("#open-north-out", `(e) => document.readyState === "complete" && (e.focus(), true)`)
	film("in", "苏B777", bluePaint)
	c.see("#lane-north-in", "苏B777")
	c.do(chromedp.KeyEvent(kb.Enter))
	c.see("#open", "north · out", "沪A12345")
	c.do(chromedp.KeyEvent(consoleMarkup))
	c.look("open")
	c.doubleTap("#open .primary")
	c.see("#open", "The arm was opened")
	c.look("opened")
	c.do(chromedp.KeyEvent(kb.Escape))
	c.see("#commands", "mei", consoleMarkup, "The arm was opened")
	c.seeNo("#commands tbody tr + tr")
	g.wantPulses(2, 1)
	c.seeNo(".call, #end-north-out")
	g.pressButton(helpLine)
	c.see(".call")
	c.press("#end-north-out")
	c.seeNo(".call, #end-north-out")

	// The edit has waited, and outlasts a fault and somebody else's change.
	c.visit("/lots/central/config")
	c.see("#restored", "your edit")
	c.press("#check")
	c.see("#faults", "Line 10", "price")
	c.press("#faults button")
	c.await("textarea", `(e) => e.value.slice(e.selectionStart, e.selectionEnd).startsWith("steps")`)
	c.look("faults")
	c.edit(`"six"`, `"6.00"`)
	s.putLot(rig.Lot{Version: 2, Price: "5.50", Keys: s.lot.Keys})
	c.see("#running", "Version 2 is in force", "runs version 2")
	c.press("#check")
	c.see("#overtaken", "Version 2 was put in force")
	c.seeNo("#apply")
	c.look("overtaken")
	c.press("[data-rebase]")
	c.see("#apply", "version 3")
	c.see(".diff .added:last-of-type", `"6.00"`)
	c.see("#prices", "5.50 CNY", "6.00 CNY")
	c.look("preview")
	c.doubleTap("#apply")
	c.see("#running", "Version 3 is in force", "runs version 3")
	c.see("#history", "mei")
	c.seeNo("#restored:not([hidden]), #apply")

	// A gate that is away catches up with a rollback.
	g.cut()
	c.press("#back-to-1")
	c.press("#rollback .primary")
	c.see("#running", "Version 4 is in force", "runs version 3", "it will catch up")
	c.await("textarea", `(e) => e.value.includes('"5.00"')`)
	c.look("history")
	c.visit("/lots/central")
	c.see("#lot-alarms", "north is offline")
	g.mend()
	g.awaitVersion(4)
	c.see("#lane-north-out", "Exit")
	c.visit("/lots/central/config/3?lang=zh")
	c.see("main", "版本 3", "mei", "修改后")
	c.look("version-zh")

	c.visit("/lots/central/privacy")
	c.script(`HTMLAnchorElement.prototype.click = () => {};
		URL.createObjectURL = (file) => { file.text().then((text) => (window.saved = text)); return "blob:x"; };`)
	c.fill("#export input", "苏B777"+kb.Enter)
	c.await("#export", `() => JSON.parse(window.saved ?? "{}").stays?.length === 1`)
	c.press("[data-dialog=erase]")
	c.fill("#erase [name=plate]", "苏B777")
	c.fill("#again", "苏B778")
	c.await("#again", `(e) => e.validationMessage.includes("不一致")`)
	c.fill("#again", "苏B777"+kb.Enter)
	c.see("#erasures", "mei", "车辆仍在场内")
	c.look("privacy-zh")
	c.wantQuietConsole()

	// A browser has six connections to a host. More tabs than that still load, and a hidden one still hears a call.
	for range 7 {
		tab, closeTab := chromedp.NewContext(c.tab)
		t.Cleanup(closeTab)
		must(t, chromedp.Do(tab))
		c.script(`Object.defineProperty(document, "hidden", { value: true });`)
		c = consoleTab{&browser{t: t, tab: tab}, s}
		c.visit("/account")
	}
	c.script(`Object.defineProperty(document, "hidden", { value: true });`)
	g.pressButton(helpLine)
	c.see("#calls", "有司机求助")
}

// consoleFleet registers 200 lots, and returns a function that has their gates report.
func consoleFleet(s *site) (report func()) {
	places := []string{"Airport", "虹桥枢纽", "Harbour", "人民广场", "Market Street", "Riverside", "陆家嘴", "Station"}
	var statuses []wire.GateStatus
	var setUp errgroup.Group
	setUp.SetLimit(16)
	for i := range 200 {
		lot := rig.Lot{ID: fmt.Sprintf("lot-%03d", i), Version: 7, Keys: fmt.Sprintf(`name = "%s P%d"`, places[i%len(places)], 1+i/len(places))}
		setUp.Go(func() error { return s.SetUp(s.t.Context(), lot, fmt.Sprintf("gate-%03d", i)) })
		statuses = append(statuses, wire.GateStatus{Gate: fmt.Sprintf("gate-%03d", i), Lot: lot.ID, Online: true, ConfigVersion: 7, Version: "1.4.0", ClockTrusted: true})
	}
	must(s.t, setUp.Wait())
	statuses[41].Alarms = []wire.Alarm{{Code: "arm", Subject: "out", Severity: "critical", Text: "The arm of lane out has not come down"}}
	statuses[75].Alarms = []wire.Alarm{{Code: "camera", Subject: "in", Severity: "critical", Text: consoleMarkup}, {Code: "disk", Severity: "warning", Text: "The disk has 300 MB free"}}
	statuses[12].Online, statuses[130].Online = false, false
	statuses[88].ConfigVersion, statuses[88].Version, statuses[8].Unsent = 6, "1.3.2", 1840
	gates := dial(s.t, s.brokerURL())
	return func() {
		for i, status := range statuses {
			if status.Time = time.Now(); i == 16 {
				status.Time, status.ClockTrusted = status.Time.Add(4*time.Minute), false
			}
			payload, err := json.Marshal(status)
			must(s.t, err)
			gates.Publish(gateTopic(status.Gate, "up"), 0, false, "{}")
			must(s.t, finish(gates.Publish(gateTopic(status.Gate, "status"), 0, false, payload)))
		}
	}
}

func TestConsoleRunsTwoHundredLots(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.start()
	report := consoleFleet(s)
	c := openAsAdmin(s, "/")
	c.see("#count-offline", "200")
	// Gates that say nothing for long count as offline, so they report again before each look.
	seeTrouble := func(texts ...string) {
		eventually(t, func() error {
			report()
			shown, err := evaluate[string](c.browser, "#fleet", `(e) => [...e.querySelectorAll("tr:nth-child(-n+7)")].map((row) => row.innerText).join()`)
			return errors.Join(err, contains("the first rows", shown, texts...))
		})
	}
	seeTrouble("Arm stuck", "Camera silent", "Offline", "6, not 7", "1840", "fast")
	c.look("fleet")
	c.press("#language")
	seeTrouble("道闸卡住", "1840")
	c.look("fleet-zh")
	c.submit("#count-alarms")
	c.press(`#fleet a[title^="<img"]`)
	c.see("#alerts", "摄像机无响应", consoleMarkup, "人民广场 P10")
	c.look("alerts-zh")
	c.visit("/?lang=en")
	c.fill("[name=q]", "harbour p25"+kb.Enter)
	c.see("#fleet tbody tr:only-child", "gate-194")

	c.press("#new-lot")
	c.fill("[name=lot]", "lot-007"+kb.Enter)
	c.see(".refusal", "taken")
	c.fill("[name=lot]", "depot"+kb.Enter)
	c.edit(`name = "depot"`, `name = 'Depot `+consoleMarkup+`'`)
	c.press("#check")
	c.see("#prices", "5.00 CNY")
	c.press("#apply")
	c.see(".lot", "Depot "+consoleMarkup)
	c.press(`.lot a[href$="/gates"]`)
	c.press("[data-dialog=register]")
	c.fill("#register input", "gate-007"+kb.Enter)
	c.see("#register .refusal", "Another lot has a gate of that id", "gate-007")
	c.look("refusal")
	c.fill("#register input", "depot-1")
	c.submit("#register .primary")
	c.see("#gate-depot-1", "Never connected", "no certificate")

	c.visit("/people")
	c.press("[data-dialog=new-account]")
	c.fill("#new-account [name=name]", "Mei")
	c.await("#new-account [name=name]", `(e) => e.validationMessage.includes("taken")`)
	c.fill("#new-account [name=name]", "王芳")
	c.fill("#new-account [name=password]", consolePassword)
	c.press("#new-account [value=operator]")
	c.fill("#new-account [data-narrow]", "lot-041"+kb.Enter)
	c.press("#new-account [name=lots]")
	c.fill("#new-account [data-narrow]", "depot")
	c.press("#new-account [name=lots]")
	c.look("new-account")
	c.press("#new-account .primary")
	c.see("#accounts", "王芳", "Operator", "Depot", "虹桥枢纽 P6")
	c.press(`[data-dialog=edit-account][data-set-name="王芳"]`)
	c.await("#edit-account", `(e) => [...e.querySelectorAll(":checked")].map((box) => box.value).join() === "operator,depot,lot-041"`)
	c.do(chromedp.KeyEvent(kb.Escape))
	c.press("[data-dialog=new-mqtt-user]")
	c.fill("#new-mqtt-user [name=name]", "deploy")
	c.press("#new-mqtt-user [name=lots]")
	c.press("#new-mqtt-user .primary")
	c.see("#mqtt-users", "deploy", "Airport P1")
	c.press("[data-dialog=new-token]")
	c.fill("#new-token [name=name]", "reports")
	c.press("#new-token [name=lots]")
	c.press("#new-token [name=all_lots]")
	c.doubleTap("#new-token .primary")
	c.see("#new-token", "not shown again")
	token, err := evaluate[string](c.browser, "#token", "(e) => e.innerText")
	must(t, err)
	script := rig.Client{URL: s.URL, Token: token}
	call(t, script, http.MethodGet, "/api/v1/lots", "").want(http.StatusOK)
	c.look("token")
	c.press("#new-token [data-done] [data-close]")
	c.see("#tokens tbody tr:only-child", "mei/reports", "All lots")
	c.look("people")
	c.press("[data-dialog=revoke-token]")
	c.press("#revoke-token .primary")
	c.see("#tokens", "None")
	call(t, script, http.MethodGet, "/api/v1/lots", "").want(http.StatusUnauthorized)
	c.visit("/audit")
	c.see("#trail", "Revoke a token", "Save an account", "Register a gate", "Refused")
	c.look("audit")
	c.press("[rel=next]")
	c.see("[rel=first]")

	// The page's stream learns that the session has ended before the button does.
	c.script(`{
		const send = fetch, ended = () => document.body.matches(".disconnected") || new Promise((go) => setTimeout(go, 50)).then(ended);
		fetch = (...request) => send(...request).finally(ended);
	}`)
	c.press("#sign-out button")
	c.see("h1", "Sign in")
	c.press("#language")
	c.see("h1", "登录")
	c.signIn("王芳", strings.ToUpper(consolePassword))
	c.see(".refusal", "账号或密码不正确")
	c.look("sign-in-zh")
	c.signIn("王芳", consolePassword)
	c.see("#count-all", "2 个车场")
	c.press("#account")
	c.fill("[name=current]", consolePassword)
	c.fill("[name=password]", "another long password")
	c.fill("#again", "another long password"+kb.Enter)
	c.see("#password", "密码已修改")
	c.look("account-zh")
	call(t, s.Client, http.MethodDelete, "/api/v1/accounts/王芳", "").want(http.StatusNoContent)
	c.see("h1", "登录")
	c.wantQuietConsole(http.StatusUnauthorized, http.StatusConflict)
}

func TestConsoleEnrollsAndRevokesAGate(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.tables = fmt.Sprintf("[enrollment]\nhost = '127.0.0.1'\nlisten = %q\n", fixedAddress(t))
	s.trustBroker()
	s.start()
	s.register("north")
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}, Uplink: "[cloud]\n"})
	c := openAsAdmin(s, "/lots/central/gates")
	c.press("#invite-north")
	c.press("#invite .primary")
	c.see("#enroll", "boomgate enroll", "bge1_")
	c.look("enroll")
	shown, err := evaluate[string](c.browser, "#enroll", "(e) => e.innerText")
	must(t, err)
	command := strings.Fields(strings.Replace(shown, "/etc/boomgate/gate.toml", g.GateFile, 1))
	output, err := trustRun(command[0], "", command[1:]...)
	must(t, errors.Join(err, contains("the command", output, "enrolled in lot central")))
	c.do(chromedp.KeyEvent(kb.Escape))
	c.see("#gate-north", "Good")
	c.press("#revoke-north")
	c.submit("#revoke .primary")
	c.see("#gate-north", "Revoked")
	c.look("gates")
	c.press("#remove-north")
	c.submit("#remove .primary")
	c.see("#gates", "No gates yet")
	c.wantQuietConsole()
}
