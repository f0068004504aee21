//go:build services

package test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

const (
	takeCashAtExit = "#lane-out [data-dialog=cash]"
	openAtExit     = "#lane-out [data-dialog=open]"
	confirm        = "dialog[open] .primary"
)

func TestBoothPageFollowsTheGate(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline + "\nname = \"Central Car Park\""})
	g := s.startGate("north")
	b := openBrowser(t, g.URL)
	b.see("#status", "Central Car Park", "north", "Online", "0 inside", "0 unsent")
	b.see("#lane-out", "No car", "Arm down")
	b.checkLayout("idle")

	g.enter("沪B6021Q", "京A12345", "KA01MJ2022", "粤BD35718")
	b.see("#lane-in", "粤BD35718", "Entered", "Arm opened")
	g.drive("out", "沪B6021Q", "unpaid")
	b.see("#lane-out", "沪B6021Q", "Unpaid", "5.00", "Arm down")
	s.pay("沪B6021Q")
	b.see("#lane-out", "沪B6021Q", "Paid", "Arm opened")
	b.seeNo(takeCashAtExit)
	b.see("#recent", "京A12345", "Paid 5.00", "Left, paid")
	g.drive("out", "京A12345", "unpaid")
	b.see("#lane-out", "京A12345")
	g.awaitSynced()
	b.see("#status", "3 inside", "0 unsent")
	b.checkLayout("waiting")

	g.cut()
	g.enter("OFFLINE1")
	must(t, g.In.Unplug())
	b.see("#status", "Offline", "4 inside", "1 unsent", "2 alarms")
	b.see("#alarms", "The gate is offline", `The camera in lane "in" may be missing cars`)
	b.see(".alarm.critical small", "camera-in")
	b.checkLayout("alarms")
	must(t, g.In.Plug())
	g.mend()
	b.see("#status", "Online", "0 unsent")
	b.seeNo(".alarm")

	b.write("[role=search] input", "b\r")
	b.see("#found", "沪B6021Q", "粤BD35718", "Inside", "5.00")
	b.checkLayout("search")
	b.press("#found [data-dialog=cash]")
	b.see("dialog[open]", "粤BD35718", "5.00")
	b.press(confirm)
	b.seeNo("#found [data-dialog=cash]")
	must(t, sameVisits(g.stays("粤BD35718"), []visit{{Plate: "粤BD35718", Paid: fee}}))
	b.wantQuietConsole()
}

func TestBoothButtonsActOnceOnADoubleTap(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	g.enter("CASH1", "STAFF1")
	b := openBrowser(t, g.URL)

	g.drive("out", "CASH1", "unpaid")
	b.doubleTap(takeCashAtExit)
	b.see("dialog[open]", "5.00", "CASH1")
	b.checkLayout("cash")
	// On some screens the second tap lands on the button that the first one revealed.
	x, y := b.centre(confirm)
	b.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	b.see(confirm + ":enabled")
	must(t, sameVisits(g.stays("CASH1"), []visit{{Plate: "CASH1", Due: fee}}))
	g.wantPulses(2, 0)
	b.doubleTap(confirm)
	b.see("#lane-out", "CASH1", "Paid", "Arm opened")
	b.seeNo("dialog[open]")

	g.drive("out", "STAFF1", "unpaid")
	b.see("#lane-out", "STAFF1")
	b.doubleTap(openAtExit)
	b.see("dialog[open]", "STAFF1 will leave without paying 5.00")
	b.checkLayout("open")
	b.press(confirm)
	b.see("dialog[open] input:invalid")
	g.wantPulses(2, 1)
	b.press("dialog[open] [data-reason]:nth-child(3)")
	b.doubleTap(confirm)
	b.see("#recent", "Let out by staff: Emergency vehicle")
	b.seeNo("dialog[open]")

	g.wantPulses(2, 2)
	awaitVisits(t, g, visit{Plate: "CASH1", Exit: "paid", Paid: fee}, visit{Plate: "STAFF1", Exit: "staff"})
	b.wantQuietConsole()
}

func TestBoothButtonIsNotReplacedUnderAFinger(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	b := openBrowser(t, g.URL)
	// With its timers stopped, the page cannot give up on the press, however slow this machine is.
	b.script(`window.setTimeout = () => 1; window.news = ""; new EventSource("/").onmessage = (event) => (news += event.data);`)
	x, y := b.centre(openAtExit)
	b.do(chromedp.MouseEvent("mousePressed", x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	// The page's own stream has had the first car by the time this one has had the second.
	for _, plate := range []string{"FIRST1", "SECOND2"} {
		g.drive("out", plate, "no_entry")
		eventually(t, func() error {
			news, err := inBrowser(b, chromedp.Evaluate[string]("news"))
			return errors.Join(err, contains("the news", news, plate))
		})
	}
	b.do(chromedp.MouseEvent("mouseReleased", x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	b.see("dialog[open]", "Open the exit arm")
}

func TestBoothOpenMeantForAnEarlierCarIsRefused(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	g.enter("FIRST1", "SECOND2")
	g.drive("out", "FIRST1", "unpaid")
	b := openBrowser(t, g.URL)
	b.press(openAtExit)
	b.write("dialog[open] input", "Showed a receipt")
	g.drive("out", "SECOND2", "unpaid")
	b.press(confirm)
	b.see("dialog[open] .problem", "The lane has changed")
	g.wantPulses(2, 0)
}

func TestBoothPageKeepsMarkupAsText(t *testing.T) {
	t.Parallel()
	const markup = `</title>"><img src=x onerror=alert(1)><b>&amp;{{.}}`
	g := startLoneGate(t, rig.Lot{Keys: fmt.Sprintf("name = %q", markup)})
	b := openBrowser(t, g.URL)
	b.press(openAtExit)
	b.write("dialog[open] input", markup+"\r")
	b.see("#recent", markup)
	b.see("#status", markup)
	b.seeNo("img, b")

	// Searching loads the page afresh, which is a second way for text to reach it.
	b.write("[role=search] input", markup+"\r")
	b.see("[role=search] a", "Clear")
	typed, err := evaluate[string](b, "[role=search] input", "(e) => e.value")
	must(t, errors.Join(err, same("the search", typed, markup)))
	b.see("#recent", markup)
	b.seeNo("img, b")
	b.checkLayout("markup")
	b.wantQuietConsole()
}

func TestBoothPageFitsWidePlates(t *testing.T) {
	t.Parallel()
	g := startLoneGate(t, rig.Lot{})
	b := openBrowser(t, g.URL)
	for _, plate := range []string{"WM12HW345", "MH12WM2022", "WM12HW345MH12WM2"} {
		g.drive("out", plate, "no_entry")
		b.see("#lane-out", plate, "No entry on record")
		b.checkLayout(plate)
	}
}

func TestBoothPageSaysWhenItHasLostTheGateAndComesBack(t *testing.T) {
	t.Parallel()
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{}})
	editFile(t, g.GateFile, rig.AnyPort, fixedAddress(t))
	g.start()
	b := openBrowser(t, g.URL)
	g.enter("BEFORE1")
	b.see("#lane-in", "BEFORE1")

	g.Kill()
	b.see(".lost", "lost touch")
	g.start()
	g.enter("AFTER1")
	b.see("#lane-in", "AFTER1")
	b.seeNo(".disconnected")
}
