//go:build services

package test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	cdpinput "github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestConsoleDrawsSchedulesAndCancels(t *testing.T) {
	o := openBoxOffice(t)
	c := openAsAdmin(o.site, "/lots/central/bays")
	command(c.browser, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Tokyo"})
	c.drawAZone(o)
	c.redrawBesideAnother(o)
	slot := c.scheduleASlot(o)
	c.watchAndCancel(o, slot)
	c.wantQuietConsole(http.StatusConflict)
}

var phoneAndDesk = [][2]int64{{390, 844}, {1280, 1000}}

// gridCell counts from 1.
func gridCell(row, column int) string {
	return fmt.Sprintf("#grid tbody tr:nth-child(%d) td:nth-of-type(%d)", row, column)
}

func (c consoleTab) dragMouse(from, to string) {
	c.t.Helper()
	toX, toY := c.centre(to)
	x, y := c.centre(from)
	for _, event := range []cdpinput.DispatchMouseEventParams{
		{Type: "mousePressed", X: x, Y: y, Buttons: 1}, {Type: "mouseMoved", X: toX, Y: toY, Buttons: 1}, {Type: "mouseReleased", X: toX, Y: toY},
	} {
		event.Button = "left"
		command(c.browser, cdpinput.DispatchMouseEvent, event)
	}
}

func (c consoleTab) dragFinger(from, to string) {
	c.t.Helper()
	toX, toY := c.centre(to)
	x, y := c.centre(from)
	for _, event := range []cdpinput.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*cdpinput.TouchPoint{{X: x, Y: y}}},
		{Type: "touchMove", TouchPoints: []*cdpinput.TouchPoint{{X: toX, Y: toY}}},
		{Type: "touchEnd", TouchPoints: []*cdpinput.TouchPoint{}},
	} {
		command(c.browser, cdpinput.DispatchTouchEvent, event)
	}
}

// seeCell checks what a screen reader is told of a cell.
func (c consoleTab) seeCell(row, column int, said string) {
	c.t.Helper()
	c.await(gridCell(row, column), fmt.Sprintf(`(e) => e.ariaLabel === %q`, said))
}

