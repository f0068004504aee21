//go:build services

package test

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// sellStadium puts 500 bays on sale, from 20 minutes on.
func (s *site) sellStadium(name, zone string) rig.Sale {
	s.t.Helper()
	start := time.Now().Add(20 * time.Minute)
	sale, err := s.PutOnSale(s.t.Context(), rig.Event{
		Lot: s.lot.Name(), Name: name, Zone: zone, Start: start, End: start.Add(3 * time.Hour), Price: 3000,
		Plan: slices.Concat([]string{"aaass ssssssssss ssssssssss", "ccsss ssssssssss ssssssssll"}, slices.Repeat([]string{"sssss ssssssssss ssssssssss"}, 18)),
	})
	must(s.t, err)
	return sale
}

// anotherPhone opens a window that shares no cookies.
func (b *browser) anotherPhone(url string) *browser {
	b.t.Helper()
	tab, closeTab := chromedp.NewContext(b.tab, chromedp.WithNewBrowserContext())
	b.t.Cleanup(closeTab)
	must(b.t, chromedp.Do(tab))
	other := &browser{t: b.t, tab: tab}
	other.do(chromedp.EmulateViewport(360, 740), chromedp.Navigate(url))
	return other
}

func bayBox(name string) string { return `#map [value="` + name + `"]` }

func (b *browser) seeBay(name, state string) {
	b.t.Helper()
	b.see("[data-state=" + state + "]:has(> [value=" + name + "])")
}

// seeBays waits for texts, and checks that the page fits narrow phones.
func (b *browser) seeBays(name string, texts ...string) {
	b.t.Helper()
	b.see("main", texts...)
	b.checkSizes("bays-"+name, [][2]int64{{320, 568}, {360, 740}})
}

func TestTwoBuyersRaceForABayAndTheWinnerEntersAnOfflineGate(t *testing.T) {
	t.Parallel()
	s := startBoxOffice(t, "name = \"Central Car Park\"\ncapacity = 2")
	g := s.startGate("north")
	g.enter("VISITOR1")
	sale := s.sellStadium("Cup final", "Stadium side")
	first := openBrowser(t, s.URL+"/pay/central")
	first.press("#reserve")
	first.seeBays("slots", "Cup final", "500 left")
	first.press(".slot")
	phones, plates := []*browser{first, first.anotherPhone(sale.MapPage())}, []string{"KLM481", "HWA265"}
	for i, typed := range []string{"klm 481", "hwa-265"} {
		phones[i].see("#zoom")
		phones[i].press(bayBox("B3"))
		phones[i].see("#tray", "Picked: B3", "30.00 CNY")
		phones[i].press("#next")
		phones[i].write("#plate-0", typed)
	}
	first.seeBays("plates", "Row B, bay 3", "Total")
	together := time.Now().Add(time.Second).UnixMilli()
	for _, phone := range phones {
		phone.script(fmt.Sprintf(`setTimeout(() => document.getElementById("hold").click(), %d - Date.now());`, together))
	}
	var outcomes [2]string
	for i, phone := range phones {
		eventually(t, func() (err error) {
			outcomes[i], err = evaluate[string](phone, "#booking, #picking", "(e) => e.id")
			return err
		})
	}
	must(t, same("the buyers' pages", slices.Sorted(slices.Values(outcomes[:])), []string{"booking", "picking"}))
	won := slices.Index(outcomes[:], "booking")
	winner, loser := phones[won], phones[1-won]
	loser.seeBays("lost", "Someone else got B3 first")
	loser.seeBay("B3", "held")
	winner.seeBays("held", "Row B, bay 3", plates[won], "Pay 30.00 CNY")
	winner.press("#pay")
	winner.press("#pretend")
	winner.seeBays("booked", "Booked", "Row B, bay 3", plates[won], "Total paid")
	loser.seeBay("B3", "sold")
	first.wantQuietConsole()

	g.awaitFull(1)
	g.cut()
	g.drive("in", plates[1-won], "full")
	winner.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(g.URL+"/display/in"))
	g.enter(plates[won])
	winner.see("main.go", plates[won], "Bay B3")
	g.wantPulses(2, 0)
}

