//go:build services

package test

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// checkDisplay checks that every word fits, since a driver cannot scroll.
func (b *browser) checkDisplay(name string) {
	b.t.Helper()
	for _, size := range [][2]int64{{1080, 1920}, {1024, 768}, {1920, 540}, {1280, 720}} {
		b.resize(name, size[0], size[1])
		fits, err := evaluate[bool](b, ".lost, main", `(e) => [e, ...e.querySelectorAll(".words")].every(
			(box) => box.scrollHeight <= box.clientHeight && box.scrollWidth <= box.clientWidth)`)
		must(b.t, errors.Join(err, same(fmt.Sprint(name, " fits ", size), fits, true)))
	}
}

func TestDisplayTellsDriversWhatToDo(t *testing.T) {
	t.Parallel()
	for language, words := range map[string]struct{ plate, welcome, spaces, code, note, pay, driveOn, wait string }{
		"en": {"MH12WM2022", "Welcome", "Spaces: 120", "Code ", "Note your code", "Please pay", "Drive on", "Please wait"},
		"zh": {"粤BD35718", "欢迎光临", "余位 120", "停车码 ", "请记住停车码", "请缴费", "请通行", "请稍候"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			g := newLoneGate(t, `name = "Central Car Park"`, "capacity = 120", fmt.Sprintf("language = %q", language))
			g.wire("in", input("code_button", codeLine))
			editFile(t, g.GateFile, rig.AnyPort, fixedAddress(t))
			g.start()
			call(t, g.Client, http.MethodGet, "/display/side", "").wantProblem(http.StatusNotFound, "no such lane")
			b := openBrowser(t, g.URL+"/display/in")
			b.see("main.idle", "Central Car Park", words.welcome, words.spaces)
			b.checkDisplay(language + "-idle")
			g.pressButton(codeLine)
			_, digits := g.awaitCode("in", "admitted")
			b.see("main.go", words.code+digits, words.note, words.driveOn)
			b.checkDisplay(language + "-code")

			g.enter(words.plate)
			b.do(chromedp.Navigate(g.URL + "/display/out"))
			g.drive("out", words.plate, "unpaid")
			b.see("main.stop", words.plate, "5.00", words.pay)
			b.checkDisplay(language + "-fee")
			g.takeCash(words.plate, fee).want(http.StatusOK)
			b.see("main.go", words.plate, words.driveOn)
			b.checkDisplay(language + "-go")
			b.wantQuietConsole()

			g.Kill()
			b.see(".lost", words.wait)
			shown, err := evaluate[string](b, "body", "(e) => e.innerText")
			must(t, errors.Join(err, same("all that is shown", shown, words.wait)))
			b.checkDisplay(language + "-lost")
			g.start()
			b.see("main.idle", "Central Car Park")
			g.drive("out", "WM12HW345MH12WM2", "no_entry")
			b.see("main.stop", "WM12HW345MH12WM2", words.wait)
			b.checkDisplay(language + "-long")
		})
	}
}
