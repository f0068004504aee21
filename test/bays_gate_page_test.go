//go:build services

package test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

func TestTheDisplayAndTheBoothPageShowABookedBay(t *testing.T) {
	t.Parallel()
	for language, words := range map[string]struct{ plate, zone, bay, awaited, early, from string }{
		"en": {"MH12WM2022", "Stadium side", "Bay B3", "1 booked", "booked, but only from", "Booked from"},
		"zh": {"粤BD35718", "体育馆东区二层", "车位 B3", "预约待入场 1", "起才生效", "起生效"},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			s := startBoxOffice(t, fmt.Sprintf("name = \"Central Car Park\"\ncapacity = 3\nlanguage = %q", language))
			g := s.startGate("north")
			sale := s.putOnSale(words.zone+strings.Repeat(" WWW", 9), 20*time.Minute, 3*time.Hour)
			s.buyBay(sale, "B3", words.plate)
			s.buyBay(sale, "A1", "KLM481")
			s.buyBay(sale, "A2", "HWA265")
			s.parkedFor(g, "KLM481", 2*time.Hour)
			g.cut()

			b := openBrowser(t, g.URL+"/display/in")
			g.enter(words.plate)
			b.see("main.go", words.plate, words.bay, words.zone)
			b.checkDisplay(language + "-bay")
			g.drive("out", "KLM481", "unpaid")
			b.do(chromedp.Navigate(g.URL + "/display/out"))
			b.see("main.stop", "10.00", words.from)
			b.checkDisplay(language + "-early")

			b.do(chromedp.Navigate(g.URL + "/?plate=" + url.QueryEscape(words.plate) + "&lang=" + language))
			b.see("header", words.awaited)
			b.see("#lane-out", "A1", words.zone, words.early)
			b.see("#found", words.bay)
			b.checkLayout(language + "-booked")
			b.wantQuietConsole()
		})
	}
}
