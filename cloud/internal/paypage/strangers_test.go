package paypage_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/parking/fact"
	"github.com/boomgate/boomgate/internal/parking/plate"
)

func TestAPlateIsFoundHoweverItIsTypedOrWasRead(t *testing.T) {
	p := newPlace(t)
	p.owing()
	p.park("KX8O42Z", time.Hour)
	p.park("CODE48213", time.Hour)
	for typed, shown := range map[string]string{
		"沪a·12 345": "沪A12345 Entered", "沪Ａ１２３４５": "沪A12345 Entered", "48213": "Code 48213 Entered",
		"A12345": "Which is your car? 沪A•••45 Entered 10:30", "2345": "沪A•••45",
		"KX8042Z": "KX•••2Z Entered 11:00", "KXB042Z": "KX•••2Z", "KX8O42ZA": "KX•••2Z",
		"QQ999QQ": "No such car", "4821": "No such car", "234": "Type more of the plate",
		"--": "not a plate", "\xff": "not a plate", strings.Repeat("A", 5000): "not a plate",
	} {
		p.phone("en").search(typed).shows(shown)
	}
}

func TestASearchListsNeitherTheLotNorItsPast(t *testing.T) {
	p := newPlace(t)
	for n := range 6 {
		p.park(plate.Plate(fmt.Sprint("沪A1234", n)), time.Hour)
	}
	p.record(p.park("GONE123", time.Hour), fact.Exited{Lane: "out", Reason: fact.ReasonStaff})
	p.debtor("DEBT0456")
	ph := p.phone("en")
	for _, typed := range []string{"", "沪", "沪A1", "%", "____", "沪A12", "1234", "GONE123", "DEBT", "T0456"} {
		ph.search(typed).shows().hides("/stay/")
	}
	ph.search("1234").shows("Too many cars match")
	ph.search("沪A12343").shows("To pay").hides("沪A12342", "•")
	ph.search("DEBTO456").shows("DE••••56 Unpaid:")
}

func TestOnlyAPhoneThatTypedAPlateSeesItInFull(t *testing.T) {
	p := newPlace(t)
	c, ph := p.owing(), p.phone("en")
	ph.open(c.path()).shows("沪A•••45").hides("12345")
	receipt := ph.pay(c).shows("Plate 沪A•••45", "Type the plate").hides("12345")
	ph.open(receipt.path + "?plate=沪A12346").shows("not the plate on record").hides("12345")
	ph.open(receipt.path + "?plate=沪A12345").shows("Plate 沪A12345")
	// The next request may go to another replica.
	p.restart()
	receipt.reload().shows("Plate 沪A12345")
	p.phone("en").open(receipt.path).shows("Plate 沪A•••45")
	p.phone("en").open(c.path()).hides("/order/")
	for name, cookie := range ph.cookies {
		if !cookie.HttpOnly || !cookie.Secure || strings.Contains(cookie.Value, "12345") {
			t.Errorf("%s is %+v", name, cookie)
		}
	}
}

func TestALanesCodeAsksAboutTheCarThatWaitsThere(t *testing.T) {
	p := newPlace(t)
	first, second, ph := p.owing(), p.park("XY98765", time.Hour), p.phone("en")
	const lane = "/pay/central/lane/north/out"
	ph.open(lane).shows("no car that is waiting")
	p.record(first, fact.Waiting{Lane: "out", Due: 1000})
	p.pass(time.Second)
	p.record(second, fact.Waiting{Lane: "side", Due: 500})
	ph.open(lane).shows("Is this your car? 沪A•••45").hides(`id="pay"`).follow(`id="mine"`).shows("To pay 10.00")
	ph.open("/pay/central/lane/north/side").shows("XY•••65")
	ph.open("/pay/central/lane/south/out").shows("no car that is waiting")
	p.record(first, fact.BackedOut{Lane: "out"})
	ph.open(lane).shows("no car that is waiting")
	p.pass(time.Hour)
	ph.open("/pay/central/lane/north/side").shows("no car that is waiting")
}

func TestWrongAddressesAreNotFound(t *testing.T) {
	ph := newPlace(t).phone("en")
	ph.lotFile("test", hourly)
	order, _ := ph.begin()
	ph.open("/pay/test").shows("Pay for parking")
	ph.open("/pay/central/").shows("Pay for parking")
	for _, path := range []string{
		"/", "/api/v1/lots", "/pay/", "/pay/nowhere", "/pay/%00", "/pay/central/other", "/pay/central/stay/1", "/pay/central/order/%00", "/pay/central/order/NONE",
		"/pay/test/stay/" + order.Stay.String(), "/pay/test/order/" + order.ID, "/pay/test/NONE", "/pay/central/lane/north/%3Cb%3E",
		"/pay/central/lane/south/out/poster", "/shop/NONE", "/shop/%00",
	} {
		ph.open(path).want(http.StatusNotFound)
	}
}

