//go:build services

package test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdpinput "github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const staffHostileName = `<img src=x onerror=alert(1)>[fee]`

// staffBrowser works the booth page by touch on a small panel, or by keyboard at a desk.
type staffBrowser struct {
	*browser
	name string
}

func (b staffBrowser) tap(selectors ...string) {
	b.t.Helper()
	for _, selector := range selectors {
		b.centre(selector)
		b.loaded()
		b.do(chromedp.TapXY(b.centre(selector)))
	}
}

// loaded waits for the page's scripts.
func (b staffBrowser) loaded() {
	b.t.Helper()
	eventually(b.t, func() error {
		state, err := inBrowser(b.browser, chromedp.Evaluate[string]("document.readyState"))
		return errors.Join(err, same("the page", state, "complete"))
	})
}

// key types on the keypad that is on show.
func (b staffBrowser) key(text string) {
	b.t.Helper()
	for _, sign := range text {
		b.tap(fmt.Sprintf(`.keypad [data-type="%c"]`, sign))
	}
}

func (b staffBrowser) keys(text string) {
	b.t.Helper()
	b.loaded()
	b.do(chromedp.KeyEvent(text))
}

// shortcut presses a key as a keyboard does, so that the page can keep its letter from being typed.
func (b staffBrowser) shortcut(key string) {
	b.t.Helper()
	b.loaded()
	b.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, cdpinput.DispatchKeyEvent, cdpinput.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: key})
		return err
	}))
}

// look checks that nothing spills sideways and that a dialog needs no scrolling, and takes a picture.
func (b staffBrowser) look(scene string) {
	b.t.Helper()
	b.photograph(b.name + "-" + scene)
	spilling, err := inBrowser(b.browser, chromedp.Evaluate[[]string](`[...document.querySelectorAll("html, .card, dialog[open]")]
		.filter((e) => e.scrollWidth > e.clientWidth || (e.open && e.scrollHeight > e.clientHeight)).map((e) => e.id || e.tagName)`))
	if must(b.t, err); len(spilling) > 0 {
		b.t.Errorf("%s, %s: %v spill", b.name, scene, spilling)
	}
}

func staffGate(t *testing.T, keys string) *gate {
	people := staffTable(t, "早班员", "attendant") + staffTable(t, "Night Supervisor", "supervisor") + staffTable(t, staffHostileName, "supervisor")
	g := newLoneGate(t, keys+boothOffers+people)
	editFile(t, g.GateFile, `"camera-in"`, `"camera-in", no_plate = ["NOPLATE"]`)
	g.start()
	return g
}

// staffClock is the lot's wall clock, some time from now, as the dialog's date and time.
func staffClock(d time.Duration) (date, clock string) {
	date, clock, _ = strings.Cut(time.Now().UTC().Add(lotOffset+d).Format("2006-01-02 15:04"), " ")
	return date, clock
}

