//go:build services

package test

import (
	"context"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func command[Params, Result any](b *browser, c cdp.Command[Params, Result], params Params) Result {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	result, err := chromedp.Call(ctx, c, params)
	must(b.t, err)
	return result
}

// scanWithPhone opens the code that is on the screen, at a phone's size.
func (b *browser) scanWithPhone() {
	b.t.Helper()
	address := b.scanScreen()
	b.do(chromedp.EmulateViewport(390, 700), chromedp.Navigate(address))
}

// seeOnPhone waits for texts, and checks that the page fits the narrowest phone and a usual one.
func (b *browser) seeOnPhone(name string, texts ...string) {
	b.t.Helper()
	b.see("main", texts...)
	b.checkSizes("pay-"+name, [][2]int64{{320, 568}, {390, 700}})
}

func (b *browser) wantOneSheet() {
	b.t.Helper()
	pdf := command(b, page.PrintToPDF, page.PrintToPDFParams{PreferCSSPageSize: new(true)}).Data
	must(b.t, same("sheets", len(regexp.MustCompile(`/Type /Page\b`).FindAll(pdf, -1)), 1))
}

// readPoster leaves the poster on the screen, at the size of A4.
func (b *browser) readPoster(name string) {
	b.t.Helper()
	b.see("#print")
	b.wantOneSheet()
	b.checkSizes(name, [][2]int64{{820, 1220}})
}

func TestADriverWithoutScriptsPaysFromThePosterAndTheArmOpens(t *testing.T) {
	t.Parallel()
	s := startPayingSite(t, "")
	g := s.startGate("north")
	s.parkedFor(g, "KLM4B17", 130*time.Minute)
	b := openBrowser(t, s.URL+"/pay/central/poster")
	b.readPoster("poster-lot")
	command(b, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.scanWithPhone()
	b.seeOnPhone("search", "Pay for parking")
	b.write("#plate", "klm 4817\r")
	b.seeOnPhone("choose", "Which is your car?", "KL•••17")
	b.press("#cars a")
	b.seeOnPhone("fee", "3 × 1\u00a0h at 5.00", "Pay 15.00 CNY")

	b.press("#pay")
	b.seeOnPhone("checkout", "Test checkout", "15.00 CNY")
	order := s.order("KLM4B17").ID
	b.press("#cancel")
	b.seeOnPhone("cancelled", "Payment cancelled", order)
	b.press("#to-fee")
	b.press("#pay")
	b.see("#pretend")
	must(t, same("the order after another tap", s.order("KLM4B17").ID, order))
	b.do(chromedp.Navigate(s.URL + "/pay/central/order/" + order))
	b.see("main", "Waiting for your payment")
	t.Log("The page learns of the payment by itself.")
	s.postForm("/pay/test/"+order, "")
	b.seeOnPhone("paid", "Paid. Leave by", order, "15.00 CNY", "VAT at 6%", "0.85 CNY")
	b.seeNo("#print:not([hidden])")

	g.drive("out", "KLM4B17", "paid")
	g.wantPulses(0, 1)
	s.awaitAgreement([]visit{{Plate: "KLM4B17", Exit: "paid", Paid: 3 * fee}}, g)
}

func TestADriverAtTheBarrierPaysInChineseAndTheArmOpensByItself(t *testing.T) {
	t.Parallel()
	s := startPayingSite(t, `language = "zh"`)
	g := s.startGate("north")
	s.parkedFor(g, "粤BD35718", 70*time.Minute)
	b := openBrowser(t, s.URL+"/pay/central/lane/north/out/poster?lang=zh")
	b.readPoster("poster-lane")
	g.drive("out", "粤BD35718", "unpaid")
	g.awaitSynced()
	b.scanWithPhone()
	b.seeOnPhone("lane", "这是您的车吗", "粤B••••18")
	b.press("#mine")
	b.seeOnPhone("lane-fee", "支付 10.00 CNY")

	t.Log("The lane's display leads to the same page.")
	b.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(g.URL+"/display/out"))
	b.see(".qr + *", "扫码缴费")
	b.scanWithPhone()
	b.press("#pay")
	b.see("main", "测试收银台")
	g.wantPulses(0, 0)
	b.doubleTap("#pretend")
	b.seeOnPhone("lane-paid", "已缴费", "10.00 CNY")
	g.awaitCar("out", "粤BD35718", "paid")
	g.wantPulses(0, 1)
	s.awaitAgreement([]visit{{Plate: "粤BD35718", Exit: "paid", Paid: 2 * fee}}, g)

	b.write("#plate", "粤BD35718\r")
	b.see("#receipt", "粤BD35718")
	b.press("#language")
	b.see("#print", "Print or save")
	b.wantOneSheet()
	command(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	b.seeOnPhone("printed", "Receipt", "粤BD35718", "Total paid")
	b.wantQuietConsole()
}

func TestAShopValidatesACarFromItsPhone(t *testing.T) {
	t.Parallel()
	s := startPayingSite(t, "")
	g := s.startGate("north")
	s.parkedFor(g, "KLM4817", 70*time.Minute)
	link, err := s.ShopLink(t.Context(), "central", "cafe")
	must(t, err)
	b := openBrowser(t, link)
	b.write("#plate", "4817\r")
	b.seeOnPhone("shop-found", "Corner Café", "20 of 20 left today", "KL•••17")
	b.doubleTap(".validate")
	b.seeOnPhone("shop-done", "is validated", "8.00 CNY left to pay", "19 of 20 left today")
	awaitVisits(t, g, visit{Plate: "KLM4817", Due: 2*fee - 200})
	b.wantQuietConsole()
}
