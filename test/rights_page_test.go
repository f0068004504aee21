//go:build services

package test

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"github.com/boomgate/boomgate/internal/sim/rig"
)

// scanScreen reads the QR code on the screen, as a driver's phone would.
func (b *browser) scanScreen() string {
	b.t.Helper()
	shot, err := inBrowser(b, chromedp.CaptureScreenshot())
	must(b.t, err)
	picture, err := png.Decode(bytes.NewReader(shot))
	must(b.t, err)
	bitmap, err := gozxing.NewBinaryBitmapFromImage(picture)
	must(b.t, err)
	code, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{gozxing.DecodeHintType_TRY_HARDER: true})
	must(b.t, err)
	return code.GetText()
}

func TestDisplayShowsTheWaitingCarsCodeOnlyWhereItCanHelp(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Keys: holdOffline})
	g := s.startGate("north")
	s.givePass("", -time.Hour, "粤BD35718")
	s.givePass("", 60*time.Hour, "MH12WM2022")
	s.parkedFor(g, "粤BD35718", 150*time.Minute)
	g.enter("KLM481", "MH12WM2022")
	b := openBrowser(t, g.URL+"/display/out")
	g.drive("out", "KLM481", "unpaid")
	b.see("main.stop", "KLM481")
	b.seeNo(".qr")

	keys := holdOffline + "\npay_url = \"https://pay.example.com/\""
	s.putLot(rig.Lot{Version: 2, Keys: keys})
	b.see("main.stop", "KLM481", "5.00", "Scan to pay")
	b.checkDisplay("en-qr")
	must(t, same("the code", b.scanScreen(), fmt.Sprint("https://pay.example.com/pay/central/stay/", g.stays("KLM481")[0].ID)))
	g.codesAwaitKey()
	g.cut()
	b.see("figure", "then give the code")
	g.mend()
	b.see("figure", "Scan to pay")
	s.pay("KLM481")
	b.see("main.go", "KLM481")
	b.seeNo(".qr")
	g.drive("out", "MH12WM2022", "pass")
	b.see("main.go", "Drive on", "Pass: 3 days left")
	b.checkDisplay("en-pass")

	s.putLot(rig.Lot{Version: 3, Keys: keys + "\nlanguage = \"zh\""})
	g.drive("out", "粤BD35718", "unpaid")
	b.see("main.stop", "粤BD35718", "固定车已过期", "扫码缴费")
	b.checkDisplay("zh-qr")
	must(t, same("the code", b.scanScreen(), fmt.Sprint("https://pay.example.com/pay/central/stay/", g.stays("粤BD35718")[0].ID)))
	g.drive("out", "STRANGER9", "no_entry")
	b.see("main.stop", "STRANGER9")
	b.seeNo(".qr")
	b.wantQuietConsole()
}

func TestBoothPageShowsRightsAndGivesValidationsOffline(t *testing.T) {
	t.Parallel()
	s := startSite(t, rig.Lot{Zone: middayZone(), Keys: holdOffline + boothOffers})
	g := s.startGate("north")
	s.givePass("Harbour Dental", passMonth, "KLM481")
	s.givePass("Flat 12", -time.Hour, "ZTE907")
	s.setRight(http.MethodPut, "/blocklist/RUX730", `{"reason":"Left three times without paying"}`)
	s.parkedFor(g, "ZTE907", 4*time.Hour)
	s.parkedFor(g, "HWA265", 150*time.Minute)
	g.cut()
	g.enter("KLM4B1")
	b := openBrowser(t, g.URL)

	g.drive("in", "RUX730", "blocked")
	g.drive("out", "ZTE907", "unpaid")
	b.see("#lane-in", "Refused", "On the blocklist: Left three times without paying")
	b.see("#lane-out", "Unpaid", "Pass expired", "Flat 12")
	b.checkLayout("rights")
	b.press("#lane-out [data-dialog=validate]")
	b.see("dialog[open]", "ZTE907", "Riverside Cinema", "2 h free, 1 of 1 left today", "12.5% off")
	b.press("#offers [value=cafe]")
	b.checkLayout("validate")
	b.press(confirm)
	b.see("#lane-out", "Unpaid", "Validated: Corner Café")
	b.press("#lane-out [data-dialog=validate]")
	b.press("#offers [value=florist]")
	b.press(confirm)
	b.see("#lane-out", "Validated: Corner Café, Florist")

	g.drive("out", "KLM4B1", "unpaid")
	b.see("#lane-out", "A pass or booking has the plate KLM481")
	b.checkLayout("twin")
	b.press("#lane-out [data-act=identify]")
	b.see("#lane-out", "KLM481", "Pass", "Arm opened", "Harbour Dental")
	b.see("#recent", "Left on a pass")

	b.do(chromedp.Navigate(g.URL + "/?plate=HWA"))
	b.press("#found [data-dialog=validate]")
	b.press("#offers [value=cinema]")
	b.press(confirm)
	b.see("#found", "Validated: Riverside Cinema", "Owes 5.00")
	b.checkLayout("validated")
	b.press("#found [data-dialog=validate]")
	b.see("#offers label:has(:disabled)", "0 of 1 left today")
	must(t, sameVisits(g.stays("KLM481"), []visit{{Plate: "KLM481", Exit: "pass"}}))
	g.wantPulses(1, 1)
	b.wantQuietConsole()
}