func TestTheMapIsLiveAndWorksByKeyboardAndWhole(t *testing.T) {
	t.Parallel()
	s := startBoxOffice(t, `name = "Central Car Park"`)
	sale, rival := s.sellStadium("Cup final", "Stadium side"), rig.Buyer{URL: s.URL}
	for _, bay := range []string{"A2", "A4", "A5", "B1", "B6", "C3", "C4", "E1", "E2"} {
		s.buyBay(sale, bay, "CAR"+bay)
	}
	signal, err := rig.NewCable(strings.Replace(s.URL, "http", "tcp", 1))
	must(t, err)
	t.Cleanup(func() { signal.Close() })
	b := openBrowser(t, strings.Replace(signal.URL(), "tcp", "http", 1)+sale.Path())
	b.seeBays("map", "Pick up to 4")
	warned, err := inBrowser(b, chromedp.Evaluate[bool](`document.getElementById("stale").checkVisibility()`))
	must(t, errors.Join(err, same("the warning of no connection", warned, false)))
	b.script(`document.getElementById("zoom").focus();`)
	// From A1, over a sold bay and a gap.
	b.do(chromedp.KeyEvent("\t" + kb.ArrowRight + " " + kb.ArrowRight + " " + kb.ArrowDown + " " + strings.Repeat(kb.ArrowRight, 4) + " " + kb.ArrowDown + " " + kb.Home + " "))
	b.see("#tray", "at most 4", "Picked: A3, B3, B7, C7", "120.00 CNY")

	_, err = rival.Hold(t.Context(), sale.Path(), rig.Pick{Bay: "B3", Plate: "R1"}, rig.Pick{Bay: "D4", Plate: "R2"}, rig.Pick{Bay: "D5", Plate: "R3"})
	must(t, err)
	b.seeBays("taken", "Someone has just taken B3", "Picked: A3, B7, C7", "90.00 CNY")
	b.press("[data-offers=charging]")
	b.seeBays("picked", "Picked: A3, B2, B7, C7")
	b.press("#zoom")
	b.seeBays("whole", "Closer")
	b.do(chromedp.MouseClickXY(b.centre(".bay:has(> [value=T25])")))
	b.see("#zoom", "Whole map")
	inSight, err := evaluate[bool](b, bayBox("T25"), "(e) => !e.checked && e.getBoundingClientRect().right <= innerWidth")
	must(t, errors.Join(err, same("the far corner is in sight, and not picked", inSight, true)))
	b.wantQuietConsole()

	signal.SetCut(true)
	b.see("#stale", "No connection")
	s.setRight(http.MethodPost, "/slots/"+path.Base(sale.Path())+"/cancel", "")
	signal.SetCut(false)
	b.seeBays("cancelled", "This event has been cancelled")
}

func TestAHoldCountsDownOnAWrongClockAndCanBeHadWithoutScripts(t *testing.T) {
	t.Parallel()
	s := startBoxOffice(t, "name = \"中心停车场\"\nbays.hold_for = \"10m\"")
	sale := s.sellStadium("足球决赛", "体育馆东区")
	b := openBrowser(t, sale.MapPage()+"?lang=zh")
	b.seeBays("zh-map", "最多可选 4 个")
	command(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.do(chromedp.Navigate(sale.MapPage()))
	b.press(bayBox("A1"))
	b.press(bayBox("B2"))
	b.press("#next")
	b.write("#plate-0", "ab 123")
	b.write("#plate-1", "AB-123\r")
	b.seeBays("zh-plates", "该车牌已用于另一个车位")

	command(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{})
	command(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: `{ const Real = Date; Date = class extends Real { constructor(...a) { super(...(a.length ? a : [Date.now()])); } static now() { return Real.now() + 864e5; } }; }`,
	})
	b.write("#plate-1", "4\r")
	b.see("[role=timer]", "9:")
	b.seeBays("zh-held", "A 排 1 号", "AB123")

	t.Log("The page learns by itself that the hold has ended.")
	booking, err := evaluate[string](b, "#booking", "(e) => e.dataset.path")
	must(t, err)
	s.postForm(booking+"/release", "")
	b.script(`document.dispatchEvent(new Event("visibilitychange"));`)
	b.seeBays("zh-lapsed", "车位保留已于")
}