func TestBoothJobsByTouchInChinese(t *testing.T) {
	t.Parallel()
	g := staffGate(t, `name = "中心停车场"`+"\nlanguage = \"zh\"\ncapacity = 120")
	g.enter("沪B6021Q", "京A12345", "粤BD35718", "KW55013", "KW55014")
	b := staffBrowser{openBrowser(t, g.URL), "touch"}
	b.do(chromedp.EmulateViewport(1024, 600, chromedp.EmulateTouch))
	b.tap("[data-language=zh]")
	b.see("#status", "在场 5", "余位 115")

	g.drive("out", "沪B6021Q", "unpaid")
	b.tap(takeCashAtExit, `[data-name="早班员"]`)
	b.key("111111")
	b.tap(".sign-in .primary")
	b.see(".problem", "姓名或密码不正确。")
	b.look("sign-in")
	b.key(staffPIN)
	b.tap(".sign-in .primary")
	b.see("#tools", "早班员", "收费员")
	b.see("#lane-out", "沪B6021Q", "待缴费", "5.00")
	b.seeNo("[data-dialog=waive], [data-dialog=hold]")
	b.look("waiting")
	b.tap(takeCashAtExit)
	b.key("4")
	b.tap(confirm)
	b.see("dialog[open] .problem", "少于")
	b.tap("[data-notes] :nth-child(2)")
	b.see("dialog[open] output", "15.00 CNY")
	b.look("cash")
	x, y := b.centre(confirm)
	b.do(chromedp.TapXY(x, y), chromedp.TapXY(x, y))
	b.see("#change-due", "找零", "15.00")
	b.see("#recent", "缴费 5.00 CNY（现金）", "早班员")
	b.seeNo("dialog[open]")
	b.look("change")

	g.drive("out", "KW5501", "ambiguous")
	b.see("#lane-out", "是哪辆车？")
	b.look("match")
	b.tap(".candidates [data-plate=KW55014]", "#lane-out [data-dialog=validate]", "#offers [value=cinema]")
	b.look("validate")
	b.tap(confirm)
	b.see("#lane-out", "KW55014", "无需缴费")

	g.drive("out", "浙C88216", "no_entry")
	b.tap("#lane-out [data-dialog=entry]")
	date, clock := staffClock(-150 * time.Minute)
	b.see("dialog[open]", "浙C88216")
	b.script(fmt.Sprintf(`document.querySelector("#entry [type=date]").value = %q;`, date))
	b.key(clock)
	b.look("entry")
	b.tap(confirm)
	b.see("#lane-out", "待缴费", "15.00")
	b.tap(openAtExit, "dialog[open] [data-reason]:nth-child(2)")
	b.look("open")
	b.tap(confirm)
	b.see("#recent", "人工放行：已出示缴费凭证")

	b.tap("[data-sign-out]", `[data-name="Night Supervisor"]`)
	b.key(staffPIN)
	b.tap(".sign-in .primary")
	b.see("#tools", "Night Supervisor", "主管")
	g.drive("out", "京A12345", "unpaid")
	b.tap("#lane-out [data-dialog=waive]")
	b.key("2.5")
	b.tap("dialog[open] [data-reason]")
	b.look("waive")
	b.tap(confirm)
	b.see("#lane-out .verdict", "2.50")
	b.tap("#lane-in [data-dialog=hold]", `dialog[open] [data-minutes="60"]`, "dialog[open] [data-reason]")
	b.look("hold")
	b.tap(confirm)
	must(t, g.Out.Unplug())
	b.see("#lane-in", "常开至", "活动车流", "Night Supervisor")
	b.see("#alarms", "车道“out”的相机可能漏拍")
	b.look("held")
	must(t, same("the entry's relay", g.Board.Active(rig.EntryRelay), true))
	b.tap("#lane-in [data-dialog=release]", confirm)
	b.see("#recent", "取消常开")
	awaitVisits(t, g, visit{Plate: "KW55013", Due: fee}, visit{Plate: "KW55014", Exit: "free"}, visit{Plate: "京A12345", Due: 250},
		visit{Plate: "沪B6021Q", Exit: "paid", Paid: fee}, visit{Plate: "浙C88216", Exit: "staff"}, visit{Plate: "粤BD35718", Due: fee})
}

