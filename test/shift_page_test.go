//go:build services

package test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"golang.org/x/crypto/bcrypt"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// shiftCall sends a request with the browser's own session, and gives the status and the body.
func shiftCall(b *browser, method, path, body string) string {
	b.t.Helper()
	answer, err := inBrowser(b, chromedp.Evaluate[string](fmt.Sprintf(`{
		const request = new XMLHttpRequest();
		request.open(%q, %q, false);
		request.send(%q || null);
		request.status + " " + request.responseText;
	}`, method, path, body)))
	must(b.t, err)
	return answer
}

func shiftMedia(media string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media})
		return err
	})
}

// shiftOnPaper checks and photographs the page as it would be printed on A4.
func shiftOnPaper(b *browser, name, signature string) {
	b.t.Helper()
	b.do(shiftMedia("print"))
	b.see(".paper", signature)
	shown, err := evaluate[int](b, "html", `(e) => [...e.querySelectorAll("button, a")].filter((e) => e.checkVisibility()).length`)
	must(b.t, err)
	must(b.t, same("buttons and links on paper", shown, 0))
	b.checkSizes(name, [][2]int64{{680, 1010}})
	b.do(shiftMedia(""), chromedp.EmulateViewport(1280, 720))
}

func TestAShiftFromFloatToPrintedReport(t *testing.T) {
	t.Parallel()
	hash, err := bcrypt.GenerateFromPassword([]byte("246810"), bcrypt.MinCost)
	must(t, err)
	const ana, sam = "Ana <b>Li</b>", "王主管"
	g := newGate(t, rig.Wiring{Gate: "north", Lot: &rig.Lot{Keys: fmt.Sprintf(`name = "Central Car Park"
staff = [{ name = %q, pin_hash = %q }, { name = %q, role = "supervisor", pin_hash = %[2]q }]`, ana, hash, sam)}})
	g.start()
	g.enter("AB123", "CD456", "沪A12345", "EF789")
	b := openBrowser(t, g.URL+"/shift")
	b.see("#drawer", "No shift is open", "Sign in")
	act := func(path, format string, values ...any) {
		t.Helper()
		if answer := shiftCall(b, http.MethodPost, path, fmt.Sprintf(format, values...)); !strings.HasPrefix(answer, "20") {
			t.Fatalf("%s: %s", path, answer)
		}
	}
	signIn := func(name string) {
		t.Helper()
		b.do(chromedp.Navigate(g.URL + "/shift"))
		act("/api/v1/session", `{"name":%q,"pin":"246810"}`, name)
		b.do(chromedp.Navigate(g.URL + "/shift"))
	}

	signIn(ana)
	act(g.stayPath("EF789")+"/cash", `{"amount":500}`)
	b.write("[name=amount]", "1,000\r")
	b.see("#problem", "not an amount")
	b.checkLayout("shift-float")
	b.write("[name=amount]", "２００．５")
	b.doubleTap("#drawer .primary")
	b.see("#drawer", "A shift is open", ana, "200.50 CNY")
	act(g.stayPath("AB123")+"/cash", `{"amount":500}`)
	g.drive("out", "CD456", "unpaid")
	b.see("#calls", "CD456", "Unpaid")
	b.checkLayout("shift-called")
	act("/api/v1/lanes/out/open", `{"reason":"Ambulance <i>escort</i>"}`)
	act("/api/v1/lanes/in/open", `{"reason":"New relay","test":true}`)

	g.crash()
	signIn(sam)
	act(g.stayPath("沪A12345")+"/waive", `{"amount":300,"due":500,"reason":"商场投诉"}`)
	act(g.stayPath("沪A12345")+"/cash", `{"amount":200}`)
	hold := fmt.Sprintf(`{"until":%q,"reason":"Concert"}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	must(t, same("the hold", shiftCall(b, http.MethodPut, "/api/v1/lanes/out/hold", hold), "204 "))
	act("/api/v1/count", `{"cars":3}`)
	listed := shiftCall(b, http.MethodGet, "/api/v1/shifts", "")
	id := decode[struct{ Open struct{ ID string } }](t, strings.TrimPrefix(listed, "200 ")).Open.ID
	figures := []string{"207.50", ":20750", ">7.00", ":700,"}
	told := func() (answers string) {
		for _, path := range []string{"/shift", "/shift/" + id, "/api/v1/shifts", "/api/v1/shifts/" + id} {
			answers += path + ": " + shiftCall(b, http.MethodGet, path, "") + "\n"
		}
		return answers
	}
	before := told()
	for _, figure := range figures {
		if strings.Contains(before, figure) {
			t.Errorf("before the count, %s is given away:\n%s", figure, before)
		}
	}
	b.checkLayout("shift-count")
	b.write("[name=amount]", "206.50\t260.50\r")
	b.see("#problem", "The two counts differ")
	b.write("[name=amount]", "206.50\t206.")
	b.press(`#drawer [data-type="5"]`)
	b.doubleTap("#drawer .primary")

	b.see("#heading", ana, sam)
	must(t, contains("what is told after the count", told(), figures...))
	b.see("#cash", "200.50 CNY", "7.00 CNY", "207.50 CNY", "206.50 CNY", "short", "-1.00 CNY")
	b.see("#manual", "CD456", "Ambulance <i>escort</i>", ana, "5.00", "Test of the arm", "New relay")
	b.see("#waivers", "沪A12345", "商场投诉", sam, "3.00")
	b.see("#held", "Held open until", "Concert")
	b.see("#other", "Cars counted: 3")
	b.see("#gaps", "Up to", "Program ended abruptly")
	must(t, contains("a second count", shiftCall(b, http.MethodPost, "/api/v1/shifts/"+id+"/close", `{"counted":20750}`), "409", "cannot be changed"))
	b.checkLayout("shift-report")
	shiftOnPaper(b, "shift-paper", "Supervisor's signature")

	b.press("[data-language]")
	b.see("#cash", "应有现金", "短款")
	b.checkLayout("shift-report-zh")
	shiftOnPaper(b, "shift-paper-zh", "主管签字")
	b.press(`nav [href="/shift"]`)
	b.see("#past", ana, "-1.00", "班次之外", "5.00")
	b.checkLayout("shift-past-zh")
	b.press("#past tr:last-child a")
	b.see("#report", "班次之外的报表", "5.00 CNY")
}