func (c consoleTab) drawAZone(o boxOffice) {
	c.submit("#new-zone")
	c.do(chromedp.EmulateViewport(1280, 1400))
	c.fill("#zone-name", "Süd Stand")
	c.fill("#rows", "21"+kb.Enter)
	c.fill("#columns", "26"+kb.Enter)
	c.see("#total", "546")
	c.press("[name=brush][value=gap]")
	c.press("#grid tbody tr:nth-child(3) th")
	c.press("#grid thead th:nth-child(8)")
	c.see("#total", "500")

	c.press("[name=brush][value=charging]")
	c.dragMouse(gridCell(2, 6), gridCell(1, 4))
	c.do(chromedp.KeyEvent(kb.Home), chromedp.KeyEvent(kb.ArrowRight+kb.ArrowDown, chromedp.KeyModifiers(chromedp.ModifierShift)), chromedp.KeyEvent("2"))
	c.do(chromedp.KeyEvent(kb.Delete))
	c.see("#total", "496")
	c.do(chromedp.KeyEvent("z", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	c.press("[name=brush][value=large]")
	c.dragFinger(gridCell(4, 8), gridCell(5, 12))
	c.seeCell(5, 12, "D11 Large")

	c.submit("#language")
	c.see("#restored", "尚未保存")
	c.checkSizes("console-zone-zh", phoneAndDesk)
	c.submit("#language")
	c.submit("#save-zone")
	c.see("#zones", "Süd Stand", "sud-stand")
	o.ask("GET /zones", "").wantJSON(`"bays":{"accessible":4,"charging":6,"large":10,"standard":480}`)
}

func (c consoleTab) redrawBesideAnother(o boxOffice) {
	c.submit("#zones h3 a")
	c.press("[name=brush][value=gap]")
	c.press(gridCell(4, 2))
	c.seeCell(4, 3, "C3 Standard")
	c.press("[name=brush][value=look]")
	c.press(gridCell(4, 3))
	c.fill("#bay-number", "1"+kb.Enter)
	c.see("#twins", "C1")
	c.press("[data-do=countRight]")
	c.seeCell(4, 8, "C5 Large")
	c.fill("#row-label", "p2"+kb.Enter)
	c.seeCell(4, 8, "P2-5 Large")
	c.press("[data-do=insertColumn]")
	c.press("[data-do=removeRow]")
	c.seeCell(4, 4, "D3 Standard")
	c.do(chromedp.KeyEvent("zzzzz", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	c.seeCell(4, 3, "C3 Standard")

	o.ask("PUT /zones/sud-stand", "%s", strings.Replace(o.ask("GET /zones/sud-stand", "").body, "Süd", "Their", 1)).want(http.StatusOK)
	c.see("#overtaken")
	c.press("#save-zone")
	c.see(".refusal", "was not saved")
	c.checkSizes("console-zone-overtaken", phoneAndDesk)
	o.ask("GET /zones", "").wantJSON("Their Stand", `"standard":480`)
	c.submit("#overwrite")
	o.ask("GET /zones", "").wantJSON("Süd Stand", `"standard":479`)
}

// pickValue does what a picker does, whose keys differ from one locale to the next.
func (c consoleTab) pickValue(selector, value string) {
	c.t.Helper()
	c.await(selector, fmt.Sprintf(`(e) => (e.value = %q, e.dispatchEvent(new Event("input", { bubbles: true })))`, value))
}

func (c consoleTab) scheduleASlot(o boxOffice) string {
	c.press("#zones [data-dialog=schedule]")
	c.fill("[open] [name=name]", "All-night concert")
	c.pickValue("#slot-start", o.forward+"T02:30")
	c.await("#slot-start", `(e) => e.validationMessage.includes("skip this time")`)
	c.pickValue("#slot-start", o.back+"T00:30")
	c.pickValue("#slot-end", o.back+"T02:30")
	c.pickValue("[open] [data-time-zone] select", "+01:00")
	c.see("#slot-length", "3 hr")
	c.fill("[name='prices_text.standard']", "12,50")
	c.fill("[name='prices_text.accessible']", "0")
	c.fill("[name='prices_text.charging']", "€20")
	c.checkSizes("console-schedule", phoneAndDesk)
	c.submit("[open] .primary")
	c.see("#slots", "All-night concert", "00:30 (UTC+02:00) – 02:30 (UTC+01:00)", "0 / 489")
	c.checkSizes("console-bays", phoneAndDesk)
	listed := o.ask("GET /slots", "").wantJSON(`"prices":{"accessible":0,"charging":2000,"standard":1250}`)
	return decode[struct{ Slots []struct{ ID string } }](c.t, listed.body).Slots[0].ID
}

func (c consoleTab) watchAndCancel(o boxOffice, slot string) {
	c.submit("#slots a")
	o.buy(slot, "A4 B-KL 481", "A3 M-XY 902")
	o.buy(slot, "E9 HH-AB 12", "E10 HH-AB 13", "E11 HH-AB 14")
	o.buyElsewhere(slot, "B8 K-LN 77")
	o.reserve(slot, "C5 S-TU 5", "C6 S-TU 6")
	c.see("#held", "2")
	c.see("#paid", "82.50")
	c.await("#map", `(e) => [...e.querySelectorAll("[data-state=held]")].map((bay) => bay.title).join() === "C5 · Standard · Held,C6 · Standard · Held"`)
	c.see("#drivers-link", o.URL+"/pay/central/bays/"+slot)
	c.checkSizes("console-slot", phoneAndDesk)

	o.ask("PATCH /slots/"+slot, `{"prices":{"accessible":0,"charging":2200,"standard":1250}}`).want(http.StatusOK)
	c.press("[data-dialog=change]")
	c.press("[open] .primary")
	c.see(".refusal", "Somebody has changed this slot")
	c.photograph("console-slot-overtaken")
	c.do(chromedp.Reload())

	// The times are left as they are, in the hour that comes twice.
	c.press("[data-dialog=change]")
	c.fill("[name='prices_text.large']", "30")
	c.submit("[open] .primary")
	c.see("#terms", "30.00 EUR", "22.00 EUR", "12.50 EUR")

	c.submit("#map a[title^='A4 ']")
	c.checkSizes("console-bookings", phoneAndDesk)
	c.submit("#bookings a")
	c.press("[data-dialog=cancel]")
	c.see("[open]", "A4 BKL481", "32.50 EUR will be refunded")
	c.submit("[open] .primary")
	c.see("#booking", "Cancelled", "mei", "Refunded")
	c.checkSizes("console-booking", phoneAndDesk)

	c.submit("#its-slot")
	c.press("[data-dialog=cancel]")
	c.see("[open]", "Confirmed bookings: 2. Bays on hold: 2.", "50.00 EUR will be refunded", "Of that, 12.50 EUR")
	c.checkSizes("console-cancel-slot", phoneAndDesk)
	c.submit("[open] .primary")
	c.see("#refunded", "70.00")
	c.see("#slot", "Cancelled", "12.50 EUR is still to be given back")
	c.submit("#slot .notice a")
	c.see("#exceptions", "KLN77", "The booking was cancelled")
	c.photograph("console-booking-exception")
	c.submit("a[href$='/payments']")
	c.see("#payments", "BKL481", "Booking", "32.50 EUR")
	c.checkSizes("console-booking-payments", phoneAndDesk)
}