func TestBoothJobsByKeyboardInEnglish(t *testing.T) {
	t.Parallel()
	g := staffGate(t, `name = "Central Car Park"`+"\ncapacity = 120")
	g.enter("沪B6021Q", "KA01MJ2022", "KW55013", "KW55014", "京A12345")
	b := staffBrowser{openBrowser(t, g.URL+"/sign-in"), "keys"}
	// A window with no screen has the focus only once it has been clicked.
	b.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
		return err
	}))
	b.see("[name=person]:focus")
	b.keys("night supervisor\t" + staffPIN + "\r")
	b.see("#tools", "Night Supervisor", "supervisor")
	b.script(`window.notes = 0; const start = OscillatorNode.prototype.start;
		OscillatorNode.prototype.start = function (at) { notes++; start.call(this, at); };`)
	wantChimes := func(want int) {
		t.Helper()
		eventually(t, func() error {
			notes, err := inBrowser(b.browser, chromedp.Evaluate[int]("notes"))
			return errors.Join(err, same("chimes", notes/2, want))
		})
	}
	b.keys("x")
	b.seeNo("[data-calls]")
	b.see("[data-sound=on] button[data-sound]", "Sound on")

	g.drive("out", "沪B6021Q", "unpaid")
	b.see("#lane-out", "Unpaid")
	wantChimes(1)
	b.look("waiting")
	b.shortcut("m")
	b.see("button[data-sound]", "Muted")
	b.shortcut("c")
	b.see("#tendered:focus")
	b.keys(kb.Escape)
	b.seeNo("dialog[open]")
	b.shortcut("c")
	b.keys("1.000\r")
	b.see("dialog[open] .problem", "such as 20")
	b.keys(strings.Repeat(kb.Backspace, 5) + "¥10,50")
	b.see("dialog[open] output", "5.50 CNY")
	b.look("cash")
	b.keys("\r\r")
	b.see("#lane-out", "Paid", "Arm opened")
	b.seeNo("dialog[open]")

	g.drive("out", "KW5501", "ambiguous")
	b.see(".candidates", "KW55013")
	wantChimes(1)
	b.shortcut("1")
	b.see("#lane-out", "Unpaid")
	b.shortcut("w")
	b.keys("\t" + staffHostileName + "\r")
	b.see("#recent", "Waived 5.00 CNY: "+staffHostileName, "Left, nothing to pay")
	b.seeNo("dialog[open], img")

	// A car that waits at the entry goes ahead of an idle exit, and the keys are then for it.
	g.read("in", "NOPLATE")
	b.see("#lane-in[data-calls]")
	b.shortcut("o")
	b.see("dialog[open]", "Open the entry arm")
	b.keys("Motorcycle\r")
	b.see("#recent", "Opened by staff: Motorcycle")
	b.seeNo("dialog[open]")

	b.shortcut("f")
	b.keys("KA01\r")
	b.see("#found", "KA01MJ2022")
	b.loaded()
	b.press("#found [data-dialog=cash]")
	b.keys("\r")
	b.press("#found [data-dialog=extend]")
	_, clock := staffClock(2 * time.Hour)
	b.keys(strings.ReplaceAll(clock, ":", "") + "\t\t\t\t\tFlat tyre")
	b.look("extend")
	b.keys("\r")
	b.see("#found", "leave by", clock)
	b.seeNo("dialog[open]")
	g.drive("out", "京A12345", "unpaid")
	b.see("#lane-out", "京A12345")
	b.checkLayout("staff")

	b.do(chromedp.Navigate(g.URL + "/sign-in"))
	b.see("[name=person]:focus")
	b.keys(staffHostileName + "\t" + staffPIN + "\r")
	b.see("#tools", staffHostileName)
	b.seeNo("img")
	b.wantQuietConsole()

	b.script(`import("/page/amounts.js").then((module) => (window.amounts = module));`)
	for typed, want := range map[string][2]any{
		"20": {2000.0, 20.0}, " ２０。５元": {2050.0, nil}, ".5": {50.0, nil}, "1,000.50": {100050.0, nil}, "1.000,5 EUR": {100050.0, nil}, "1 000": {100000.0, 1000.0},
		"1,000": {nil, 1000.0}, "1.000.000": {100000000.0, 1000000.0}, "-5": {}, "5.5.5": {}, "1e3": {}, "5k": {}, "2万": {}, "": {},
	} {
		eventually(t, func() error {
			got, err := inBrowser(b.browser, chromedp.Evaluate[[2]any](fmt.Sprintf(`["5.00 CNY", "500 JPY"].map((fee) => amounts.readAmount(%q, fee))`, typed)))
			return errors.Join(err, same("the amount "+typed, got, want))
		})
	}
}
