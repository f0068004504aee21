//go:build services

package test

import (
	"errors"
	"fmt"
	"net/http"

	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// lotOffset is the time zone of a rig's lot.
const lotOffset = 8 * time.Hour

// seePictures waits until so many images have loaded.
func (b *browser) seePictures(selector string, want int) {
	b.t.Helper()
	eventually(b.t, func() error {
		loaded, err := inBrowser(b, chromedp.Evaluate[int](fmt.Sprintf("[...document.querySelectorAll(%q)].filter((e) => e.naturalWidth > 0).length", selector+" img")))
		return errors.Join(err, same("pictures in "+selector, loaded, want))
	})
}

// answerDialog types into the field that the open dialog has put the cursor in.
func (b *browser) answerDialog(text string) {
	b.t.Helper()
	b.see("dialog[open] input:focus")
	b.do(chromedp.KeyEvent(text + "\r"))
}

func TestBoothSettlesMisreadCars(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t, `name = "Central Car Park"`, "capacity = 120")
	film := g.startWithPictures()
	film("in", "KW55013", redPaint)
	film("in", "KW55014", bluePaint)
	film("in", "KW55019", whitePaint)
	film("in", "ZX7741B", whitePaint)
	film("in", "沪B6021Q", redPaint)
	g.awaitCar("in", "沪B6021Q", "admitted")
	b := openBrowser(t, g.URL)

	film("out", "KW5501", bluePaint)
	b.see("#lane-out", "Which car is it?", "KW55013", "KW55014", "KW55019")
	entered := g.stays("KW55014")[0].EnteredAt.UTC().Add(lotOffset).Format("15:04")
	b.see(".candidates [data-plate=KW55014]", entered, "5.00")
	b.seePictures("#lane-out", 4)
	b.checkLayout("ambiguous")
	b.doubleTap(".candidates [data-plate=KW55014]")
	b.see("#lane-out", "KW55014", "Unpaid", "5.00")
	b.seeNo("dialog[open], .candidates")
	b.press(takeCashAtExit)
	b.press(confirm)
	b.see("#recent", "named by staff, read as KW5501")
	b.seeNo("dialog[open]")

	film("out", "沪B6O21Q", whitePaint)
	b.see("#lane-out", "沪B6021Q", "read as 沪B6O21Q", "Not this car")
	b.seePictures("#lane-out", 2)
	b.checkLayout("near")
	b.press("#lane-out .aside [data-act=identify]")
	b.see("#lane-out", "沪B6O21Q", "No entry on record")
	b.checkLayout("no-entry")
	b.press("#lane-out [data-dialog=identify]")
	b.answerDialog("kw 55019")
	b.see("#lane-out", "KW55019", "Unpaid")
	b.seeNo("dialog[open], #lane-out img")
	g.wantPulses(5, 1)

	b.write("[role=search] input", "kw55O1\r")
	b.see("#found", "KW55013", "KW55014", "KW55019", "named by staff")
	b.seePictures("#found", 4)
	b.script(`document.getElementById("search").scrollIntoView();`)
	b.checkLayout("found")
	b.press("#found [data-dialog=unmatch]")
	b.see("dialog[open]", "Is KW55014 still inside?")
	b.press(confirm)
	b.seeNo("dialog[open], [data-dialog=unmatch]")

	b.press("#found [data-dialog=correct][data-plate=KW55013]")
	b.answerDialog("KW55018")
	b.see("#found", "KW55018")

	g.takeCash("ZX7741B", fee).want(http.StatusOK)
	film("out", "ZX77418", redPaint)
	b.see("#lane-out", "ZX7741B", "Paid", "Near match")
	b.press("#lane-out [data-dialog=unmatch]")
	b.press(confirm)
	b.seeNo("dialog[open], #lane-out .aside")
	awaitVisits(t, g, visit{Plate: "KW5501", Exit: "no_entry", NoEntry: true}, visit{Plate: "KW55014", Paid: fee},
		visit{Plate: "KW55018", Due: fee}, visit{Plate: "KW55019", Due: fee},
		visit{Plate: "ZX77418", Exit: "no_entry", NoEntry: true}, visit{Plate: "ZX7741B", Paid: fee}, visit{Plate: "沪B6021Q", Due: fee})
	b.wantQuietConsole()
}

func TestBoothReviewsCountsAndAnswersForHelp(t *testing.T) {
	t.Parallel()
	g := newLoopGate(t, `review_over = "4.00"`, "capacity = 10")
	g.wire("out", input("help_button", helpLine))
	g.start()
	g.park("AB123", "ZZ7741")
	leaveTheView()
	g.park("AB123", "ZZ7741")
	b := openBrowser(t, g.URL)

	b.see("#status", "2 to review", "8 free")
	b.press("#status [href='#reviews']")
	b.checkLayout("review")
	b.press(`#reviews [data-plate=AB123][data-amount="500"]`)
	b.see("dialog[open]", "Charge 5.00", "AB123")
	b.press(confirm)
	b.seeNo("dialog[open], #reviews [data-plate=AB123]")
	b.press(`#reviews [data-amount="0"]`)
	b.see("dialog[open]", "Charge nothing?", "ZZ7741")
	b.press(confirm)
	b.seeNo("dialog[open], #reviews section")
	awaitVisits(t, g, visit{Plate: "AB123", Due: fee}, visit{Plate: "AB123", Exit: "missed", Due: fee},
		visit{Plate: "ZZ7741", Due: fee}, visit{Plate: "ZZ7741", Exit: "missed"})

	b.press("[data-dialog=count]")
	b.answerDialog("7")
	b.see("#status", "3 free")
	b.see("#recent", "Cars counted: 7")
	b.seeNo("dialog[open]")

	g.pullUp("out", "AB123", "unpaid")
	g.read("out", "ZZ7741")
	g.pressButton(helpLine)
	b.see("#alarms", "pressed the help button")
	b.see("#lane-out", "Also read: ZZ7741", "Driver asks for help", "Seen to")
	b.checkLayout("help")
	b.press("#lane-out [data-act=acknowledge]")
	b.seeNo(".alarm, [data-act=acknowledge]")
	b.press("#lane-out [data-act=identify][data-plate=ZZ7741]")
	b.see("#lane-out .plate", "ZZ7741")
	b.wantQuietConsole()
}
