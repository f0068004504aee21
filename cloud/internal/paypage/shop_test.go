package paypage_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/boomgate/boomgate/internal/parking/fact"
)

func TestAShopValidatesEachCarOnceWithinItsQuota(t *testing.T) {
	p := newPlace(t)
	p.owing()
	p.park("XY98765", time.Hour)
	p.park("LATE777", time.Hour)
	link, till := p.shopLink(), p.phone("en")
	till.open(link).shows("Corner Café 1 h free · 2 of 2 left today", "None yet")

	found := till.open(link + "?plate=沪A12345")
	found.submit().shows("沪A12345 is validated", "5.00 CNY left to pay", "1 of 2 left")
	found.submit().shows("1 of 2 left")
	found.reload().shows("Entered 10:30 Validated").hides(`class="validate"`)

	late := till.open(link + "?plate=LATE777")
	till.open(link+"?plate=98765").submit().shows("XY•••65 is validated", "nothing to pay", "0 of 2 left", "沪A•••45 12:00")
	late.submit().want(http.StatusConflict, "The quota is used up")
	late.reload().shows("None left").hides(`class="validate"`)
	p.phone("zh").open(link).shows("免费 1 小时 · 今日剩余 0 次，共 2 次")

	p.pass(24 * time.Hour)
	till.open(link).shows("2 of 2 left", "None yet")
}

func TestAShopReachesOnlyCarsInsideAndOnlyByItsLatestLink(t *testing.T) {
	p := newPlace(t)
	c, link, till := p.owing(), p.shopLink(), p.phone("en")
	p.debtor("DEBT456")
	till.open(link + "?plate=DEBT456").shows("No such car")
	till.open(link + "?done=" + c.stay.String()).shows().hides("is validated")
	till.send(http.MethodPost, link, "stay=1").want(http.StatusConflict, "Not validated")

	found := till.open(link + "?plate=沪A12345")
	p.record(c, fact.Exited{Lane: "out", Reason: fact.ReasonStaff})
	found.submit().want(http.StatusConflict, "no longer in the car park", "2 of 2 left")
	p.shopLink()
	found.submit().want(http.StatusNotFound, "This link does not work")
}