func TestTextStaysTextUnderAPolicyThatAllowsOnlyThePagesOwn(t *testing.T) {
	p := newPlace(t)
	const odd = `"><i>{{.Time}}&amp;`
	p.setLot(strings.NewReplacer(`"Central Car Park"`, "'"+odd+"'", `"Central Parking Ltd"`, "'"+odd+"'", `"Corner Café"`, "'"+odd+"'", `"VAT"`, "'"+odd+"'").Replace(usualKeys) + hourly)
	c, ph := p.owing(), p.phone("en")
	p.record(c, p.lot.Offers[0].Validated)
	for _, pg := range []page{
		ph.search(odd), ph.open(c.path()).shows("Validation: " + odd), ph.pay(c).shows("Includes " + odd), ph.open(p.shopLink()), ph.open("/pay/central/poster"),
	} {
		pg.shows(odd).hides("<i>")
		rules := pg.Header().Get("Content-Security-Policy")
		inline := regexp.MustCompile(`(?s)<(style|script)[^>]*>(.*?)</`).FindAllStringSubmatch(pg.Body.String(), -1)
		for _, part := range inline {
			if sum := sha256.Sum256([]byte(part[2])); !strings.Contains(rules, part[1]+"-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"';") {
				t.Errorf("%s: its %s is not allowed by %s", pg.path, part[1], rules)
			}
		}
		if len(inline) != 2 || !strings.HasPrefix(rules, "default-src 'none'") || pg.Header().Get("Cache-Control") != "no-store" || pg.Header().Get("Referrer-Policy") != "no-referrer" {
			t.Errorf("%s has %d inline parts and the headers %v", pg.path, len(inline), pg.Header())
		}
	}
}

func TestSearchesAreLimitedForEachClientAndPayingGoesOn(t *testing.T) {
	p := newPlace(t)
	p.options.Settings = config.PayPage{RequestsPerMinute: 20, SearchesPerMinute: 1}
	p.restart()
	from := func(address, forwarded string) *phone {
		ph := p.phone("en")
		ph.address, ph.header["X-Forwarded-For"] = address, strings.Split(forwarded, "\n")
		return ph
	}
	for _, client := range []struct{ first, again *phone }{
		{from("192.0.2.1:1", ""), from("192.0.2.1:2", "198.51.100.9")},
		{from("10.0.0.1:1", "192.0.2.2"), from("10.0.0.2:1", "198.51.100.9, 192.0.2.2:5000\n10.0.0.3")},
		{from("10.0.0.1:1", "192.0.2.3"), from("[::ffff:192.0.2.3]:1", "")},
		{from("[2001:db8::1]:1", ""), from("10.0.0.1:1", "2001:db8::2")},
		{from("10.0.0.1:1", "unknown"), from("10.0.0.1:1", "192.0.2.77, nonsense")},
	} {
		client.first.search("AB123").shows()
		client.again.search("AB123").want(http.StatusTooManyRequests, "Too many tries")
	}
	ph := from("192.0.2.1:1", "")
	if pg := ph.open("/pay/central/lane/north/out").want(http.StatusTooManyRequests); pg.Header().Get("Retry-After") != "60" {
		t.Errorf("the headers are %v", pg.Header())
	}
	ph.pay(p.owing()).shows("Paid")
	ph.open(p.shopLink() + "?plate=AB123").shows("No such car")
	for range 20 {
		ph.open("/pay/nowhere")
	}
	ph.open("/pay/central").want(http.StatusTooManyRequests)
}

func TestTheLanguageGoesByTheSwitchThenThePhoneThenTheLot(t *testing.T) {
	p := newPlace(t)
	p.setLot("language = 'zh'\n" + hourly)
	for header, shown := range map[string]string{
		"": "车牌号", "fr": "车牌号", ";;;": "车牌号", "zh-Hans-CN,en;q=0.5": "车牌号", "zh;q=0.2, en-GB": "Number plate", "fr, en;q=0.1": "Number plate",
	} {
		p.phone(header).open("/pay/central").shows(shown)
	}
	ph := p.phone("zh")
	ph.search("AB123").follow(`id="language"`).shows("No such car")
	ph.open("/pay/central").shows("Number plate")
}

func TestPostersCarryTheLotsAddress(t *testing.T) {
	p := newPlace(t)
	ph := p.phone("en")
	ph.open("/pay/central/poster").shows("Scan to pay 扫码缴费 https://pay.example.com/pay/central ", "Central Car Park")
	ph.open("/pay/central/lane/north/out/poster").shows("https://pay.example.com/pay/central/lane/north/out ", "north / out")
	p.setLot(hourly)
	ph.open("/pay/central/poster").want(http.StatusConflict, "Set pay_url")
}
