//go:build services

package test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestADriverBuysAPayCodeAndStaffTypeIt(t *testing.T) {
	t.Parallel()
	byKey := func(b staffBrowser) { b.shortcut("k") }
	byPointer := func(b staffBrowser) { b.loaded(); b.press(`[data-dialog="code"]`) }
	for language, words := range map[string]struct {
		caption, offline, ready, refusal string
		ask                              func(staffBrowser)
	}{
		"en": {"then give the code", "This barrier is offline", "Now enter this code", "not the one for this car", byKey},
		"zh": {"输入出场码", "道闸暂时离线", "请输入出场码", "不符", byPointer},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			s := startPayingSite(t, fmt.Sprintf("%s\nlanguage = %q", holdOffline, language))
			g, _ := s.codesStartGate()
			g.cut()
			g.enter("沪A12345")
			g.drive("out", "沪A12345", "unpaid")
			b := openBrowser(t, g.URL+"/display/out")
			g.press(g.keypad, "20481")
			b.see("main.stop", words.caption, "20481 #")
			b.checkDisplay("code-" + language)

			b.do(chromedp.Navigate(b.scanScreen() + "?lang=" + language))
			b.seeOnPhone("ticket-"+language, words.offline, "5.00")
			b.press("#pay")
			b.see("#pretend")
			b.press("#pretend")
			b.seeOnPhone("code-"+language, words.ready)
			code := b.scanScreen()

			b.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(g.URL+"/?lang="+language))
			b.see(`[data-dialog="code"]`)
			words.ask(staffBrowser{browser: b})
			b.answerDialog("00000000")
			b.see("#code .problem", words.refusal)
			b.checkLayout("code-booth-" + language)
			b.do(chromedp.KeyEvent(strings.Repeat("\b", len(code)) + code + "\r"))
			g.awaitCar("out", "沪A12345", "paid")
		})
	}
}
